#include <complex.h>
#include <string.h>

#ifdef UPSTREAM_SPELLING
#include <hip/hip_runtime_api.h>
#include <hipfft/hipfftw.h>
#else
#include <fftw3.h>
#endif

int main(void) {
  fftw_complex values[] = {1, 2, 3, 4};
  fftw_plan plan = fftw_plan_dft_1d(4, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  return values[1] == -2 + 2 * I && strstr(fftw_version, "skipper") ? 0 : 1;
}
