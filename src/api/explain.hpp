#pragma once

#include <string>

#include "api/design.hpp"

namespace skipper {

/// The problem, the device, any reason for general kernels, each pass with its kernel, each relay, and the work memory.
/// docs/tools.md defines the words.
std::string explain(const Problem& problem, std::string_view device, std::string_view general_reason,
                    const Design& design, bool reversed = false);

}  // namespace skipper
