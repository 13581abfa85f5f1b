// The first and last stage's access to device memory, with the steps that ride on it.
#pragma once

#include "kernel/element.hpp"
#include "kernel/locate.hpp"

namespace skipper::kernel {

/// The values of one butterfly at one end of the pass.
template <End end, class View>
struct Row {
  using Real = typename View::Real;
  using Index = typename View::Index;

  const View& view;
  const Spot<Index>& spot;
  /// The values are all in one row of a fold.
  bool is_own_mirror = !steps().folds_rows || 2 * spot.position[end] % static_cast<Index>(memory().fold_period) == 0;

  SKIPPER_INLINE const Steps& steps() const { return view.program.steps[end]; }
  SKIPPER_INLINE const Memory<Real>& memory() const { return view.arguments.memory[end]; }
  SKIPPER_INLINE int dimension() const { return view.stage.own.dimension; }

  SKIPPER_INLINE bool mixes() const { return View::is_specialised && view.stage.mix; }

  /// Indices from one value to the next. A stage that mixes goes from k to M - k, which may be the same value.
  SKIPPER_INLINE int step() const { return mixes() ? view.program.length - 2 * spot.index : view.stage.own.weight; }

  SKIPPER_INLINE Index position(int r) const {
    return spot.position[end] + r * step() * weight_of(view, end, dimension());
  }

  /// Twice the distance from the position to the middle of the spectrum; negative in the upper half.
  SKIPPER_INLINE Index to_mirror(int r) const { return static_cast<Index>(memory().fold_length) - 2 * position(r); }
  SKIPPER_INLINE bool is_upper(int r) const { return steps().folds && to_mirror(r) < 0; }

  /// Whether the value is in the tile; it may still be padding.
  SKIPPER_INLINE bool is_held(int r) const {
    if (mixes()) return r == 0 || step() != 0;
    return r < view.stage.radix && (dimension() < max_axes || r * step() < spot.room);
  }

  /// What the compiler can tell of values that do not exist.
  SKIPPER_INLINE bool is_padding(int r) const {
    return View::is_specialised && !mixes() && dimension() == 0 && r * step() >= steps().index_bound;
  }

  SKIPPER_INLINE bool exists(int r) const {
    if (!is_held(r) || is_padding(r)) return false;
    if (steps().limits) return position(r) < static_cast<Index>(memory().limit);
    return !is_upper(r) || !is_own_mirror;
  }

  /// Scalars from the first value.
  SKIPPER_INLINE long long distance(int r) const {
    const long long plain = r * static_cast<long long>(step() * stride_of(view, end, dimension()));
    return steps().folds_rows && is_upper(r) ? plain + to_mirror(r) * static_cast<Index>(memory().fold_stride) : plain;
  }

  SKIPPER_INLINE Complex<Real> conjugated_if_mirrored(Complex<Real> value, int r) const {
    return steps().folds_rows && is_upper(r) ? conj(value) : value;
  }

  SKIPPER_INLINE Complex<Real> unfolded(Complex<Real> value, int r) const {
    if (!is_own_mirror) return conjugated_if_mirrored(value, r);
    if (position(r) != 0 && to_mirror(r) != 0) return value + value;
    return {value.re, view.program.axis_count == 1 ? 0 : value.im};
  }

  template <int radix>
  SKIPPER_INLINE void multiply_by_factors(Complex<Real> (&x)[radix]) const {
    const Complex<Real>* factors = memory().factors + position(0);
    SKIPPER_UNROLL
    for (int r = 0; r < radix; ++r) {
      if (is_padding(r)) continue;
      const Complex<Real> factor =
          exists(r) ? factors[r * static_cast<long long>(step() * weight_of(view, end, dimension()))] : Complex<Real>{};
      x[r] = x[r] * (steps().conjugates_factors ? conj(factor) : factor);
    }
  }

  template <int radix>
  SKIPPER_INLINE void twiddle(Complex<Real> (&x)[radix]) const {
    const auto root = [&](Index product) { return unit_root(product, memory().twiddle_period); };
    const auto loop_weight = static_cast<Index>(view.arguments.ranges[dimension()].twiddle_weight);
    const Index product_step = step() * (dimension() == 0 ? spot.twiddle_index : spot.index * loop_weight);
    multiply_by_powers<true>(x, root(spot.index * spot.twiddle_index), [&](int j) { return root(product_step << j); });
  }
};

/// Issues every load of the batch before anything waits for one.
template <class View, class Index, class Real, int batch, int radix>
SKIPPER_INLINE void fetch(const View& view, const Tile<Index>& tile, const Spot<Index> (&spots)[batch],
                          Complex<Real> (&x)[batch][radix]) {
  with_elements<load_end>(view, tile.offset[load_end], [&]<class Source>(const Source& source) {
    typename Source::Value stored[batch][radix];
    SKIPPER_UNROLL
    for (int b = 0; b < batch; ++b) {
      const Source elements = source.moved_by(spots[b].offset[load_end]);
      const Row<load_end, View> row{view, spots[b]};
      SKIPPER_UNROLL
      for (int r = 0; r < radix; ++r)
        stored[b][r] = spots[b].exists && row.exists(r) ? elements.read(row.distance(r)) : typename Source::Value{};
    }
    SKIPPER_UNROLL
    for (int b = 0; b < batch; ++b) {
      SKIPPER_UNROLL
      for (int r = 0; r < radix; ++r) x[b][r] = widened(stored[b][r]);
    }
  });
}

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void apply_load_steps(const View& view, const Spot<Index>& spot, Complex<Real> (&x)[radix]) {
  const Row<load_end, View> row{view, spot};
  SKIPPER_UNROLL
  for (int r = 0; r < radix; ++r) {
    if (row.steps().folds) x[r] = row.unfolded(x[r], r);
    x[r].im = row.steps().format == Steps::real ? 0 : x[r].im * view.arguments.sign;
  }
  if (row.steps().multiplies) row.multiply_by_factors(x);
  if (row.steps().twiddles) row.twiddle(x);
}

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void store(const View& view, const Tile<Index>& tile, const Spot<Index>& spot,
                          Complex<Real> (&x)[radix]) {
  const Row<store_end, View> row{view, spot};
  SKIPPER_UNROLL
  for (int r = 0; r < radix; ++r) x[r] = view.program.convolves ? conj(x[r]) : x[r];
  if (row.steps().twiddles) row.twiddle(x);
  if (row.steps().multiplies) row.multiply_by_factors(x);
  const Real scale = view.arguments.scale;
  const Real imaginary_scale = scale * view.arguments.sign;
  SKIPPER_UNROLL
  for (int r = 0; r < radix; ++r) x[r] = row.conjugated_if_mirrored({x[r].re * scale, x[r].im * imaginary_scale}, r);
  with_elements<store_end>(view, tile.offset[store_end], [&](const auto& destination) {
    const auto elements = destination.moved_by(spot.offset[store_end]);
    SKIPPER_UNROLL
    for (int r = 0; r < radix; ++r) {
      if (row.exists(r)) elements.write(row.distance(r), x[r]);
    }
  });
}

}  // namespace skipper::kernel
