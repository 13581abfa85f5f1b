#define EIGEN_FFTW_DEFAULT
#include <cstring>
#include <unsupported/Eigen/FFT>

int main() {
  std::vector<std::complex<float>> bins;
  Eigen::FFT<float>().fwd(bins, std::vector<float>{1, 2, 3, 4});
  return bins.at(1) == std::complex<float>(-2, 2) && std::strstr(fftwf_version, "skipper") ? 0 : 1;
}
