#include <array>

#include "api/internal.hpp"

namespace {

// A plain array has no destructor, so it still works while the process exits. It is long enough for the start of a
// compiler's message.
thread_local std::array<char, 4096> last_error;

}  // namespace

void skipper::internal::set_last_error(std::string_view message) noexcept {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
}

const char* skipper_last_error() { return last_error.data(); }
