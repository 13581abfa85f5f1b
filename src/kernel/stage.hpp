// One stage of a tile: read, twiddle, butterfly, write.
#pragma once

#include "kernel/steps.hpp"
#include "math/butterfly.hpp"
#include "math/real.hpp"

namespace skipper::kernel {

template <class View, class Index, class Real, int radix>
SKIPPER_INLINE void twiddle(View view, const Origin<Index>& origin, Complex<Real> (&x)[radix]) {
  const Complex<Real>* table = view.arguments.twiddles + view.stage.twiddle_offset + origin.twiddle;
  multiply_by_powers<false>(x, {}, [&](int j) { return table[j * view.stage.twiddle_count]; });
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void transform(View view, const TileOrigin<Index>& tile, const Origin<Index>& origin,
                              Complex<Real> (&x)[form.radix]) {
  if (view.stage.twiddles_before) twiddle(view, origin, x);
  butterfly(x);
  if constexpr (form.has(Form::may_convolve)) {
    // The inverse DFT is the forward one between conjugations; the store makes the second.
    if (view.stage.convolves) {
      const Complex<Real>* spectrum = view.arguments.spectrum + tile.spectrum + origin.spectrum;
      const Index stride = view.stage.own.weight * spectrum_stride_of(view, 0);
      SKIPPER_UNROLL
      for (int r = 0; r < form.radix; ++r) x[r] = conj(x[r] * spectrum[r * stride]);
      butterfly(x);
    }
  }
  if (view.stage.twiddles_after) twiddle(view, origin, x);
}

template <class View, class Index, class Real>
SKIPPER_INLINE void process_pair(View view, const TileOrigin<Index>& tile, const Origin<Index>& origin,
                                 Complex<Real> root, Complex<Real> (&x)[2]) {
  const int to_mirror = view.program.length - 2 * origin.index;
  if (view.stage.real_step == Stage::postprocess) real_step(x[0], x[1], root, Real(0.5));
  if (view.stage.convolves) {
    const Complex<Real>* spectrum = view.arguments.spectrum + tile.spectrum + origin.spectrum;
    x[0] = conj(x[0] * spectrum[0]);
    x[1] = conj(x[1] * spectrum[to_mirror * spectrum_stride_of(view, 0)]);
  }
  if (view.stage.real_step == Stage::preprocess || view.stage.convolves) {
    if (to_mirror == 0) x[1] = x[0];
    if (origin.index == 0) x[0].im = x[1].im = 0;
    real_step(x[0], x[1], root, Real(1));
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
SKIPPER_INLINE void read_shared(View view, const Origin<Index>& origin, Complex<Real> (&x)[form.radix]) {
  const Complex<Real>* first = static_cast<const Complex<Real>*>(shared_memory()) + origin.read;
  const int stride = form.has(Form::real_step)
                         ? mirror_distance(view, origin.index, view.stage.real_step == Stage::postprocess)
                         : view.stage.own.read_stride;
  SKIPPER_UNROLL
  for (int r = 0; r < form.radix; ++r) x[r] = first[r < radix_of<form>(view) ? r * stride : 0];
}

template <Form form, class View, class Index, class Real>
SKIPPER_INLINE void write_shared(View view, const Origin<Index>& origin, const Complex<Real> (&x)[form.radix]) {
  Complex<Real>* first = static_cast<Complex<Real>*>(shared_memory()) +
                         (View::is_specialised || form.has(Form::loads) ? origin.write : origin.read);
  const int stride =
      form.has(Form::real_step)
          ? mirror_distance(view, origin.index, view.stage.real_step == Stage::preprocess || view.stage.convolves)
          : view.stage.own.write_stride;
  SKIPPER_UNROLL
  for (int r = 0; r < form.radix; ++r) {
    if (r == radix_of<form>(view)) break;
    if constexpr (form.has(Form::exchanges)) {
      const int share = form.radix / view.program.cluster_blocks;
      store_in_block(r / share, first + r % share * stride, x[r]);
    } else if (!form.has(Form::real_step) || r == 0 || stride != 0) {
      first[r * stride] = x[r];
    }
  }
}

SKIPPER_INLINE void cluster_barrier() {
  cluster_arrive();
  cluster_wait();
}

/// A butterfly writes where it read, so one barrier a stage is enough. A stage that exchanges is the exception: it has
/// a single batch, which the whole cluster must have read before any of it is written.
template <Form form, class View, class Index>
SKIPPER_INLINE void run_stage(View view, const TileOrigin<Index>& tile) {
  constexpr bool exchanges = form.has(Form::exchanges);
  const unsigned thread = fresh_thread_index(view.program.threads);
  SKIPPER_NO_UNROLL
  for (int first = 0; first < view.stage.butterflies; first += form.batch * view.program.threads) {
    Origin<Index> origins[form.batch];
    Complex<typename View::Real> x[form.batch][form.radix];
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b)
      origins[b] = locate<form>(view, tile, first + b * view.program.threads + thread);
    if (!exchanges && !origins[0].exists && form.batch == 1) continue;
    // A long axis has too many roots for the first-level cache, so the batch waits for its own together.
    [[maybe_unused]] Complex<typename View::Real> roots[form.batch];
    if constexpr (form.has(Form::real_step)) {
      SKIPPER_UNROLL
      for (int b = 0; b < form.batch; ++b)
        roots[b] = view.arguments.twiddles[view.stage.twiddle_offset + (origins[b].exists ? origins[b].index : 0)];
    }
    if constexpr (form.has(Form::loads)) {
      fetch(view, tile, origins, x);
    } else if constexpr (exchanges) {
      SKIPPER_UNROLL
      for (int b = 0; b < form.batch; ++b)
        read_shared<form>(view, origins[b].exists ? origins[b] : Origin<Index>{}, x[b]);
    }
    if constexpr (exchanges) cluster_barrier();
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b) {
      if (!origins[b].exists) continue;
      if constexpr (form.has(Form::loads)) {
        apply_load_steps(view, origins[b], x[b]);
      } else if constexpr (!exchanges) {
        read_shared<form>(view, origins[b], x[b]);
      }
      if constexpr (form.has(Form::real_step)) {
        process_pair(view, tile, origins[b], roots[b], x[b]);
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
  if constexpr (!form.has(Form::stores)) exchanges ? cluster_barrier() : block_barrier();
}

}  // namespace skipper::kernel
