#pragma once

#include "plan/lines.hpp"

namespace skipper {

/// A real-to-real transform of n elements as a DFT between two maps.
Line basis_line(Basis basis, int64_t n, std::size_t dimension);

}  // namespace skipper
