// Source callbacks that multiply each element by a real factor.
#pragma once

#include <string_view>

#include "model/geometry.hpp"
#include "skipper/callback.hpp"

namespace skipper::tools {

/// `statements` may use `buffer`, `offset` and `data`, and define `factor`. Unless it is `aligned` to whole elements,
/// the buffer is reached scalar by scalar.
SourceCallback scaling_callback(const Problem& problem, Side side, std::string_view statements, bool aligned);

}  // namespace skipper::tools
