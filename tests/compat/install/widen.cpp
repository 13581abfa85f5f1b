// A load callback that widens 16-bit samples, in the same file as its plan. c++ builds it for the CPU, nvcc for a GPU.
#include <hip/hip_runtime.h>
#include <hipfft/hipfftXt.h>

#include <vector>

__device__ float widen(void* buffer, size_t offset, void* /*data*/, void* /*shared*/) {
  return static_cast<short*>(buffer)[offset];
}
__device__ hipfftCallbackLoadR widen_pointer = widen;

#ifdef __CUDACC__
template <class T, int factor>
__global__ void multiply(T* samples) {
  samples[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}
#endif

int main() {
  short* samples = nullptr;
  hipfftComplex* bins = nullptr;
  hipStream_t stream = nullptr;
  hipMalloc(&samples, 2048 * sizeof(short));
  hipMalloc(&bins, 1025 * sizeof(hipfftComplex));
  hipMemcpy(samples, std::vector<short>(2048, 1).data(), 2048 * sizeof(short), hipMemcpyHostToDevice);
  hipStreamCreate(&stream);
  float expected = 2048;
#ifdef __CUDACC__
  hipLaunchKernelGGL(HIP_KERNEL_NAME(multiply<short, 3>), dim3(8), dim3(256), 0, stream, samples);
  multiply<short, 2><<<8, 256, 0, stream>>>(samples);
  expected *= 6;
#endif

  hipfftHandle plan = nullptr;
  void* callback = nullptr;
  hipfftPlan1d(&plan, 2048, HIPFFT_R2C, 1);
  hipfftSetStream(plan, stream);
  hipMemcpyFromSymbol(&callback, HIP_SYMBOL(widen_pointer), sizeof callback);
  hipfftXtSetCallback(plan, &callback, HIPFFT_CB_LD_REAL, nullptr);
  const hipfftResult result = hipfftExecR2C(plan, reinterpret_cast<float*>(samples), bins);

  hipfftComplex first = make_float2(0, 0);
  hipMemcpy(&first, bins, sizeof first, hipMemcpyDeviceToHost);
  hipfftDestroy(plan);
  hipStreamDestroy(stream);
  hipFree(samples);
  hipFree(bins);
  const hipError_t error = hipGetLastError();
  std::printf("bin 0 is %g; %s %s\n", first.x, hipGetErrorString(error), skipper_last_error());
  return result == HIPFFT_SUCCESS && error == hipSuccess && first.x == expected ? 0 : 1;
}
