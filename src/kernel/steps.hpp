// The first and last stage's access to device memory, with the steps that ride on it.
#pragma once

#include "kernel/element.hpp"
#include "kernel/row.hpp"

namespace skipper::kernel {

/// Value r as it is stored, with 0 for what does not exist.
template <class Row, class Source>
SKIPPER_INLINE auto read_value(const Row& row, const Source& elements, int r) -> typename Source::Value {
  using Value = typename Source::Value;
  if constexpr (!Row::maps) {
    return elements.read(row.distance(r), row.spot.exists && row.exists(r));
  } else {
    const auto real = row.part(r, 0);
    if (row.steps().format == Steps::complex) return elements.read(real.distance, row.spot.exists && real.exists);
    const auto imaginary = row.part(r, 1);
    return {row.spot.exists && real.exists ? elements.read_real(real.distance) : Value{}.re,
            row.spot.exists && imaginary.exists ? elements.read_real(imaginary.distance) : Value{}.im};
  }
}

template <class Row, class Destination, class Real>
SKIPPER_INLINE void write_value(const Row& row, const Destination& elements, int r, Complex<Real> value) {
  if constexpr (!Row::maps) {
    if (row.exists(r)) elements.write(row.distance(r), value);
  } else if (const auto real = row.part(r, 0); row.steps().format == Steps::complex) {
    if (real.exists) elements.write(real.distance, value);
  } else {
    if (real.exists) elements.write_real(real.distance, value.re);
    if (const auto imaginary = row.part(r, 1); imaginary.exists) elements.write_real(imaginary.distance, value.im);
  }
}

/// Issues every load of the batch before anything waits for one.
template <class View, class Index, class Real, int batch, int radix>
SKIPPER_INLINE void fetch(View view, const Tile<Index>& tile, const Spot<Index> (&spots)[batch],
                          Complex<Real> (&x)[batch][radix]) {
  with_elements<load_end>(view, tile.offset[load_end], [&]<class Source>(const Source& source) {
    typename Source::Value stored[batch][radix];
    SKIPPER_UNROLL
    for (int b = 0; b < batch; ++b) {
      const Source elements = source.moved_by(spots[b].offset[load_end]);
      const Row<load_end, View> row{view, spots[b]};
      SKIPPER_UNROLL
      for (int r = 0; r < radix; ++r) stored[b][r] = read_value(row, elements, r);
    }
    const int precision = view.program.steps[load_end].precision;
    SKIPPER_UNROLL
    for (int b = 0; b < batch; ++b) {
      SKIPPER_UNROLL
      for (int r = 0; r < radix; ++r)
        x[b][r] = {widened<Real>(stored[b][r].re, precision), widened<Real>(stored[b][r].im, precision)};
    }
  });
}

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void apply_load_steps(View view, const Spot<Index>& spot, Complex<Real> (&x)[radix]) {
  using Loaded = Row<load_end, View>;
  const Loaded row{view, spot};
  SKIPPER_UNROLL
  for (int r = 0; r < radix; ++r) {
    if constexpr (Loaded::maps) x[r] = row.twisted(row.weighted(x[r], r), r);
    if constexpr (Loaded::may_fold) x[r] = row.unfolded(x[r], r);
    x[r].im = row.steps().format == Steps::real ? 0 : x[r].im * view.arguments.sign;
  }
  if constexpr (Loaded::may_multiply) row.multiply_by_factors(x);
  if constexpr (Loaded::may_twiddle) row.twiddle(x);
}

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void store(View view, const Tile<Index>& tile, const Spot<Index>& spot, Complex<Real> (&x)[radix]) {
  using Stored = Row<store_end, View>;
  const Stored row{view, spot};
  SKIPPER_UNROLL
  for (int r = 0; r < radix; ++r) x[r] = view.program.convolves ? conj(x[r]) : x[r];
  if constexpr (Stored::may_twiddle) row.twiddle(x);
  if constexpr (Stored::may_multiply) row.multiply_by_factors(x);
  const Real scale = view.arguments.scale;
  const Real imaginary_scale = scale * view.arguments.sign;
  SKIPPER_UNROLL
  for (int r = 0; r < radix; ++r) {
    x[r] = row.conjugated_if_mirrored({x[r].re * scale, x[r].im * imaginary_scale}, r);
    if constexpr (Stored::maps) x[r] = row.weighted(row.twisted(x[r], r), r);
  }
  with_elements<store_end>(view, tile.offset[store_end], [&](const auto& destination) {
    const auto elements = destination.moved_by(spot.offset[store_end]);
    SKIPPER_UNROLL
    for (int r = 0; r < radix; ++r) write_value(row, elements, r, x[r]);
  });
}

}  // namespace skipper::kernel
