// A kernel that reads its program at run time. One is built into the library for each of general_kinds.
#pragma once

#include "kernel/general/direct_sum.hpp"
#include "kernel/general/ends.hpp"
#include "kernel/general/prime.hpp"
#include "kernel/general/stages.hpp"
#include "kernel/relay.hpp"

namespace skipper::kernel {

template <GeneralKind kind, class Real>
SKIPPER_INLINE void run_task(const Context<Real>& context) {
  switch (context.stage.task) {
    case GeneralStage::butterflies_of_radix: return run_butterflies<kind.largest_radix>(context);
    case GeneralStage::load: return run_end<load_end, kind.has_rare_ends>(context);
    case GeneralStage::store: return run_end<store_end, kind.has_rare_ends>(context);
    case GeneralStage::real_in_tile: return run_real_step(context);
    case GeneralStage::prime: return run_primes(context);
    case GeneralStage::twiddle: return multiply_by_twiddles(context);
    case GeneralStage::spectrum: return multiply_by_spectrum(context);
    case GeneralStage::rader: return multiply_for_rader(context);
    case GeneralStage::exchange: return exchange_tile<kind.exchanged_values>(context);
    case GeneralStage::deferred_spectrum: return multiply_by_deferred(context);
    case GeneralStage::inner_sums: return run_inner_sums(context);
    case GeneralStage::outer_sums: return run_outer_sums(context);
  }
}

SKIPPER_INLINE void enter_tile(GeneralBlock& block, const GeneralArguments& arguments, const Assignment& mine) {
  const GeneralTiling& tiling = arguments.passes[mine.pass];
  TileOrigin<long long> tile{.rank = static_cast<int>(mine.tile % tiling.cluster_blocks)};
  unsigned rest = mine.tile / tiling.cluster_blocks;
  const Range* loops = in_device_memory<Range>(tiling.program + tiling.program_words);
  unsigned last_tiled = tiling.spare_bits;
  SKIPPER_NO_UNROLL
  for (int l = 0; l < tiling.loop_count; ++l) {
    const int filled = enter_loop(tile, rest, loops[l], false, {true, true});
    if (filled > 1) last_tiled |= (filled - 1) << tiling.tiled_shifts[l];
  }
  if (arguments.pass_count > 1) enter_rings(tile, arguments.schedule, mine.pass, mine.chunk);
  SKIPPER_UNROLL
  for (int end = load_end; end <= store_end; ++end) {
    GeneralArray array = tiling.arrays[end];
    array.real += tile.offset[end] * array.scalar_bytes;
    block.arrays[end] = array;
    block.position[end] = tile.position[end];
  }
  block.twiddle_index = tile.twiddle_index;
  block.spectrum = static_cast<const char*>(tiling.spectrum) + tile.spectrum * tiling.spectrum_entry_bytes;
  block.last_tiled = last_tiled;
  block.rank = tile.rank;
}

template <GeneralKind kind>
SKIPPER_INLINE void run_general(const GeneralArguments& arguments) {
  using Real = Choice<kind.real_bytes == sizeof(float), float, double>;
  auto& block =
      *reinterpret_cast<GeneralBlock*>(static_cast<char*>(shared_memory()) + arguments.schedule.assignment_offset);
  Assignment mine{0, 0, block_index()};
  if (arguments.pass_count > 1) {
    if (thread_index() == 0) block.assignment = take_assignment(arguments.schedule, arguments.pass_count);
    block_barrier();
    mine = block.assignment;
    if (mine.pass == arguments.pass_count) return;
  }
  // The data would keep pushing the program out of the L1 cache.
  const GeneralTiling& tiling = arguments.passes[mine.pass];
  auto* const program = reinterpret_cast<ProgramWord*>(&block + 1);
  SKIPPER_NO_UNROLL
  for (int word = thread_index(); word < tiling.program_words; word += thread_count())
    program[word] = in_device_memory<ProgramWord>(tiling.program)[word];
  if (thread_index() + 1 == thread_count()) enter_tile(block, arguments, mine);
  block_barrier();
  wait_for_grid_dependency();

  const auto& pass = *reinterpret_cast<const GeneralPass*>(program);
  for (const char* next = reinterpret_cast<const char*>(&pass + 1);;) {
    const auto& stage = *reinterpret_cast<const GeneralStage*>(next);
    run_task<kind>(Context<Real>{block, pass, stage});
    if (stage.next == GeneralStage::end) break;
    next += stage.bytes;
    if (stage.next == GeneralStage::barrier) block_barrier();
  }
  if (arguments.pass_count > 1) report_tile(arguments.schedule, arguments.pass_count, block.assignment);
}

}  // namespace skipper::kernel
