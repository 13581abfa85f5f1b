// Starts OpenMP's threads and forks. Only then does the child open the FFTW interface, and run a plan on two threads.
#include <sys/wait.h>
#include <unistd.h>

#include <complex>
#include <vector>

#include "../fftw/libraries.hpp"

namespace {

bool transforms_ones() {
  constexpr int length = 512;
  const auto fftw = skipper::test::Fftw<double>::ours();
  std::vector<std::complex<double>> ones(length * length, 1);
  const skipper::test::AnyArray data{ones.data()};
  FFTW(fftw, plan_with_nthreads)(2);
  FFTW(fftw, execute)(FFTW(fftw, plan_dft_2d)(length, length, data, data, FFTW_FORWARD, FFTW_ESTIMATE));
  return ones[0] == 1.0 * length * length;
}

}  // namespace

int main() try {
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(transforms_ones() ? 0 : 1);
  }
  int status = -1;
  return threads == 2 && waitpid(child, &status, 0) == child && status == 0 ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}
