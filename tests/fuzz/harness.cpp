#include "harness.hpp"

#include <cstdlib>

#include "api/internal.hpp"
#include "model/validate.hpp"

namespace skipper {

// The parsers take nothing else from libskipper.
void internal::validate(const Problem& problem) { skipper::validate(problem); }

void fuzz::check_round_trip(const tools::Case& test) {
  try {
    if (tools::parse_case(to_string(test)) != test) std::abort();
  } catch (const Error&) {
    std::abort();
  }
}

}  // namespace skipper

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    skipper::fuzz::parse({data, size});
  } catch (const skipper::Error& error) {
    if (*error.what() == '\0') std::abort();
  }
  return 0;
}
