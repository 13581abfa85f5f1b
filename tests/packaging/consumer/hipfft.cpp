#include <hipfft/hipfft.h>

static_assert(__cplusplus == 201402L, "hip::hipfft leaves the language standard alone");

int main() {
  hipfftComplex values[] = {{1, 0}, {2, 0}, {3, 0}, {4, 0}};
  hipfftComplex* data = nullptr;
  hipfftHandle plan = nullptr;
  hipMalloc(&data, sizeof values);
  hipMemcpy(data, values, sizeof values, hipMemcpyHostToDevice);
  hipfftPlan1d(&plan, 4, HIPFFT_C2C, 1);
  hipfftExecC2C(plan, data, data, HIPFFT_FORWARD);
  hipMemcpy(values, data, sizeof values, hipMemcpyDeviceToHost);
  hipfftDestroy(plan);
  hipFree(data);
  return values[1].x == -2 && values[1].y == 2 ? 0 : 1;
}
