// Compiled once for each instruction set and precision: SKIPPER_ISA names the pair, and SKIPPER_REAL is the type.
#include "cpu/simd/move.hpp"
#include "cpu/simd/pointwise.hpp"
#include "cpu/simd/stage.hpp"

namespace skipper::cpu::SKIPPER_ISA {
namespace {

template <int radix = largest_radix>
constexpr Kernels with_stages(Kernels kernels) {
  kernels.stages[radix][true][true] = run_stage<radix, true, true>;
  if constexpr (radix >= 4 && 2 * radix > vector_reals) {
    kernels.heads[radix][false] = run_head<radix, false>;
    kernels.heads[radix][true] = run_head<radix, true>;
  }
  if constexpr (radix >= vector_pairs) kernels.short_rows[radix] = run_short_rows<radix>;
  if constexpr (radix > 1) {
    kernels.stages[radix][true][false] = run_stage<radix, true, false>;
    kernels.stages[radix][false][false] = run_stage<radix, false, false>;
    kernels.stages[radix][false][true] = run_stage<radix, false, true>;
    return with_stages<radix - 1>(kernels);
  }
  return kernels;
}

}  // namespace

extern constexpr Kernels kernels = with_stages({.name = SKIPPER_ISA_NAME,
                                                .lanes = vector_reals,
                                                .registers = vector_registers,
                                                .stages = {},
                                                .heads = {},
                                                .short_rows = {},
                                                .load = load,
                                                .store = store,
                                                .multiply = run_product,
                                                .mix_tile = mix_tile,
                                                .mix_row = mix_row,
                                                .neighbour_in_lane = neighbour_in_lane});

}  // namespace skipper::cpu::SKIPPER_ISA
