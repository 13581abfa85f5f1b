// Where the elements of a problem lie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "skipper/problem.hpp"

namespace skipper {

using std::int64_t;

enum class Side { input, output };

constexpr int scalar_bytes(Precision precision) { return 2 << static_cast<int>(precision); }

/// The precision of the arithmetic, and of tables and work memory.
constexpr Precision computed(Precision stored) { return std::max(stored, Precision::f32); }

constexpr Direction opposite(Direction direction) {
  return direction == Direction::forward ? Direction::inverse : Direction::forward;
}

struct Extent {
  int64_t length;
  int64_t stride;
};

/// One side of a problem, in elements of that side.
struct Array {
  bool real;
  bool planar;
  int64_t offset;
  /// The problem's axes and then its loops, with the lengths that this side stores.
  std::vector<Extent> extents;

  /// Scalars from one element to the next within one array.
  [[nodiscard]] int element_scalars() const { return real || planar ? 1 : 2; }

  [[nodiscard]] int64_t count() const {
    int64_t count = 1;
    for (const Extent& extent : extents) count *= extent.length;
    return count;
  }

  /// The elements lie at offsets in [begin(), end()).
  [[nodiscard]] int64_t begin() const {
    int64_t lowest = offset;
    for (const Extent& extent : extents) lowest += (extent.length - 1) * std::min<int64_t>(extent.stride, 0);
    return lowest;
  }
  [[nodiscard]] int64_t end() const {
    int64_t highest = offset;
    for (const Extent& extent : extents) highest += (extent.length - 1) * std::max<int64_t>(extent.stride, 0);
    return highest + 1;
  }
};

inline Array array_of(const Problem& problem, Side side) {
  const bool input = side == Side::input;
  Array array{.real = problem.kind == (input ? Kind::r2c : Kind::c2r),
              .planar = (input ? problem.input_layout : problem.output_layout) == Layout::planar,
              .offset = input ? problem.input_offset : problem.output_offset,
              .extents = {}};
  const auto append = [&](const Axis& axis) {
    array.extents.push_back({axis.length, input ? axis.input_stride : axis.output_stride});
  };
  std::ranges::for_each(problem.axes, append);
  if (problem.kind != Kind::c2c && !array.real && !problem.axes.empty()) {
    array.extents.back().length = problem.axes.back().length / 2 + 1;
  }
  std::ranges::for_each(problem.loops, append);
  return array;
}

}  // namespace skipper
