// Seeded random problems. A longer draw begins with the shorter one.
#pragma once

#include <cstdint>
#include <vector>

#include "input/shape_list.hpp"

namespace skipper::tools {

/// Cases of every kind, precision, rank, layout and way of calling, with at most `most_elements` elements.
std::vector<Case> random_cases(std::uint64_t seed, std::size_t count, std::int64_t most_elements);

/// Shapes like those of `models`, family after family in turn: other lengths of the same sort and about the same size,
/// in and out of place.
std::vector<Shape> random_shapes(std::uint64_t seed, std::size_t count, const std::vector<Shape>& models);

}  // namespace skipper::tools
