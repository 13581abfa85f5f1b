// Numbers that follow from a problem.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "model/factors.hpp"
#include "model/geometry.hpp"

namespace skipper::tools {

inline std::vector<int64_t> lengths_of(const Problem& problem) {
  std::vector<int64_t> lengths(problem.axes.size());
  std::ranges::transform(problem.axes, lengths.begin(), &Axis::length);
  return lengths;
}

inline int64_t product(const std::vector<Axis>& axes) {
  int64_t product = 1;
  for (const Axis& axis : axes) product *= axis.length;
  return product;
}

inline bool is_inverse(const Problem& problem) {
  return problem.kind == Kind::c2c ? problem.direction == Direction::inverse : problem.kind == Kind::c2r;
}

inline bool is_in_place(const Problem& problem) { return problem.placement == Placement::in_place; }

inline bool has_planar_side(const Problem& problem) {
  return problem.input_layout == Layout::planar || problem.output_layout == Layout::planar;
}

inline bool has_spans(const Problem& problem, Side side) {
  return std::ranges::any_of(problem.axes, [side](const Axis& axis) { return span_of(axis, side) != Span{}; });
}

/// Whether FFTW could be given its axes and its arrays as they are.
inline bool is_whole_transform(const Problem& problem) {
  return !is_convolution(problem.kind) && !has_spans(problem, Side::input) && !has_spans(problem, Side::output) &&
         problem.precision != Precision::bf16 && precision_of(problem, Side::input) == problem.precision;
}

/// Whether it uses nothing that rocFFT and cuFFT lack.
inline bool is_basic(const Problem& problem) { return is_whole_transform(problem) && problem.kind != Kind::r2r; }

/// The index along `axis` that stored element `j` of `side` stands for.
inline int64_t index_of(const Axis& axis, Side side, int64_t j) {
  const auto [given, count, ascending] = span_of(axis, side);
  const int64_t first = (given % axis.length + axis.length) % axis.length;
  const int64_t wrapped = first + (count == 0 ? axis.length : count) - axis.length;
  if (ascending && wrapped > 0) return j < wrapped ? j : first + j - wrapped;
  return (first + j) % axis.length;
}

/// How many elements `side` would store without its spans.
inline int64_t whole_count(const Problem& problem, Side side) {
  int64_t count = product(problem.loops);
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) count *= whole_length(problem, axis, side);
  return count;
}

inline int scalar_bytes_of(const Problem& problem, Side side) { return scalar_bytes(precision_of(problem, side)); }

/// Whether each stride clears all smaller ones, which proves that no two elements coincide.
inline bool is_nested(Array array) {
  std::ranges::sort(array.extents, {}, [](const Extent& extent) { return std::abs(extent.stride); });
  int64_t reach = 0;
  for (const Extent& extent : array.extents) {
    if (extent.length > 1 && std::abs(extent.stride) <= reach) return false;
    reach += (extent.length - 1) * std::abs(extent.stride);
  }
  return true;
}

constexpr double unit_roundoff(Precision precision) {
  if (precision == Precision::f16) return 0x1p-11;
  if (precision == Precision::bf16) return 0x1p-8;
  return precision == Precision::f32 ? 0x1p-24 : 0x1p-53;
}

/// The relative L2 error that the library promises not to pass.
inline double error_bound(const Problem& problem) {
  const bool harder = std::ranges::any_of(problem.axes, [&](const Axis& axis) {
    return !is_smooth(axis.length, 13) || (problem.kind == Kind::r2r && axis.basis <= Basis::dst4);
  });
  const int arithmetic = (harder ? 2 : 1) * (is_convolution(problem.kind) ? 2 : 1);
  const bool few_values = array_of(problem, Side::output).count() < 256;
  return 1.5 * unit_roundoff(problem.precision) * std::sqrt(std::max(1.0, std::log2(product(problem.axes)))) *
         (computed(problem.precision) == problem.precision ? arithmetic : 1) * (few_values ? 2 : 1);
}

/// The size that the error of a cropped output is measured against. Arithmetic errs in proportion to the whole result,
/// however little of it is kept; rounding to 16 bits errs in proportion to what is kept.
inline double yardstick(Precision precision, double kept, double whole) {
  return std::max(kept, whole * unit_roundoff(computed(precision)) / unit_roundoff(precision));
}

}  // namespace skipper::tools
