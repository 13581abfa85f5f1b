// What programs use of FFTW's header beside its transforms. It fails unless we serve double and FFTW long double.
#include <complex.h>
#include <fftw3.h>
#include <string.h>

static void count(char character, void* total) { *(int*)total += character != 0; }

int main(void) {
  fftw_complex values[] = {1, 2};
  fftwl_complex wide[] = {1, 2};
  FFTW_MANGLE_DOUBLE(execute)(
      fftw_plan_dft_1d(2, values, values, FFTW_FORWARD, FFTW_NO_SIMD | FFTW_ESTIMATE_PATIENT | FFTW_ESTIMATE));
  fftwl_execute(fftwl_plan_dft_1d(2, wide, wide, FFTW_FORWARD, FFTW_ESTIMATE));
  const fftw_write_char_func writer = count;
  int written = 0;
  fftw_export_wisdom(writer, &written);
  const int is_ours = strstr(fftw_version, "skipper") && !strstr(fftwl_version, "skipper");
  return !(is_ours && values[1] == -1 && wide[1] == -1 && written > 0 && fftw_cc[0] != 0 && fftw_codelet_optim[0] == 0);
}
