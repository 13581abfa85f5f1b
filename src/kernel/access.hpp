// Which values of a butterfly exist in device memory, where, and what multiplies them.
#pragma once

#include "kernel/element.hpp"
#include "kernel/locate.hpp"

namespace skipper::kernel {

/// The values of one butterfly at one end of the pass.
template <End end, class View>
struct ButterflyAccess {
  using Real = typename View::Real;
  using Index = typename View::Index;

  static constexpr bool maps = View::maps(end);
  static constexpr bool may_limit = View::may_have(end, &Steps::limits);
  static constexpr bool may_be_hermitian = View::may_have(end, &Steps::hermitian);
  static constexpr bool may_multiply = View::may_have(end, &Steps::multiplies);
  static constexpr bool may_twiddle = View::may_have(end, &Steps::twiddles);

  View view;
  const Origin<Index>& origin;
  /// The values are all in one row of a Hermitian half.
  bool is_self_conjugate = !may_be_hermitian || !steps().hermitian_rows ||
                           2 * origin.position[end] % static_cast<Index>(memory().hermitian_period) == 0;
  const int dimension = view.stage.own.dimension;
  /// Indices from one value to the next. A real step goes from k to M - k, which may be the same value.
  const int index_step = View::real_step ? view.program.length - 2 * origin.index : view.stage.own.weight;
  const Index position_step = index_step * weight_of<end>(view, dimension);
  const Index scalar_step = index_step * stride_of<end>(view, dimension);
  /// Indices from the first value to the end of the butterfly, or of a short tile.
  const int reach = dimension >= max_axes && origin.room < view.stage.radix * index_step
                        ? origin.room
                        : view.stage.radix * index_step;

  SKIPPER_INLINE const Steps& steps() const { return view.program.steps[end]; }
  SKIPPER_INLINE const Memory<Real>& memory() const { return view.arguments.memory[end]; }

  SKIPPER_INLINE Index position(int r) const { return origin.position[end] + r * position_step; }

  /// Twice the distance from the position to the middle of the spectrum; negative in the upper half.
  SKIPPER_INLINE Index to_mirror(int r) const {
    return static_cast<Index>(memory().hermitian_length) - 2 * position(r);
  }
  SKIPPER_INLINE bool is_upper(int r) const { return steps().hermitian && to_mirror(r) < 0; }
  SKIPPER_INLINE bool is_mirrored(int r) const { return steps().hermitian_rows && is_upper(r); }

  /// Whether the value is in the tile; it may still be padding.
  SKIPPER_INLINE bool is_held(int r) const {
    if constexpr (View::real_step) return r == 0 || index_step != 0;
    if constexpr (View::copies) return r * index_step < reach;
    return true;
  }

  /// What the compiler can tell of values that do not exist.
  SKIPPER_INLINE bool is_padding(int r) const {
    return !View::real_step && dimension == 0 && r * index_step >= steps().index_bound;
  }

  SKIPPER_INLINE bool exists(int r) const {
    if (!is_held(r) || ((may_limit || may_be_hermitian) && is_padding(r))) return false;
    if (may_limit && steps().limits) return position(r) < static_cast<Index>(memory().limit);
    return !may_be_hermitian || !is_upper(r) || !is_self_conjugate;
  }

  /// Scalars from the first value.
  SKIPPER_INLINE long long distance(int r) const {
    const long long plain = r * static_cast<long long>(scalar_step);
    return may_be_hermitian && is_mirrored(r) ? plain + to_mirror(r) * static_cast<Index>(memory().hermitian_stride)
                                              : plain;
  }

  SKIPPER_INLINE Index stored_position(int r) const {
    return may_be_hermitian && is_mirrored(r) ? position(r) + to_mirror(r) : position(r);
  }

  /// Where the map puts one part of a value.
  struct Part {
    bool exists;
    bool negated;
    Index index;
    long long distance;
  };

  SKIPPER_INLINE Part part(int r, int which) const {
    if (steps().whole_line) return part(r, which, steps().map.bounds);
    return part(r, which, memory().map.bounds);
  }

