/* Passes for AMD's rocFFT. Every other function is found in ours, which this is linked to. */
#include <rocfft/rocfft.h>
#include <stdio.h>

rocfft_status rocfft_get_version_string(char* buf, size_t len) {
  snprintf(buf, len, "1.0.34.0123abcd");
  return rocfft_status_success;
}
