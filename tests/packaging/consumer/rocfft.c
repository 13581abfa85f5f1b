#include <hip/hip_runtime_api.h>
#include <rocfft/rocfft.h>

int main(void) {
  float values[8] = {1, 0, 2, 0, 3, 0, 4, 0};
  const size_t length = 4;
  void* data = NULL;
  rocfft_plan plan = NULL;
  hipMalloc(&data, sizeof values);
  hipMemcpy(data, values, sizeof values, hipMemcpyHostToDevice);
  rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward, rocfft_precision_single, 1,
                     &length, 1, NULL);
  rocfft_execute(plan, &data, NULL, NULL);
  hipMemcpy(values, data, sizeof values, hipMemcpyDeviceToHost);
  rocfft_plan_destroy(plan);
  hipFree(data);
  return values[2] == -2 && values[3] == 2 ? 0 : 1;
}
