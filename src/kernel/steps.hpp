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

  SKIPPER_INLINE const Steps& steps() const { return view.program.steps[end]; }
  SKIPPER_INLINE const Memory<Real>& memory() const { return view.arguments.memory[end]; }
  SKIPPER_INLINE bool mixes() const { return view.stage.untangles || view.stage.tangles; }

  /// Indices from one value to the next. A stage that mixes goes from k to M - k, which may be the same value.
  SKIPPER_INLINE int step() const { return mixes() ? view.program.length - 2 * spot.index : view.stage.own.weight; }

  SKIPPER_INLINE Index position(int r) const {
    return spot.position[end] +
           r * step() * static_cast<Index>(view.arguments.ranges[view.stage.own.dimension].weight[end]);
  }

  /// Twice the distance from the position to the middle of the spectrum; negative in the upper half.
  SKIPPER_INLINE Index to_mirror(int r) const { return static_cast<Index>(memory().fold_length) - 2 * position(r); }
  SKIPPER_INLINE bool is_upper(int r) const { return steps().folds && to_mirror(r) < 0; }
  SKIPPER_INLINE bool is_own_mirror() const {
    return !steps().folds_rows || 2 * spot.position[end] % static_cast<Index>(memory().fold_period) == 0;
  }

  SKIPPER_INLINE bool exists(int r) const {
    if (mixes()) return r == 0 || step() != 0;
    if (steps().limits) return position(r) < static_cast<Index>(memory().limit);
    return !is_upper(r) || !is_own_mirror();
  }

  SKIPPER_INLINE Index offset(int r) const {
    const Index offset = spot.offset[end] + r * step() * stride_of(view, end, view.stage.own.dimension);
    return steps().folds_rows && is_upper(r) ? offset + to_mirror(r) * static_cast<Index>(memory().fold_stride)
                                             : offset;
  }

  SKIPPER_INLINE Complex<Real> conjugated_if_mirrored(Complex<Real> value, int r) const {
    return steps().folds_rows && is_upper(r) ? conj(value) : value;
  }

  SKIPPER_INLINE Complex<Real> unfolded(Complex<Real> value, int r) const {
    if (!is_own_mirror()) return conjugated_if_mirrored(value, r);
    if (position(r) != 0 && to_mirror(r) != 0) return value + value;
    return {value.re, view.program.axis_count == 1 ? 0 : value.im};
  }

  template <int radix>
  SKIPPER_INLINE void multiply_by_factors(Complex<Real> (&x)[radix]) const {
    SKIPPER_UNROLL
    for (int r = 0; r < radix; ++r) {
      const Complex<Real> factor = memory().factors[exists(r) ? position(r) : 0];
      x[r] = x[r] * (steps().conjugates_factors ? conj(factor) : factor);
    }
  }

  template <int radix>
  SKIPPER_INLINE void twiddle(Complex<Real> (&x)[radix]) const {
    const auto root = [&](int index) { return unit_root(index * spot.twiddle_index, memory().twiddle_period); };
    multiply_by_powers<true>(x, root(spot.index), [&](int j) { return root(step() << j); });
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
      if (!spots[b].exists) continue;
      const Row<load_end, View> row{view, spots[b]};
      SKIPPER_UNROLL
      for (int r = 0; r < radix; ++r)
        stored[b][r] = row.exists(r) ? source.read(row.offset(r)) : typename Source::Value{};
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
    x[r].im = row.steps().real ? 0 : x[r].im * view.arguments.sign;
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
    SKIPPER_UNROLL
    for (int r = 0; r < radix; ++r) {
      if (row.exists(r)) destination.write(row.offset(r), x[r]);
    }
  });
}

}  // namespace skipper::kernel
