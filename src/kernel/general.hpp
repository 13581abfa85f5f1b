// A kernel that reads its program at run time. To keep it small, only stages that copy reach device memory.
#pragma once

#include "kernel/real_stage.hpp"

namespace skipper::kernel {

/// What a copy has code for. Most have no steps, and are much faster for not testing each value for them.
enum class Copy { plain, stepped, mapped };

template <class Real_, Copy copy = Copy::plain>
struct GeneralView {
  using Real = Real_;
  using Index = long long;
  using Callbacks = NoCallbacks;
  static constexpr bool is_specialised = false;
  /// Of the stages that reach device memory.
  static constexpr bool real_step = false;
  static constexpr bool copies = true;
  static SKIPPER_CONSTEXPR bool maps(End /*end*/) { return copy == Copy::mapped; }
  static SKIPPER_CONSTEXPR bool may_have(End /*end*/, Flag Steps::* /*step*/) { return copy != Copy::plain; }
  static SKIPPER_CONSTEXPR bool may_have_bytes(End end, int bytes) {
    return bytes == sizeof(Real) || (copy != Copy::plain && (end == load_end || (bytes == 2 && sizeof(Real) == 4)));
  }
  const Program& program;
  const Stage& stage;
  const Arguments<Real>& arguments;

  template <class Body>
  static SKIPPER_INLINE void repeat(int count, Body body) {
    SKIPPER_NO_UNROLL
    for (int i = 0; i < count; ++i) body(i);
  }
};

template <int radix, class View>
SKIPPER_INLINE void run_butterflies(View view, const TileOrigin<long long>& tile) {
  if constexpr (is_general_radix(radix)) {
    if (view.stage.radix == radix)
      return run_stage<Form{radix, 1, Form::may_convolve | Form::may_reverse_digits}>(view, tile);
  }
  if constexpr (radix > 1) run_butterflies<radix - 1>(view, tile);
}

template <End end, class Real>
SKIPPER_INLINE void run_copy(GeneralView<Real> view, const TileOrigin<long long>& tile) {
  constexpr int parts = Form::copies | Form::may_reverse_digits | (end == load_end ? Form::loads : Form::stores);
  const auto& [program, stage, arguments] = view;
  const Steps& steps = program.steps[end];
  if (steps.maps) {
    run_stage<Form{general_map_radix, 1, parts}>(GeneralView<Real, Copy::mapped>{program, stage, arguments}, tile);
  } else if (steps.limits | steps.hermitian | steps.multiplies | steps.twiddles ||
             stored_bytes(steps) != sizeof(Real)) {
    run_stage<Form{largest_copy_radix, 1, parts}>(GeneralView<Real, Copy::stepped>{program, stage, arguments}, tile);
  } else {
    run_stage<Form{largest_copy_radix, 1, parts}>(view, tile);
  }
}

template <class Real>
SKIPPER_INLINE void run_general(const GeneralArguments<Real>& general) {
  const Program& program = *general.program;
  const auto* stages = reinterpret_cast<const Stage*>(general.program + 1);
  const auto view = [&](int number) { return GeneralView<Real>{program, stages[number], general.arguments}; };
  const int last = program.stage_count - 1;
  const TileOrigin<long long> tile = locate_tile(view(0), block_index());
  run_copy<load_end>(view(0), tile);
  for (int number = 1; number < last; ++number) {
    if (stages[number].real_step) {
      run_real_stage<Form{2, 1, Form::may_convolve | Form::may_reverse_digits}>(view(number), tile);
    } else {
      run_butterflies<largest_general_radix>(view(number), tile);
    }
  }
  run_copy<store_end>(view(last), tile);
}

}  // namespace skipper::kernel
