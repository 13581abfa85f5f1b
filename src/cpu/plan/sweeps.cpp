#include "cpu/plan/sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu/loops.hpp"
#include "cpu/plan/cost.hpp"
#include "cpu/processor.hpp"
#include "model/validate.hpp"
#include "plan/buffers.hpp"
#include "plan/search.hpp"

namespace skipper::cpu {
namespace {

/// `outer` is the loop over chunks. A `warm` pass finds its input in the core's own cache.
SweepPlan choose_sweep(Pass pass, const Dimension& outer, bool warm, Precision precision, const Machine& machine) {
  const Bytes bytes = computed_bytes(pass, precision) * outer.length;
  Option best = cheapest_option(pass, bytes, warm, precision, machine);
  // Short rows are fetched as far as the nearest cache, and all else as far as the next.
  const bool short_rows =
      best.method == Method::rows && pass.axes[0].length * 2 * scalar_bytes(precision) <= row_item_bytes;
  best.tiling.prefetches = bytes > (short_rows ? 2 * nearest_cache_bytes : machine.block_bytes / 2);
  // Stockham's stages are even enough for the processor's own fetching, as long as both sides lie in its last cache.
  if (best.tiling.form != Form::tile) best.tiling.prefetches = bytes >= machine.cache_bytes / 4;
  // The C library's copy draws the line at a quarter of the cache. Rows pay for it with one more copy.
  best.tiling.streams = outer.length == 1 && bytes >= machine.cache_bytes / 4 * (best.method == Method::rows ? 3 : 1);
  const auto first = pass.loops.begin() + best.loop;
  std::rotate(pass.loops.begin(), first, first + 1);
  pass.loops.push_back(outer);
  return {.pass = std::move(pass), .method = best.method, .tiling = best.tiling, .chunking = {}, .prefetch_stride = 0};
}

}  // namespace

Schedule plan(const Problem& given, const Machine& machine, const Extras& extras) {
  const Problem problem = normalised(given);
  const auto cost = [&](const Pass& pass, PerEnd<bool> /*in_cache*/) {
    return pass.direct_sum ? std::numeric_limits<double>::infinity()
                           : pass_cost(pass, computed(problem.precision), machine);
  };
  const auto schedule_with = [&](int prime) {
    const Target target{.largest_prime = prime, .most_axes = 1, .cost = cost};
    return assign_buffers(problem, search(problem, extras, target, Handover::in_memory), extras);
  };
  const auto total = [&](const Schedule& schedule) {
    double sum = 0;
    for (const Pass& pass : schedule.passes) sum += cost(pass, {});
    return sum;
  };
  Schedule schedule = schedule_with(largest_prime);
  // The stage of a large prime needs neighbours to fill its lanes. Without them a convolution may be quicker.
  const auto has_prime_stage = [](const Pass& pass) {
    return is_smooth(pass.axes[0].length, largest_prime) && !is_smooth(pass.axes[0].length, largest_radix);
  };
  if (std::ranges::none_of(schedule.passes, has_prime_stage)) return schedule;
  Schedule other = schedule_with(largest_radix);
  return total(other) < total(schedule) ? other : schedule;
}

std::vector<SweepPlan> lower(const Schedule& schedule, const Machine& machine) {
  std::vector<SweepPlan> sweeps;
  while (sweeps.size() < schedule.passes.size()) {
    const std::size_t first = sweeps.size();
    const auto rest = std::span(schedule.passes).subspan(first);
    const Chunking chunking = choose_chunking(rest, schedule.precision, machine);
    for (Pass pass : rest.first(chunking.passes)) {
      const Bytes chunk_bytes = computed_bytes(pass, schedule.precision) / chunking.chunks;
      const Dimension outer = take_chunk_loop(pass, chunking.chunks);
      const bool warm = sweeps.size() > first && chunk_bytes <= machine.block_bytes / 2;
      const Bytes stride = step_along(outer, pass, load_end).offset;
      SweepPlan& sweep = sweeps.emplace_back(choose_sweep(std::move(pass), outer, warm, schedule.precision, machine));
      sweep.chunking = chunking;
      if (4 * chunk_bytes <= machine.block_bytes && stride > 0 && stride < 2 * chunk_bytes)
        sweep.prefetch_stride = stride;
    }
  }
  return sweeps;
}

std::string to_string(const SweepPlan& sweep) {
  const auto& [kernels, lanes, form, by_rader, prefetches, streams] = sweep.tiling;
  const auto length = static_cast<int>(sweep.pass.axes[0].length) - (by_rader ? 1 : 0);
  const auto radices = [&tiling = sweep.tiling](int rest) {
    return fmt::to_string(fmt::join(choose_radices(rest, *tiling.kernels, tiling.form), "x"));
  };
  std::string text;
  if (sweep.method == Method::tiles) {
    text = fmt::format("{}, {} transforms to a tile", radices(length), lanes);
  } else if (lanes != 0) {
    text = fmt::format("{0}x{1}, each row across {0} {2}{3}", lanes, radices(length / lanes),
                       form == Form::pairs ? "pairs" : "lanes", form == Form::tile ? " of a tile" : "");
  } else if (const int first = kernels->short_rows[length].radix; first < length) {
    text = fmt::format("{}x{}, each row in one kernel", first, length / first);
  } else {
    text = fmt::format("{}, {} rows in registers", length, kernels->lanes / 2);
  }
  if (by_rader) text += ", twice for Rader";
  const int64_t chunks = sweep.chunking.chunks;
  return fmt::format("{}, radix {}{}", kernels->name, text, chunks > 1 ? fmt::format(", in {} chunks", chunks) : "");
}

int rows_to_a_tile(const Pass& pass, Precision precision) {
  const Bytes row_bytes = pass.axes[0].length * 2 * scalar_bytes(precision);
  return static_cast<int>(std::clamp<int64_t>(row_item_bytes / row_bytes, 1, pass.loops[0].length));
}

}  // namespace skipper::cpu
