#include "gpu/plan/tiles.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace skipper::gpu {
namespace {

/// Returns what the tile was.
int double_tile(TiledPass& pass, std::size_t loop) {
  return std::exchange(pass.tile[loop],
                       static_cast<int>(std::min<int64_t>(2 * pass.tile[loop], pass.loops[loop].length)));
}

bool can_tile(const TiledPass& pass, std::size_t loop) {
  return pass.tile[loop] > 1 || std::ssize(pass.tile) - std::ranges::count(pass.tile, 1) < kernel::max_tiled_loops;
}

/// Doubles the tile along whichever loop gains the most, while that gains a hundredth. A plain batch may be far
/// smaller than it is priced at, so there it must gain two. Returns the cycles.
double grow_tile(TiledPass& pass, const CostModel& model) {
  std::ranges::fill(pass.tile, 1);
  double cycles = model.cycles(pass);
  while (std::isfinite(cycles)) {
    std::optional<std::size_t> best;
    double least = (pass.any_batch ? 0.98 : 0.99) * cycles;
    for (std::size_t loop = 0; loop < pass.loops.size(); ++loop) {
      if (pass.tile[loop] == pass.loops[loop].length || !can_tile(pass, loop)) continue;
      const int before = double_tile(pass, loop);
      if (const double trial = model.cycles(pass); trial < least) least = trial, best = loop;
      pass.tile[loop] = before;
    }
    if (!best) break;
    double_tile(pass, *best);
    cycles = least;
  }
  // Tiles of 32 would leave a second one nearly empty where there are 33 columns. Those of 17 do not.
  for (std::size_t loop = 0; loop < pass.loops.size() && std::isfinite(cycles); ++loop) {
    const int64_t length = pass.loops[loop].length;
    const auto even = static_cast<int>(divide_up(length, divide_up(length, pass.tile[loop])));
    if (even == pass.tile[loop]) continue;
    const int before = std::exchange(pass.tile[loop], even);
    if (const double trial = model.cycles(pass); trial < 0.99 * cycles) {
      cycles = trial;
    } else {
      pass.tile[loop] = before;
    }
  }
  return cycles;
}

}  // namespace

void choose_tile(TiledPass& pass, const CostModel& model) {
  const int64_t batch = pass.loops.back().length;
  if (pass.any_batch) pass.loops.back().length = large_batch;

  pass.cluster_blocks = 1;
  double cycles = grow_tile(pass, model);
  constexpr int64_t most_bytes_for_one_block = 48 << 10;
  const bool is_cramped = !std::isfinite(cycles) || model.tile_bytes(pass) > most_bytes_for_one_block;
  for (int blocks = 2;
       is_cramped && blocks <= model.machine.cluster_blocks && can_span_cluster(pass, blocks, model.precision);
       blocks *= 2) {
    TiledPass clustered = pass;
    clustered.cluster_blocks = blocks;
    if (const double trial = grow_tile(clustered, model); trial < cycles) {
      cycles = trial;
      pass = std::move(clustered);
    }
  }
  // The model sees little to choose between small tiles, but they leave a kernel few ways to keep its lanes busy.
  // A convolution also needs so many registers that those of smaller blocks are rounded down until they spill.
  const bool is_convolution = pass.operation == Operation::convolve && !pass.ends[load_end].factors;
  if (pass.any_batch && pass.axes.size() == 1 && (pass.operation == Operation::c2c || is_convolution))
    fill_tile(pass, (is_convolution ? 32 : 20) << 10, model);
  pass.loops.back().length = batch;
}

void fill_tile(TiledPass& pass, int64_t bytes, const CostModel& model) {
  const int64_t values = bytes / value_bytes(model.precision);
  // A relay may have moved the innermost loop to the end.
  std::vector<std::size_t> order(pass.loops.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t loop) { return least_stride(pass.loops[loop]); });
  for (const std::size_t loop : order) {
    if (!can_tile(pass, loop)) return;
    while (pass.tile[loop] < pass.loops[loop].length) {
      const int before = double_tile(pass, loop);
      if (pass.tile_values() <= values + values / 8 && model.fits_on_chip(pass)) continue;
      pass.tile[loop] = before;
      return;
    }
  }
}

}  // namespace skipper::gpu
