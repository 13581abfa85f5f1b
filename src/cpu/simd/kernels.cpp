// Compiled once for each instruction set and precision: SKIPPER_ISA names the pair, and SKIPPER_REAL is the type.
#include "cpu/simd/move.hpp"
#include "cpu/simd/pointwise.hpp"
#include "cpu/simd/prime.hpp"
#include "cpu/simd/short_rows.hpp"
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
  if constexpr (radix > 1) {
    kernels.stages[radix][true][false] = run_stage<radix, true, false>;
    kernels.stages[radix][false][false] = run_stage<radix, false, false>;
    kernels.stages[radix][false][true] = run_stage<radix, false, true>;
    return with_stages<radix - 1>(kernels);
  }
  return kernels;
}

template <int... radix, int... length>
constexpr Kernels all_kernels(std::integer_sequence<int, radix...> /*paired_radices*/,
                              std::integer_sequence<int, length...> /*short_lengths*/) {
  return with_stages({.name = SKIPPER_ISA_NAME,
                      .lanes = vector_reals,
                      .registers = vector_registers,
                      .stages = {},
                      .prime_stage = run_prime_stage,
                      .heads = {},
                      .paired = {paired_kernels<radix>()...},
                      .short_rows = {short_row_kernel<length>()...},
                      .load = load,
                      .store = store,
                      .multiply = run_product,
                      .multiply_rows = multiply_rows,
                      .real_step_tile = real_step_tile,
                      .real_step_rows = real_step_rows,
                      .scale_rows = scale_rows,
                      .stream = stream,
                      .finish_streams = finish_streams,
                      .neighbour_in_lane = neighbour_in_lane});
}

}  // namespace

extern constexpr Kernels kernels = all_kernels(std::make_integer_sequence<int, largest_paired_radix + 1>{},
                                               std::make_integer_sequence<int, longest_short_row + 1>{});

}  // namespace skipper::cpu::SKIPPER_ISA
