#pragma once

#include <stdexcept>
#include <string>

#include "skipper/error.h"

namespace skipper {

enum class Cause {
  invalid_argument,   ///< A null pointer, a scale that is not finite, text that does not parse.
  invalid_size,       ///< A length under 1, or sizes past the limits.
  invalid_layout,     ///< Output elements that coincide, or a planar side that cannot be.
  short_work_buffer,  ///< The caller's work buffer is smaller than Plan::work_bytes().
  out_of_memory,      ///< An allocation failed, on the host or the device.
  unsupported,        ///< The back end is absent, or cannot do what was asked.
  compilation,        ///< A kernel or callback did not compile; what() has the compiler's message.
  device,             ///< The driver reported a failure.
};

/// What every function of the C++ interface throws. what() names the cause in words.
class SKIPPER_EXPORT Error : public std::runtime_error {
 public:
  Error(Cause cause, const std::string& message) : std::runtime_error(message), cause_(cause) {}
  [[nodiscard]] Cause cause() const noexcept { return cause_; }

 private:
  Cause cause_;
};

}  // namespace skipper
