// Compiled once for each instruction set and precision: SKIPPER_ISA names the pair, and SKIPPER_REAL is the type.
#include "cpu/simd/mapped.hpp"
#include "cpu/simd/move.hpp"
#include "cpu/simd/pointwise.hpp"
#include "cpu/simd/prime.hpp"
#include "cpu/simd/short_rows.hpp"
#include "cpu/simd/small.hpp"
#include "cpu/simd/stage.hpp"
#include "cpu/simd/stockham.hpp"
#include "cpu/simd/transposition.hpp"

namespace skipper::cpu::SKIPPER_ISA {
namespace {

template <int radix = largest_radix>
constexpr Kernels with_stages(Kernels kernels) {
  kernels.stages[radix][true][true] = run_stage<radix, true, true>;
  kernels.lone[radix] = lone_kernels<radix>();
  if constexpr (radix <= most_matrix_vectors) {
    kernels.multiply_matrices[radix][false] = multiply_matrices<radix>;
    kernels.multiply_matrices[radix][true] = multiply_row<radix>;
  }
  if constexpr (radix >= 4 && 2 * radix > vector_reals) kernels.heads[radix] = run_head<radix>;
  if constexpr (radix > 1) {
    kernels.stages[radix][true][false] = run_stage<radix, true, false>;
    kernels.stages[radix][false][false] = run_stage<radix, false, false>;
    kernels.stages[radix][false][true] = run_stage<radix, false, true>;
    return with_stages<radix - 1>(kernels);
  }
  return kernels;
}

template <int... radix, int... length>
constexpr Kernels all_kernels(std::integer_sequence<int, radix...> /*row_radices*/,
                              std::integer_sequence<int, length...> /*short_lengths*/) {
  return with_stages({.name = SKIPPER_ISA_NAME,
                      .lanes = vector_reals,
                      .registers = vector_registers,
                      .stages = {},
                      .prime_stage = run_prime_stage,
                      .heads = {},
                      .in_parts = {row_kernels<InParts, radix>()...},
                      .in_pairs = {row_kernels<InPairs, radix>()...},
                      .short_rows = {short_row_kernel<length>()...},
                      .lone = {},
                      .multiply_matrices = {},
                      .load = load,
                      .store = store,
                      .load_mapped = move_mapped<false>,
                      .store_mapped = move_mapped<true>,
                      .transpose = {transpose_matrix<1>, transpose_matrix<2>},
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

extern constexpr Kernels kernels = all_kernels(std::make_integer_sequence<int, largest_row_radix + 1>{},
                                               std::make_integer_sequence<int, longest_short_row + 1>{});

}  // namespace skipper::cpu::SKIPPER_ISA
