// A kernel whose program is a constant. The text compiled at plan time is that constant and a call of run().
#pragma once

#include "kernel/stage.hpp"

namespace skipper::kernel {

template <const Program& constant_program, const auto& stages, class Real_, class Index_, class Callbacks_>
struct Specialised {
  using Arguments = kernel::Arguments<Real_, max_axes + constant_program.loop_count>;

  template <int number>
  struct View {
    using Real = Real_;
    using Index = Index_;
    using Callbacks = Callbacks_;
    static constexpr bool is_specialised = true;
    static constexpr const Program& program = constant_program;
    static constexpr const Stage& stage = stages[number];
    static SKIPPER_CONSTEXPR bool may_be_half(End end) { return program.steps[end].half; }
    const Arguments& arguments;
  };

  template <int number>
  static SKIPPER_INLINE void run_from(const Arguments& arguments, const Tile<Index_>& tile) {
    constexpr Stage stage = stages[number];
    constexpr Form form{.radix = stage.radix,
                        .batch = stage.batch,
                        .loads = number == 0,
                        .stores = number + 1 == constant_program.stage_count,
                        .mixes = stage.untangles || stage.tangles,
                        .may_convolve = stage.convolves != 0};
    run_stage<form>(View<number>{arguments}, tile);
    if constexpr (!form.stores) run_from<number + 1>(arguments, tile);
  }

  static SKIPPER_INLINE void run(const Arguments& arguments) {
    run_from<0>(arguments, locate_tile(View<0>{arguments}));
  }
};

}  // namespace skipper::kernel
