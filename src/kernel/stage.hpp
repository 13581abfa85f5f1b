// One stage of a tile: read, twiddle, butterfly, write.
#pragma once

#include "kernel/steps.hpp"
#include "math/butterfly.hpp"
#include "math/real.hpp"

namespace skipper::kernel {

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void twiddle(View view, const Spot<Index>& spot, Complex<Real> (&x)[radix]) {
  const Complex<Real>* table = view.arguments.twiddles + view.stage.twiddle_offset + spot.twiddle;
  multiply_by_powers<false>(x, {}, [&](int j) { return table[j * view.stage.twiddle_count]; });
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void transform(View view, const Tile<Index>& tile, const Spot<Index>& spot,
                              Complex<Real> (&x)[form.radix]) {
  if (view.stage.twiddles_before) twiddle(view, spot, x);
  butterfly(x);
  if constexpr (form.has(Form::may_convolve)) {
    // The inverse DFT is the forward one between conjugations; the store makes the second.
    if (view.stage.convolves) {
      const Complex<Real>* spectrum = view.arguments.spectrum + tile.spectrum + spot.spectrum;
      const Index stride = view.stage.own.weight * spectrum_stride_of(view, 0);
      SKIPPER_UNROLL
      for (int r = 0; r < form.radix; ++r) x[r] = conj(x[r] * spectrum[r * stride]);
      butterfly(x);
    }
  }
  if (view.stage.twiddles_after) twiddle(view, spot, x);
}

template <class View, class Index, class Real>
SKIPPER_INLINE void mix_pair(View view, const Tile<Index>& tile, const Spot<Index>& spot, Complex<Real> root,
                             Complex<Real> (&x)[2]) {
  const int to_mirror = view.program.length - 2 * spot.index;
  if (view.stage.mix == Stage::untangle) mix(x[0], x[1], root, Real(0.5));
  if (view.stage.convolves) {
    const Complex<Real>* spectrum = view.arguments.spectrum + tile.spectrum + spot.spectrum;
    x[0] = conj(x[0] * spectrum[0]);
    x[1] = conj(x[1] * spectrum[to_mirror * spectrum_stride_of(view, 0)]);
  }
  if (view.stage.mix == Stage::tangle || view.stage.convolves) {
    if (to_mirror == 0) x[1] = x[0];
    if (spot.index == 0) x[0].im = x[1].im = 0;
    mix(x[0], x[1], root, Real(1));
  }
}

/// A general kernel copies with its form's radix, of which the stage may have less.
template <Form form, class View>
SKIPPER_INLINE int radix_of(View view) {
  return form.has(Form::copies) ? view.stage.radix : form.radix;
}

/// From frequency k to M - k in shared memory. The tangled side has no entry M: that is entry 0 again.
template <class View>
SKIPPER_INLINE int mirror_distance(View view, int k, bool tangled) {
  return place_of(view, tangled && k == 0 ? 0 : view.program.length - k) - place_of(view, k);
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void read_shared(View view, const Spot<Index>& spot, Complex<Real> (&x)[form.radix]) {
  const Complex<Real>* first = static_cast<const Complex<Real>*>(shared_memory()) + spot.read;
  const int stride = form.has(Form::mixes) ? mirror_distance(view, spot.index, view.stage.mix == Stage::untangle)
                                           : view.stage.own.read_stride;
  SKIPPER_UNROLL
  for (int r = 0; r < form.radix; ++r) x[r] = first[r < radix_of<form>(view) ? r * stride : 0];
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void write_shared(View view, const Spot<Index>& spot, const Complex<Real> (&x)[form.radix]) {
  Complex<Real>* first = static_cast<Complex<Real>*>(shared_memory()) +
                         (View::is_specialised || form.has(Form::loads) ? spot.write : spot.read);
  const int stride = form.has(Form::mixes)
                         ? mirror_distance(view, spot.index, view.stage.mix == Stage::tangle || view.stage.convolves)
                         : view.stage.own.write_stride;
  SKIPPER_UNROLL
  for (int r = 0; r < form.radix; ++r) {
    if (r == radix_of<form>(view)) break;
    if constexpr (form.has(Form::scatters)) {
      const int share = form.radix / view.program.cluster_blocks;
      store_in_block(r / share, first + r % share * stride, x[r]);
    } else if (!form.has(Form::mixes) || r == 0 || stride != 0) {
      first[r * stride] = x[r];
    }
  }
}

SKIPPER_INLINE void cluster_barrier() {
  cluster_arrive();
  cluster_wait();
}

/// A butterfly writes where it read, so one barrier a stage is enough. A stage that scatters is the exception: it has
/// a single batch, which the whole cluster must have read before any of it is written.
template <Form form, class View, class Index>
SKIPPER_INLINE void run_stage(View view, const Tile<Index>& tile) {
  constexpr bool scatters = form.has(Form::scatters);
  const unsigned thread = fresh_thread_index(view.program.threads);
  SKIPPER_NO_UNROLL
  for (int first = 0; first < view.stage.butterflies; first += form.batch * view.program.threads) {
    Spot<Index> spots[form.batch];
    Complex<typename View::Real> x[form.batch][form.radix];
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b) spots[b] = locate<form>(view, tile, first + b * view.program.threads + thread);
    if (!scatters && !spots[0].exists && form.batch == 1) continue;
    // A long axis has too many roots for the first-level cache, so the batch waits for its own together.
    [[maybe_unused]] Complex<typename View::Real> roots[form.batch];
    if constexpr (form.has(Form::mixes)) {
      SKIPPER_UNROLL
      for (int b = 0; b < form.batch; ++b)
        roots[b] = view.arguments.twiddles[view.stage.twiddle_offset + (spots[b].exists ? spots[b].index : 0)];
    }
    if constexpr (form.has(Form::loads)) {
      fetch(view, tile, spots, x);
    } else if constexpr (scatters) {
      SKIPPER_UNROLL
      for (int b = 0; b < form.batch; ++b) read_shared<form>(view, spots[b].exists ? spots[b] : Spot<Index>{}, x[b]);
    }
    if constexpr (scatters) cluster_barrier();
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b) {
      if (!spots[b].exists) continue;
      if constexpr (form.has(Form::loads)) {
        apply_load_steps(view, spots[b], x[b]);
      } else if constexpr (!scatters) {
        read_shared<form>(view, spots[b], x[b]);
      }
      if constexpr (form.has(Form::mixes)) {
        mix_pair(view, tile, spots[b], roots[b], x[b]);
      } else if constexpr (!form.has(Form::copies)) {
        transform<form>(view, tile, spots[b], x[b]);
      }
      if constexpr (form.has(Form::stores)) {
        store(view, tile, spots[b], x[b]);
      } else {
        write_shared<form>(view, spots[b], x[b]);
      }
    }
  }
  if constexpr (!form.has(Form::stores)) scatters ? cluster_barrier() : block_barrier();
}

}  // namespace skipper::kernel
