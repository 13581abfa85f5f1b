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

/// The relative L2 error that the library promises not to pass.
inline double error_bound(const Problem& problem) {
  const bool half = problem.precision == Precision::f16;
  const double unit_roundoff = half ? 0x1p-11 : problem.precision == Precision::f32 ? 0x1p-24 : 0x1p-53;
  const bool large_prime =
      std::ranges::any_of(problem.axes, [](const Axis& axis) { return !is_smooth(axis.length, 13); });
  const bool few_values = array_of(problem, Side::output).count() < 256;
  return 1.5 * unit_roundoff * std::sqrt(std::max(1.0, std::log2(product(problem.axes)))) *
         (large_prime && !half ? 2 : 1) * (few_values ? 2 : 1);
}

}  // namespace skipper::tools
