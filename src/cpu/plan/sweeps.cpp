// Chooses how a pass meets the lanes. Costs are in operations on the widest vectors, for each point of each transform.
#include "cpu/plan/sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/loops.hpp"
#include "cpu/plan/rows.hpp"
#include "cpu/processor.hpp"
#include "cpu/scalars.hpp"

namespace skipper::cpu {
namespace {

constexpr double transposing_cost = 10;
constexpr double copying_cost = 6;
/// A paired head has a twiddle in memory for each value.
constexpr Bytes longest_paired_row = 128 << 10;

struct Option {
  double cost = std::numeric_limits<double>::infinity();
  Tiling tiling{};
  Method method = Method::tiles;
  /// The loop to put first.
  std::size_t loop = 0;
  /// Scalars that move one by one, which cost the same with any kernels.
  double moved_scalars = 0;
};

/// A tile that leaves the nearest cache slows every stage.
double spilling_cost(Bytes tile_bytes) {
  return std::max(0.0, 6 * std::log2(static_cast<double>(tile_bytes) / (nearest_cache_bytes / 2.0)));
}

double waste(int64_t lanes, const Kernels& kernels) {
  return static_cast<double>(round_up(lanes, kernels.lanes)) / static_cast<double>(lanes);
}

/// All but the moving of a pass, given the cost of a DFT.
double on_chip(const Pass& pass, double dft) { return convolves(pass.operation) ? 2 * dft : dft; }

Option by_tiles(const Pass& pass, std::size_t index, Precision precision, const Kernels& kernels, Bytes cold_bytes) {
  const Dimension& axis = pass.axes[0];
  const Dimension& loop = pass.loops[index];
  const Bytes vector_bytes = kernels.lanes * 2 * scalar_bytes(precision);
  double cost = on_chip(pass, choose_radices(static_cast<int>(axis.length), kernels).cost +
                                  spilling_cost(axis.length * vector_bytes * (convolves(pass.operation) ? 2 : 1)));
  double scalars = 0;
  int visits_by_point = 0;
  bool far_columns = false;
  for (const End end : both_ends) {
    const Access& access = pass.ends[end];
    const int64_t next = is_interleaved(access) ? 2 : 1;
    if (ScalarMover::is_needed(access, precision)) {
      scalars += 6;
      ++visits_by_point;
    } else if (loop.stride[end] == next) {
      far_columns |= std::abs(axis.stride[end]) * scalar_bytes(access.precision) >= page_bytes / 2;
      if (loop.length % kernels.lanes != 0)
        cost += copying_cost * kernels.lanes / static_cast<double>(round_up(loop.length, kernels.lanes));
    } else if (axis.stride[end] == next) {
      // Rows are transposed in squares of half a vector's lanes.
      cost += transposing_cost * waste(2 * axis.length, kernels);
    } else {
      scalars += 4;
    }
  }
  // Short transforms share the work of visiting a tile, and columns that are pages apart that of visiting a page, as
  // long as the tile stays in the core's own cache and there are tiles enough for many threads.
  Bytes tile_bytes = nearest_cache_bytes / 2;
  if (far_columns) {
    tile_bytes = std::max(tile_bytes, std::min<Bytes>({axis.length * 1024, 256 << 10, cold_bytes / 16}));
  }
  const int64_t vectors = tile_bytes / (axis.length * vector_bytes);
  const int64_t lanes = std::min(std::clamp<int64_t>(vectors * kernels.lanes, kernels.lanes, most_lanes),
                                 round_up(loop.length, kernels.lanes));
  scalars += 100.0 * visits_by_point / static_cast<double>(std::min(lanes, loop.length));
  return {cost * waste(loop.length, kernels), {&kernels, static_cast<int>(lanes)}, Method::tiles, index, scalars};
}

/// A row that is not plain also takes a few calls.
double row_moving_cost(const Pass& pass, Precision precision, int widest_lanes) {
  const double work = row_move_work(pass, precision, widest_lanes);
  return work * (1 + 16.0 / static_cast<double>(pass.axes[0].length));
}

Option by_rows(const Pass& pass, int radix, bool paired, Precision precision, const Kernels& kernels) {
  const auto length = static_cast<int>(pass.axes[0].length);
  const Bytes row_bytes = Bytes{length} * 2 * scalar_bytes(precision);
  const int butterflies = length / radix;
  const int per_vector = paired ? 2 : 1;
  const bool has_head = paired ? kernels.paired[radix].head && row_bytes <= longest_paired_row
                               : radix <= largest_radix && kernels.heads[radix][0];
  if (!has_head || length % radix != 0 || butterflies * per_vector < kernels.lanes) return {};
  const double head = choose_radices(radix, kernels, paired).cost + 2 * std::log2(kernels.lanes) + (paired ? 1 : 0);
  const double rest =
      choose_radices(butterflies, kernels, paired).cost + (paired || radix % kernels.lanes == 0 ? 0 : copying_cost);
  const double calls = (20 + 200.0 / rows_to_a_tile(pass, precision)) * kernels.lanes / length;
  const double dft = head * waste(butterflies * per_vector, kernels) + rest * waste(radix * per_vector, kernels) +
                     calls + spilling_cost(paired ? row_bytes * 3 / 2 : row_bytes);
  return {on_chip(pass, dft), {&kernels, radix, paired}, Method::rows};
}

Option by_short_rows(const Pass& pass, std::size_t index, const Kernels& kernels) {
  const auto length = static_cast<int>(pass.axes[0].length);
  if (length > longest_short_row || !kernels.short_rows[length].run) return {};
  if (has_real_step(pass.operation) && length < kernels.lanes) return {};
  const int radix = kernels.short_rows[length].radix;
  const int rest = length / radix;
  const double transpose = 2 * std::log2(kernels.lanes / 2);
  // A vector holds half as many pairs as it has lanes, and the kernel uses no tile.
  const auto stage = [&](int stage_radix) { return choose_radices(stage_radix, kernels).cost - 4; };
  const double cost =
      rest == 1 ? (stage(radix) + 2 * transpose) * waste(2 * pass.loops[index].length, kernels)
                : (stage(radix) + transpose) * waste(2 * rest, kernels) + stage(rest) * waste(2 * radix, kernels);
  return {on_chip(pass, cost), {&kernels, 0}, Method::rows, index};
}

/// `outer` is the loop over chunks. A `warm` pass finds its input in the core's own cache.
SweepPlan choose_sweep(Pass pass, const Dimension& outer, bool warm, Precision precision, const Machine& machine) {
  const Bytes bytes = computed_bytes(pass, precision) * outer.length;
  const int widest_lanes = machine.vector_bytes / scalar_bytes(precision);
  // rocFFT's users may expect a lone butterfly to round alike at every stride, so that goes one way.
  const bool is_one_butterfly = pass.axes[0].length <= 8 && bytes == pass.axes[0].length * 2 * scalar_bytes(precision);
  const bool rows = has_rows(pass, precision) && !is_one_butterfly;
  Option best;
  for (const InstructionSet& set : instruction_sets(machine)) {
    const Kernels& kernels = set.kernels(precision);
    const auto consider = [&](Option option) {
      // Some processors do two narrow operations in the time of a wide one, and some do not.
      option.cost = option.cost * std::pow(widest_lanes / kernels.lanes, 0.6) +
                    (option.method == Method::rows ? row_moving_cost(pass, precision, widest_lanes)
                                                   : option.moved_scalars * widest_lanes);
      if (option.cost < best.cost) best = option;
    };
    for (std::size_t loop = 0; loop < pass.loops.size(); ++loop)
      consider(by_tiles(pass, loop, precision, kernels, warm ? 0 : bytes));
    if (!rows) continue;
    for (std::size_t loop = 0; loop < pass.loops.size(); ++loop) consider(by_short_rows(pass, loop, kernels));
    for (int radix = largest_paired_radix; radix > 1; --radix) {
      for (const bool paired : {false, true}) consider(by_rows(pass, radix, paired, precision, kernels));
    }
  }
  // Short rows are fetched as far as the nearest cache, and all else as far as the next.
  const bool short_rows =
      best.method == Method::rows && pass.axes[0].length * 2 * scalar_bytes(precision) <= row_item_bytes;
  best.tiling.prefetches = bytes > (short_rows ? 2 * nearest_cache_bytes : machine.block_bytes / 2);
  // The C library's copy draws the line at the same share of the cache.
  best.tiling.streams = outer.length == 1 && bytes >= machine.cache_bytes / 4;
  const auto first = pass.loops.begin() + best.loop;
  std::rotate(pass.loops.begin(), first, first + 1);
  pass.loops.push_back(outer);
  return {.pass = std::move(pass), .method = best.method, .tiling = best.tiling, .chunking = {}, .prefetch_stride = 0};
}

}  // namespace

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
  const auto& [kernels, lanes, paired, prefetches, streams] = sweep.tiling;
  const auto length = static_cast<int>(sweep.pass.axes[0].length);
  const auto radices = [&tiling = sweep.tiling](int rest) {
    return fmt::to_string(fmt::join(choose_radices(rest, *tiling.kernels, tiling.paired).list, "x"));
  };
  std::string text;
  if (sweep.method == Method::tiles) {
    text = fmt::format("{}, {} transforms to a tile", radices(length), lanes);
  } else if (lanes != 0) {
    text = fmt::format("{0}x{1}, each row across {0} {2}", lanes, radices(length / lanes), paired ? "pairs" : "lanes");
  } else if (const int first = kernels->short_rows[length].radix; first < length) {
    text = fmt::format("{}x{}, each row in one kernel", first, length / first);
  } else {
    text = fmt::format("{}, {} rows in registers", length, kernels->lanes / 2);
  }
  const int64_t chunks = sweep.chunking.chunks;
  return fmt::format("{}, radix {}{}", kernels->name, text, chunks > 1 ? fmt::format(", in {} chunks", chunks) : "");
}

int rows_to_a_tile(const Pass& pass, Precision precision) {
  const Bytes row_bytes = pass.axes[0].length * 2 * scalar_bytes(precision);
  return static_cast<int>(std::clamp<int64_t>(row_item_bytes / row_bytes, 1, pass.loops[0].length));
}

}  // namespace skipper::cpu
