// One stage of a tile: read, twiddle, butterfly, write. This is the plain path, and all that a complex transform in one
// block needs. real_stage.hpp and exchange_stage.hpp have the two other kinds of stage.
#pragma once

#include "kernel/direct_sum.hpp"
#include "kernel/rolled_prime.hpp"
#include "kernel/spectrum.hpp"
#include "kernel/steps.hpp"
#include "math/butterfly.hpp"

namespace skipper::kernel {

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void twiddle(View view, const Origin<Index>& origin, Complex<Real> (&x)[radix]) {
  const Complex<Real>* table = view.arguments.twiddles + view.stage.twiddle_offset + origin.twiddle;
  multiply_by_powers<false>(x, {}, [&](int j) { return table[j * view.stage.twiddle_count]; });
}

template <class View, class Real, int radix>
SKIPPER_INLINE void run_butterfly(Complex<Real> (&x)[radix]) {
  if constexpr (View::stage.rolls) {
    rolled_prime(x);
  } else {
    butterfly(x);
  }
}

/// The conjugate of `x` times the entry of the spectrum that is `ahead` along the first axis from the origin's.
template <class View, class Index, class Real>
SKIPPER_INLINE Complex<Real> convolved(View view, const TileOrigin<Index>& tile, const Origin<Index>& origin,
                                       Complex<Real> x, int ahead) {
  constexpr SpectrumSteps steps = View::program.spectrum;
  const Index entry = ahead * spectrum_stride_of(view, 0);
  if constexpr (!steps.deferred) {
    return conj(x * (view.arguments.spectrum + tile.spectrum + origin.spectrum)[entry]);
  } else {
    const Real* first = reinterpret_cast<const Real*>(view.arguments.spectrum) +
                        (tile.spectrum + origin.spectrum) * (steps.real ? 1 : 2);
    const auto weight = static_cast<Index>(view.arguments.ranges[0].twiddle_weight);
    return conj(times_deferred(x, steps, view.arguments.deferred, first, entry,
                               origin.twiddle_index + (origin.index + ahead) * weight));
  }
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void transform(View view, const TileOrigin<Index>& tile, const Origin<Index>& origin,
                              Complex<Real> (&x)[form.radix]) {
  if (view.stage.twiddles_before) twiddle(view, origin, x);
  run_butterfly<View>(x);
  if constexpr (form.has(Form::may_convolve)) {
    // The inverse DFT is the forward one between conjugations; the store makes the second.
    if (view.stage.convolves) {
      SKIPPER_UNROLL
      for (int r = 0; r < form.radix; ++r) x[r] = convolved(view, tile, origin, x[r], r * view.stage.own.weight);
      run_butterfly<View>(x);
    }
  }
  if constexpr (View::stage.zero_slot != 0) {
    const Complex<Real> sum = x[0];
    const Complex<Real>* spectrum = view.arguments.spectrum + origin.twiddle;
    SKIPPER_UNROLL
    for (int r = 0; r < form.radix; ++r) x[r] = x[r] * spectrum[r * view.stage.twiddle_count];
    if (origin.twiddle == 0) {
      auto* first = static_cast<Complex<Real>*>(shared_memory()) + origin.read;
      add_sample_zero(x[0], sum, first[view.stage.zero_slot * view.stage.own.read_stride]);
    }
    run_butterfly<View>(x);
  }
  if (view.stage.twiddles_after) twiddle(view, origin, x);
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void read_shared(View view, const Origin<Index>& origin, Complex<Real> (&x)[form.radix]) {
  const Complex<Real>* first = static_cast<const Complex<Real>*>(shared_memory()) + origin.read;
  const int stride = view.stage.own.read_stride;
  SKIPPER_UNROLL
  for (int r = 0; r < form.radix; ++r) x[r] = first[r * stride];
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void write_shared(View view, const Origin<Index>& origin, const Complex<Real> (&x)[form.radix]) {
  Complex<Real>* first = static_cast<Complex<Real>*>(shared_memory()) + origin.write;
  const int stride = view.stage.own.write_stride;
  SKIPPER_UNROLL
  for (int r = 0; r < form.radix; ++r) first[r * stride] = x[r];
}

/// No two butterflies of a stage share a place, so a barrier between stages is enough.
template <Form form, class View, class Index>
SKIPPER_INLINE void run_stage(View view, const TileOrigin<Index>& tile) {
  const unsigned thread = fresh_thread_index(view.program.threads);
  SKIPPER_NO_UNROLL
  for (int first = 0; first < view.stage.butterflies; first += form.batch * view.program.threads) {
    Origin<Index> origins[form.batch];
    Complex<typename View::Real> x[form.batch][form.radix];
    locate_batch<form>(view, tile, first, thread, origins);
    if (form.batch == 1 && !origins[0].exists) continue;
    if constexpr (form.has(Form::loads)) fetch(view, tile, origins, x);
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b) {
      if (!origins[b].exists) continue;
      if constexpr (form.has(Form::loads)) {
        apply_load_steps(view, origins[b], x[b]);
      } else {
        read_shared<form>(view, origins[b], x[b]);
      }
      if constexpr (View::stage.sums == Stage::inner_sums) {
        inner_sums<View>(x[b]);
      } else if constexpr (View::stage.sums == Stage::outer_sums) {
        outer_sums<View>(x[b], view.arguments.twiddles + origins[b].twiddle, view.stage.twiddle_count);
      } else if constexpr (!form.has(Form::copies)) {
        transform<form>(view, tile, origins[b], x[b]);
      }
      if constexpr (form.has(Form::stores)) {
        store(view, tile, origins[b], x[b]);
      } else {
        write_shared<form>(view, origins[b], x[b]);
      }
    }
  }
}

}  // namespace skipper::kernel
