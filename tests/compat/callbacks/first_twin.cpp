#include "twin.hpp"

__device__ auto first_twin = load_constant<1>;

extern "C" SKIPPER_EXPORT void* fetch_first_twin() { return fetched(first_twin); }
