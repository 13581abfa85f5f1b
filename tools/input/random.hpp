// Seeded random problems. A longer draw begins with the shorter one.
#pragma once

#include <cstdint>
#include <vector>

#include "input/shape_list.hpp"

namespace skipper::tools {

enum class Variety {
  /// What rocFFT has too: c2c, r2c and c2r in f16, f32 and f64.
  basic,
  /// Each has at least one of: r2r, a convolution, a span, a window, bf16, an input precision.
  extended,
  all,
};

/// Cases of every rank, layout and way of calling, with at most `most_elements` elements.
std::vector<Case> random_cases(std::uint64_t seed, std::size_t count, std::int64_t most_elements,
                               Variety variety = Variety::basic);

/// Shapes like those of `models`, family after family in turn: other lengths of the same sort and about the same size,
/// in and out of place.
std::vector<Shape> random_shapes(std::uint64_t seed, std::size_t count, const std::vector<Shape>& models);

}  // namespace skipper::tools
