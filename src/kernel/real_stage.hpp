// The stage that does the real step of math/real.hpp. Its butterflies are the pairs of frequencies k and M - k, which
// lie digit-reversed in shared memory.
#pragma once

#include "kernel/stage.hpp"
#include "math/real.hpp"

namespace skipper::kernel {

template <class View, class Index, class Real>
SKIPPER_INLINE void process_pair(View view, const TileOrigin<Index>& tile, const Origin<Index>& origin,
                                 Complex<Real> root, Complex<Real> (&x)[2]) {
  const int to_mirror = view.program.length - 2 * origin.index;
  if (view.stage.real_step == Stage::postprocess) real_step(x[0], x[1], root, Real(0.5));
  if (view.stage.convolves) {
    x[0] = convolved(view, tile, origin, x[0], 0);
    x[1] = convolved(view, tile, origin, x[1], to_mirror);
  }
  if (view.stage.real_step == Stage::preprocess || view.stage.convolves)
    preprocess(x[0], x[1], root, origin.index, view.program.length);
}

/// From frequency k to M - k in shared memory. Where there is no Nyquist bin, entry M is entry 0 again.
template <class View>
SKIPPER_INLINE int mirror_distance(View view, int k, bool has_nyquist) {
  return place_of(view, !has_nyquist && k == 0 ? 0 : view.program.length - k) - place_of(view, k);
}

template <Form form, class View, class Index>
SKIPPER_INLINE void run_real_stage(View view, const TileOrigin<Index>& tile) {
  using Value = Complex<typename View::Real>;
  const unsigned thread = fresh_thread_index(view.program.threads);
  SKIPPER_NO_UNROLL
  for (int first = 0; first < view.stage.butterflies; first += form.batch * view.program.threads) {
    Origin<Index> origins[form.batch];
    Value x[form.batch][2];
    locate_batch<form>(view, tile, first, thread, origins);
    if (form.batch == 1 && !origins[0].exists) continue;
    // A long axis has too many roots for the L1 cache, so the batch waits for its own together.
    Value roots[form.batch];
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b)
      roots[b] = view.arguments.twiddles[view.stage.twiddle_offset + (origins[b].exists ? origins[b].index : 0)];
    if constexpr (form.has(Form::loads)) fetch(view, tile, origins, x);
    SKIPPER_UNROLL
    for (int b = 0; b < form.batch; ++b) {
      const Origin<Index>& origin = origins[b];
      if (!origin.exists) continue;
      if constexpr (form.has(Form::loads)) {
        apply_load_steps(view, origin, x[b]);
      } else {
        const Value* low = static_cast<const Value*>(shared_memory()) + origin.read;
        const int distance = mirror_distance(view, origin.index, view.stage.real_step != Stage::postprocess);
        x[b][0] = low[0];
        x[b][1] = low[distance];
      }
      process_pair(view, tile, origin, roots[b], x[b]);
      if constexpr (form.has(Form::stores)) {
        store(view, tile, origin, x[b]);
      } else {
        Value* low = static_cast<Value*>(shared_memory()) + origin.write;
        const int distance =
            mirror_distance(view, origin.index, view.stage.real_step != Stage::preprocess && !view.stage.convolves);
        low[0] = x[b][0];
        if (distance != 0) low[distance] = x[b][1];
      }
    }
  }
}

}  // namespace skipper::kernel