  template <class Int>
  SKIPPER_INLINE Part part(int r, int which, const MapBounds<Int>& map) const {
    const MapSteps& small = steps().map;
    Index index = static_cast<Index>(map.first[which]) + small.step[which] * stored_position(r);
    const bool turns = small.turned_step != 0 && index >= static_cast<Index>(map.turn);
    if (turns) index = static_cast<Index>(map.turned_first) + small.turned_step * index;
    const bool is_stored = is_below(index - static_cast<Index>(map.begin[which]), static_cast<Index>(map.count[which]));
    const bool negated_by_turn = turns && small.turn_negates;
    const bool is_skipped = turns && small.turn_skips && index < static_cast<Index>(map.turn);
    return {.exists = small.step[which] != 0 && exists(r) && is_stored && !is_skipped,
            .negated = (small.negated[which] != 0) != negated_by_turn,
            .index = index,
            .distance = mapped_distance(r, index)};
  }

  /// Scalars from the first value's unmapped place to element `index` of value r's line.
  SKIPPER_INLINE Index mapped_distance(int r, Index index) const {
    const auto stride =
        static_cast<Index>(steps().map.fixed_stride != 0 ? steps().map.fixed_stride : memory().map.stride);
    // A butterfly along the mapped axis stays in one line. One along a loop or another axis also moves between lines.
    const bool stays_in_line = dimension == 0 && weight_of<end>(view, 0) != 0;
    const Index to_line = stays_in_line ? 0 : r * (scalar_step - position_step * stride);
    return to_line + (index - position(0)) * stride;
  }

  /// The map's signs and window.
  SKIPPER_INLINE Complex<Real> weighted(Complex<Real> value, int r) const {
    const auto weigh = [&](Real scalar, const Part& place) {
      if (steps().map.windows && place.exists) scalar *= memory().map.window[place.index];
      return place.negated ? -scalar : scalar;
    };
    return {weigh(value.re, part(r, 0)), weigh(value.im, part(r, 1))};
  }

  SKIPPER_INLINE Complex<Real> twisted(Complex<Real> value, int r) const {
    return steps().map.twists ? value * memory().map.twist[exists(r) ? stored_position(r) : 0] : value;
  }

  SKIPPER_INLINE Complex<Real> conjugated_if_mirrored(Complex<Real> value, int r) const {
    return may_be_hermitian && is_mirrored(r) ? conj(value) : value;
  }

  SKIPPER_INLINE Complex<Real> with_mirror_image(Complex<Real> value, int r) const {
    if (!steps().hermitian) return value;
    if (!is_self_conjugate) return conjugated_if_mirrored(value, r);
    if (position(r) != 0 && to_mirror(r) != 0) return value + value;
    return {value.re, view.program.axis_count == 1 ? 0 : value.im};
  }

  template <int radix>
  SKIPPER_INLINE void multiply_by_factors(Complex<Real> (&x)[radix]) const {
    if (!steps().multiplies) return;
    const Complex<Real>* factors = memory().factors + position(0);
    SKIPPER_UNROLL
    for (int r = 0; r < radix; ++r) {
      const Complex<Real> factor = exists(r) ? factors[r * static_cast<long long>(position_step)] : Complex<Real>{};
      const Complex<Real> product = x[r] * (steps().conjugates_factors ? conj(factor) : factor);
      // Padding is +0, whether or not the compiler can tell that it is padding.
      x[r] = end == store_end || exists(r) ? product : Complex<Real>{};
    }
  }

  template <int radix>
  SKIPPER_INLINE void twiddle(Complex<Real> (&x)[radix]) const {
    if (!steps().twiddles) return;
    const auto root = [&](Index product) { return unit_root(product, memory().twiddle_period); };
    const auto loop_weight = static_cast<Index>(view.arguments.ranges[dimension].twiddle_weight);
    const Index product_step = index_step * (dimension == 0 ? origin.twiddle_index : origin.index * loop_weight);
    multiply_by_powers<true>(x, root(origin.index * origin.twiddle_index),
                             [&](int j) { return root(product_step << j); });
  }
};

}  // namespace skipper::kernel
