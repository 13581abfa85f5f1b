// The numbers here were measured on an H100, per multiprocessor and clock cycle.
#include <cmath>
#include <limits>
#include <utility>

#include "model/factors.hpp"
#include "plan/cost.hpp"

namespace skipper {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double memory_bytes_per_cycle = 12.5;
constexpr double cache_bytes_per_cycle = 36;
constexpr double f32_instructions_per_cycle = 100;
constexpr double launch_cycles = 5000;
constexpr int sector_bytes = 32;
constexpr int max_tiled_loops = 3;

/// Bytes moved for each byte that is wanted, when a tile touches runs of that many bytes.
double run_penalty(double run_bytes) { return run_bytes < sector_bytes ? 64 / run_bytes : 1 + 12 / run_bytes; }

/// Bytes that one side of a tile costs.
double side_bytes(const Pass& pass, const Access& access, int64_t Dimension::* stride) {
  std::vector<Extent> extents;
  for (const Dimension& axis : pass.axes) extents.push_back({axis.length, std::abs(axis.*stride)});
  for (const Dimension& loop : pass.loops) extents.push_back({loop.tile, std::abs(loop.*stride)});
  if (access.format != Format::real && access.imaginary_offset)
    extents.push_back({2, std::abs(*access.imaginary_offset)});
  std::ranges::sort(extents, {}, &Extent::stride);

  double scalars = access.imaginary_offset ? 1 : 2;
  int64_t run = 1;
  for (const Extent& extent : extents) {
    scalars *= static_cast<double>(extent.length);
    // A half spectrum's rows are one value longer than their axis, which still leaves them adjacent.
    if (extent.stride <= run + 2) run += extent.stride * (extent.length - 1);
  }
  if (access.limit || (access.fold && access.fold->period == 1)) scalars /= access.limit || !access.factors ? 2 : 4;
  const int bytes = scalar_bytes(access.precision);
  return scalars * bytes * run_penalty(static_cast<double>(run * bytes));
}

double instructions_per_value(const Pass& pass) {
  double instructions = 0;
  for (const Dimension& axis : pass.axes) {
    const double stages = std::ceil(std::log2(static_cast<double>(axis.length)) / 4.5);
    instructions += butterfly_work(axis.length) + 10 * stages;
  }
  if (pass.operation == Operation::convolve) instructions *= 2;
  if (pass.operation != Operation::transform) instructions += 20;
  for (const Access* access : {&pass.load, &pass.store}) {
    instructions += (access->twiddle_period != 0 ? 16 : 0) + (access->factors ? 6 : 0) + (access->fold ? 6 : 0);
  }
  return instructions;
}

}  // namespace

double gpu_cost(const Pass& pass, Precision computed, const Machine& machine) {
  double values = pass.operation == Operation::untangle || pass.operation == Operation::tangle
                      ? 1 + 1 / static_cast<double>(pass.axes[0].length)
                      : 1;
  double tiles = 1;
  double filled = 1;
  for (const Dimension& axis : pass.axes) values *= static_cast<double>(axis.length);
  for (const Dimension& loop : pass.loops) {
    values *= loop.tile;
    tiles *= static_cast<double>(divide_up(loop.length, loop.tile));
    filled *= static_cast<double>(loop.length) / static_cast<double>(round_up(loop.length, loop.tile));
  }
  const int value_bytes = 2 * scalar_bytes(computed);
  const double block_bytes = 1.125 * values * value_bytes;  // An eighth is for padding.
  if (block_bytes > static_cast<double>(machine.block_bytes)) return infinity;

  const double bytes = filled * (side_bytes(pass, pass.load, &Dimension::load_stride) +
                                 side_bytes(pass, pass.store, &Dimension::store_stride));
  const bool cached = bytes * tiles < static_cast<double>(machine.cache_bytes) / 2;
  const double memory = bytes / (cached ? cache_bytes_per_cycle : memory_bytes_per_cycle);
  const double arithmetic = values * instructions_per_value(pass) * value_bytes / 8 / f32_instructions_per_cycle;

  // Blocks that share a unit hide each other's phases; each block also takes a while to start.
  const double rounds = std::ceil(tiles / machine.units);
  const double resident = std::min(rounds, std::floor(static_cast<double>(machine.unit_bytes) / block_bytes));
  const double exposed = resident < 2 ? 0.4 : 0.05 + 0.2 / resident;
  constexpr double start_cycles = 30;
  const double tile_cycles = std::max(memory, arithmetic) + exposed * std::min(memory, arithmetic) + start_cycles;
  return launch_cycles + rounds * tile_cycles;
}

void choose_tiles(Pass& pass, Precision computed, const Machine& machine, bool any_batch) {
  constexpr int64_t large_batch = 1 << 24;
  const int64_t batch = pass.loops.back().length;
  if (any_batch) pass.loops.back().length = large_batch;

  // Double whichever tile gains the most, while that is worth the on-chip memory.
  double cost = gpu_cost(pass, computed, machine);
  for (int tiled = 0; cost < infinity;) {
    Dimension* best = nullptr;
    int best_tile = 0;
    cost *= 0.99;
    for (Dimension& loop : pass.loops) {
      if (loop.tile == loop.length || (loop.tile == 1 && tiled == max_tiled_loops)) continue;
      const int tile = std::exchange(loop.tile, static_cast<int>(std::min<int64_t>(2 * loop.tile, loop.length)));
      if (const double trial = gpu_cost(pass, computed, machine); trial < cost) {
        cost = trial;
        best = &loop;
        best_tile = loop.tile;
      }
      loop.tile = tile;
    }
    if (best == nullptr) break;
    tiled += best->tile == 1 ? 1 : 0;
    best->tile = best_tile;
  }
  pass.loops.back().length = batch;
}

}  // namespace skipper
