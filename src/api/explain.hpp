#pragma once

#include <string>

#include "api/design.hpp"

namespace skipper {

/// Each pass with its kernel, each relay, and the work memory. docs/tools.md defines the words.
std::string explain(const Design& design, bool reversed = false);

}  // namespace skipper
