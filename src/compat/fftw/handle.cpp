#include "compat/fftw/handle.hpp"

#include <cstdlib>

#include "compat/boundary.hpp"
#include "infra/environment.hpp"

namespace skipper::fftw {
namespace {

bool logs_failures() { return std::atoi(setting("HIPFFTW_LOG_EXCEPTIONS").c_str()) > 0; }

}  // namespace

void note_failure() noexcept {
  compat::failure_status([](Cause) { return 0; });
  if (logs_failures()) std::fprintf(stderr, "hipfftw: %s\n", skipper_last_error());
}

void note_fatal_failure() noexcept {
  note_failure();
  if (logs_failures()) return;
  std::fprintf(stderr, "SkipperFFT cannot do an FFTW call: %s\n", skipper_last_error());
  std::abort();
}

}  // namespace skipper::fftw
