// A kernel of the program's own writes a tone, and hipFFT finds it on the same stream.
#include <hip/hip_runtime.h>
#include <hipfft/hipfft.h>

#include <vector>

constexpr int length = 1000;
constexpr int frequency = 7;

__global__ void write_tone(hipfftDoubleComplex* values) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const double angle = 2 * M_PI * frequency * index / length;
  if (index < length) values[index] = make_hipDoubleComplex(cos(angle), sin(angle));
}

int main() {
  hipfftDoubleComplex* values = nullptr;
  hipStream_t stream = nullptr;
  hipfftHandle plan = nullptr;
  std::vector<hipfftDoubleComplex> spectrum(length);
  if (hipMalloc(&values, length * sizeof *values) || hipStreamCreate(&stream)) return 2;
  write_tone<<<4, 256, 0, stream>>>(values);
  if (hipGetLastError() || hipfftPlan1d(&plan, length, HIPFFT_Z2Z, 1) || hipfftSetStream(plan, stream) ||
      hipfftExecZ2Z(plan, values, values, HIPFFT_FORWARD) ||
      hipMemcpy(spectrum.data(), values, length * sizeof *values, hipMemcpyDeviceToHost))
    return 2;
  for (int bin = 0; bin < length; ++bin) {
    if (!(hypot(spectrum[bin].x - (bin == frequency ? length : 0), spectrum[bin].y) < 1e-9)) return 1;
  }
  std::puts("The tone is in its bin.");
  return hipfftDestroy(plan) || hipFree(values);
}
