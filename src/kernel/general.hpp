// A kernel that reads its program at run time. To keep it small, only stages of radix 1 reach device memory.
#pragma once

#include "kernel/stage.hpp"

namespace skipper::kernel {

template <class Real_>
struct GeneralView {
  using Real = Real_;
  using Index = long long;
  using Callbacks = NoCallbacks;
  static constexpr bool is_specialised = false;
  static SKIPPER_CONSTEXPR bool may_be_half(End /*end*/) { return sizeof(Real) == 4; }
  const Program& program;
  const Stage& stage;
  const Arguments<Real>& arguments;
};

template <int radix, class View>
SKIPPER_INLINE void run_butterflies(const View& view, const Tile<long long>& tile) {
  if constexpr (is_general_radix(radix)) {
    if (view.stage.radix == radix) return run_stage<Form{radix, 1, Form::may_convolve}>(view, tile);
  }
  if constexpr (radix > 2) run_butterflies<radix - 1>(view, tile);
}

template <class Real>
SKIPPER_INLINE void run_general(const GeneralArguments<Real>& general) {
  const Program& program = *general.program;
  const auto* stages = reinterpret_cast<const Stage*>(general.program + 1);
  const auto view = [&](int number) { return GeneralView<Real>{program, stages[number], general.arguments}; };
  const int last = program.stage_count - 1;
  const Tile<long long> tile = locate_tile(view(0));
  run_stage<Form{1, 4, Form::loads}>(view(0), tile);
  for (int number = 1; number < last; ++number) {
    if (stages[number].untangles || stages[number].tangles) {
      run_stage<Form{2, 1, Form::mixes}>(view(number), tile);
    } else {
      run_butterflies<largest_general_radix>(view(number), tile);
    }
  }
  run_stage<Form{1, 4, Form::stores}>(view(last), tile);
}

}  // namespace skipper::kernel
