#include "twin.hpp"

__device__ auto second_twin = load_constant<2>;

extern "C" SKIPPER_EXPORT void* fetch_second_twin() { return fetched(second_twin); }
