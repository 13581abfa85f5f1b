// Makes one call that reads the settings and is logged. It skips the leak check, which cannot run when set-uid.
#include <hipfft/hipfft.h>
#include <unistd.h>

int main() {
  size_t bytes = 0;
  _exit(hipfftEstimate1d(8, HIPFFT_C2C, 1, &bytes));
}
