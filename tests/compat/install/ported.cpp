// What programs that were written for AMD take from its headers. It is built with c++ and with nvcc.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <hipfft/hipfft.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

DISABLE_WARNING_PUSH
DISABLE_WARNING_DEPRECATED_DECLARATIONS
DISABLE_WARNING_RETURN_TYPE
DISABLE_WARNING_IGNORED_ATTRIBUTES
__attribute__((deprecated)) inline int retired() { return 0; }
inline int still_used() { return retired(); }
DISABLE_WARNING_POP

#if defined(__HIP_PLATFORM_AMD__) && defined(__x86_64__)
__extension__ typedef _Float16 Half;
#else
typedef __half Half;
#endif

__global__ void square(Half* values, _Float16_2* pairs) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  values[index] = values[index] * values[index];
  pairs[gridDim.x - 1].y = values[index];
}

static_assert(hipErrorInvalidKernelFile == 218 && hipErrorMapBufferObjectFailed == 205 &&
                  hipErrorUnsupportedLimit == 215,
              "");
static_assert(hipErrorHostMemoryAlreadyRegistered == 712 && hipErrorHostMemoryNotRegistered == 713, "");
static_assert(hipErrorRuntimeMemory == 1052 && hipErrorRuntimeOther == 1053 && hipErrorTbd == 1054, "");

int main() {
  struct Data {
    _Float16_2 pair;
    Half value;
  }* data = nullptr;
  if (hipMallocManaged(&data, sizeof *data) != hipSuccess) return 2;
  data->value = 3.0F;
#ifdef __CUDACC__
  hipLaunchKernelGGL(square, 1, 1, 0, nullptr, &data->value, &data->pair);
#else
  square(&data->value, &data->pair);
#endif
  const bool right = hipDeviceSynchronize() == hipSuccess && static_cast<float>(data->pair.y) == 9;
  return hipFree(data) != hipSuccess || !right || still_used();
}
