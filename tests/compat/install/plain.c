/* A C program that uses both interfaces under their old spellings, and checks the numbers that programs depend on. */
#include <hipfft.h>
#include <hipfftXt.h>
#include <rocfft-version.h>
#include <rocfft.h>
#include <skipper/error.h>
#include <stdio.h>

#define CHECK(condition)                                                    \
  if (!(condition)) {                                                       \
    fprintf(stderr, "failed: %s (%s)\n", #condition, skipper_last_error()); \
    return 1;                                                               \
  }

static int check_numbers(void) {
  const int statuses[] = {rocfft_status_success,
                          rocfft_status_failure,
                          rocfft_status_invalid_arg_value,
                          rocfft_status_invalid_dimensions,
                          rocfft_status_invalid_array_type,
                          rocfft_status_invalid_strides,
                          rocfft_status_invalid_distance,
                          rocfft_status_invalid_offset,
                          rocfft_status_invalid_work_buffer};
  const int results[] = {HIPFFT_SUCCESS,
                         HIPFFT_INVALID_PLAN,
                         HIPFFT_ALLOC_FAILED,
                         HIPFFT_INVALID_TYPE,
                         HIPFFT_INVALID_VALUE,
                         HIPFFT_INTERNAL_ERROR,
                         HIPFFT_EXEC_FAILED,
                         HIPFFT_SETUP_FAILED,
                         HIPFFT_INVALID_SIZE,
                         HIPFFT_UNALIGNED_DATA,
                         HIPFFT_INCOMPLETE_PARAMETER_LIST,
                         HIPFFT_INVALID_DEVICE,
                         HIPFFT_PARSE_ERROR,
                         HIPFFT_NO_WORKSPACE,
                         HIPFFT_NOT_IMPLEMENTED};
  for (int i = 0; i < 9; ++i) CHECK(statuses[i] == i);
  for (int i = 0; i < 15; ++i) CHECK(results[i] == i);
  CHECK(HIPFFT_NOT_SUPPORTED == 16 && HIPFFT_C2C == 0x29 && HIPFFT_Z2D == 0x6c && HIP_C_16F == 6);
  CHECK(sizeof(hipfftHandle) == sizeof(void*) && sizeof(hipfftComplex) == 8 && sizeof(hipfftDoubleComplex) == 16);
  CHECK(sizeof(hipXtDesc) == 1296 && offsetof(hipXtDesc, size) == 776 && sizeof(hipLibXtDesc) == 32);
  CHECK(rocfft_version_patch == 41 && hipfftVersionPatch == 27);
  return 0;
}

int main(void) {
  const size_t length = 4;
  hipfftComplex values[4] = {{1, 0}, {2, 0}, {3, 0}, {4, 0}};
  void* data = NULL;
  hipfftHandle forward = NULL;
  rocfft_plan inverse = NULL;
  hipDeviceProp_t device;
  CHECK(hipGetDeviceProperties(&device, 0) == hipSuccess && puts(device.name) >= 0);
  CHECK(hipMalloc(&data, sizeof values) == hipSuccess);
  CHECK(hipMemcpy(data, values, sizeof values, hipMemcpyHostToDevice) == hipSuccess);
  CHECK(hipfftPlan1d(&forward, 4, HIPFFT_C2C, 1) == HIPFFT_SUCCESS && forward != NULL);
  CHECK(hipfftXtExec(forward, data, data, HIPFFT_FORWARD) == HIPFFT_SUCCESS);
  CHECK(rocfft_plan_create(&inverse, rocfft_placement_inplace, rocfft_transform_type_complex_inverse,
                           rocfft_precision_single, 1, &length, 1, NULL) == rocfft_status_success);
  CHECK(rocfft_execute(inverse, &data, NULL, NULL) == rocfft_status_success);
  CHECK(hipMemcpy(values, data, sizeof values, hipMemcpyDeviceToHost) == hipSuccess);
  for (int i = 0; i < 4; ++i) CHECK(hipCrealf(values[i]) == 4 * (i + 1) && hipCimagf(values[i]) == 0);
  CHECK(hipfftDestroy(forward) == HIPFFT_SUCCESS && rocfft_plan_destroy(inverse) == rocfft_status_success);
  CHECK(hipFree(data) == hipSuccess);
  return check_numbers();
}
