// Where the elements of a problem lie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "skipper/problem.hpp"

namespace skipper {

using std::int64_t;

enum class Side { input, output };
constexpr Side both_sides[] = {Side::input, Side::output};

constexpr int scalar_bytes(Precision precision) {
  constexpr int bytes[] = {2, 4, 8, 2, 1, 1, 2, 2};
  return bytes[static_cast<int>(precision)];
}

/// The precision of the arithmetic, and of tables and work memory.
constexpr Precision computed(Precision stored) { return stored == Precision::f64 ? stored : Precision::f32; }

/// Whether one side is a half spectrum.
constexpr bool is_halved(Kind kind) { return kind == Kind::r2c || kind == Kind::c2r; }

constexpr bool is_convolution(Kind kind) { return kind == Kind::complex_convolution || kind == Kind::real_convolution; }

constexpr bool is_real(Kind kind, Side side) {
  return kind == Kind::r2r || kind == Kind::real_convolution || kind == (side == Side::input ? Kind::r2c : Kind::c2r);
}

inline Precision precision_of(const Problem& problem, Side side) {
  return side == Side::input ? problem.input_precision.value_or(problem.precision) : problem.precision;
}

constexpr const Span& span_of(const Axis& axis, Side side) { return side == Side::input ? axis.input : axis.output; }

/// How many elements one side would store along axis `index` without a span.
inline int64_t whole_length(const Problem& problem, std::size_t index, Side side) {
  const bool halved = is_halved(problem.kind) && !is_real(problem.kind, side) && index + 1 == problem.axes.size();
  return halved ? problem.axes[index].length / 2 + 1 : problem.axes[index].length;
}

/// The lengths of a convolution's spectrum.
inline std::vector<int64_t> spectrum_lengths(const Problem& problem) {
  std::vector<int64_t> lengths(problem.axes.size());
  std::ranges::transform(problem.axes, lengths.begin(), &Axis::length);
  if (problem.kind == Kind::real_convolution) lengths.back() = lengths.back() / 2 + 1;
  return lengths;
}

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
  Array array{.real = is_real(problem.kind, side),
              .planar = (input ? problem.input_layout : problem.output_layout) == Layout::planar,
              .offset = input ? problem.input_offset : problem.output_offset,
              .extents = {}};
  const auto append = [&](const Axis& axis) {
    array.extents.push_back({axis.length, input ? axis.input_stride : axis.output_stride});
  };
  std::ranges::for_each(problem.axes, append);
  for (std::size_t a = 0; a < problem.axes.size(); ++a) {
    const int64_t count = span_of(problem.axes[a], side).count;
    array.extents[a].length = count != 0 ? count : whole_length(problem, a, side);
  }
  std::ranges::for_each(problem.loops, append);
  return array;
}

}  // namespace skipper
