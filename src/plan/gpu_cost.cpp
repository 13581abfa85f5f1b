// The numbers here are fitted to timings on an H100, per multiprocessor and clock cycle.
#include <bit>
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
constexpr double f32_instructions_per_cycle = 78;
constexpr double f64_instructions_per_cycle = 44;
constexpr double launch_cycles = 6000;
constexpr int sector_bytes = 32;
constexpr int max_tiled_loops = 3;

/// What a byte that is handed over in the cache costs, against one in memory.
constexpr double in_cache_share = 0.26;

bool is_in_place(const Pass& pass) {
  const auto keeps_stride = [](const Dimension& dimension) { return dimension.load_stride == dimension.store_stride; };
  return pass.load.buffer == pass.store.buffer && std::ranges::all_of(pass.axes, keeps_stride) &&
         std::ranges::all_of(pass.loops, keeps_stride);
}

/// The bytes that a run of adjacent values costs beyond its own. Runs cost more if they are in different pages of the
/// memory chips, or straddle sectors, and most if they store part of a sector that is not in the cache.
double run_overhead(const Pass& pass, const Access& access, int64_t gap_bytes, bool straddles) {
  constexpr int64_t page_bytes = 8192;
  const double aligned = access.in_cache ? 9 : gap_bytes > page_bytes ? 10 : 3;
  if (!straddles) return aligned;
  return aligned + (&access == &pass.load ? 17 : is_in_place(pass) ? 5 : access.in_cache ? 140 : 68);
}

/// One side of a tile.
struct Traffic {
  double bytes;
  /// What each of them costs, against one in a long run of memory.
  double price;
};

Traffic traffic(const Pass& pass, const Access& access, int64_t Dimension::* stride) {
  std::vector<Extent> extents;
  for (const Dimension& axis : pass.axes) extents.push_back({axis.length, std::abs(axis.*stride)});
  for (const Dimension& loop : pass.loops) extents.push_back({loop.tile, std::abs(loop.*stride)});
  if (access.format != Format::real && access.imaginary_offset)
    extents.push_back({2, std::abs(*access.imaginary_offset)});
  std::ranges::sort(extents, {}, &Extent::stride);

  double scalars = access.imaginary_offset ? 1 : 2;
  int64_t run = 1;
  int64_t gap = 0;
  for (const Extent& extent : extents) {
    scalars *= static_cast<double>(extent.length);
    // A half spectrum's rows are one value longer than their axis, which still leaves them adjacent.
    if (extent.stride <= run + 2) {
      run += extent.stride * (extent.length - 1);
    } else if (gap == 0 && extent.length > 1) {
      gap = extent.stride;
    }
  }
  if (access.limit || (access.hermitian && access.hermitian->period == 1))
    scalars /= access.limit || !access.factors ? 2 : 4;
  const int bytes = scalar_bytes(access.precision);
  const auto is_ragged = [&](const Dimension& dimension) {
    return dimension.length > 1 && std::abs(dimension.*stride) > run && dimension.*stride * bytes % sector_bytes != 0;
  };
  const bool straddles =
      gap > 0 && ((access.hermitian && access.hermitian->period > 1) || std::ranges::any_of(pass.axes, is_ragged) ||
                  std::ranges::any_of(pass.loops, is_ragged));
  const auto run_bytes = static_cast<double>(run * bytes);
  const double penalty =
      std::max(1 + run_overhead(pass, access, gap * bytes, straddles) / run_bytes, 1.35 * sector_bytes / run_bytes);
  return {scalars * bytes, penalty * (access.in_cache ? in_cache_share : 1)};
}

double arithmetic_cycles(const Pass& pass, Precision computed, const Machine& machine) {
  double instructions = 0;
  int64_t widest = 1;
  for (const Dimension& axis : pass.axes) {
    const double stages = std::ceil(std::log2(static_cast<double>(axis.length)) / 4.5);
    instructions += butterfly_work(axis.length) + 5 * stages;
    if (!is_smooth(axis.length, 13)) widest = std::max(widest, prime_factors(axis.length).back());
  }
  if (convolves(pass.operation)) instructions *= 2;
  if (has_real_step(pass.operation)) instructions += 36;
  if (pass.cluster_blocks > 1) instructions += 25;
  for (const Access* access : {&pass.load, &pass.store}) {
    instructions += (access->twiddle_period != 0 ? 25 : 0) + (access->factors ? 9 : 0) + (access->hermitian ? 9 : 0) +
                    (access->map ? 10 : 0) + (access->precision != computed ? 6 : 0);
  }
  // Uneven and wide butterflies need a large tile to keep the lanes busy.
  const int64_t values = tile_values(pass);
  const int64_t least_per_lane =
      std::has_single_bit(static_cast<std::uint64_t>(values)) ? 0 : std::max<int64_t>(40, 4 * widest);
  const int64_t slots = std::max(values / pass.cluster_blocks, least_per_lane * machine.warp_threads);
  return static_cast<double>(slots) * instructions /
         (computed == Precision::f64 ? f64_instructions_per_cycle : f32_instructions_per_cycle);
}

double block_share(const Pass& pass, Precision computed) {
  return static_cast<double>(tile_bytes(pass, computed)) / pass.cluster_blocks;
}

/// The shared memory of each block, with a sixteenth for padding. If a real pass's last frequency rests there, it takes
/// one more step of a digit, which may have only two.
double block_bytes(const Pass& pass, Precision computed, const Machine& machine) {
  const bool holds_last_frequency = has_real_step(pass.operation) && (pass.axes.size() > 1 || machine.copies_tiles);
  const double room = !holds_last_frequency ? 1.0625 : pass.axes[0].length == 1 ? 2 : 1.5;
  return room * block_share(pass, computed);
}

/// A cluster's barriers and remote stores cost more the more it holds, and the less evenly its threads share the work.
double cluster_penalty(const Pass& pass, Precision computed) {
  if (pass.cluster_blocks == 1) return 1;
  const bool is_even = std::has_single_bit(static_cast<std::uint64_t>(tile_values(pass)));
  return 1.07 + (is_even ? 0.7 : 1.4) * static_cast<double>(tile_bytes(pass, computed)) / (1 << 20) +
         (has_real_step(pass.operation) ? 0.25 : 0);
}

/// Doubles whichever tile gains the most, while that is worth the on-chip memory. Returns the cost.
double grow_tiles(Pass& pass, Precision computed, const Machine& machine) {
  for (Dimension& loop : pass.loops) loop.tile = 1;
  double cost = gpu_cost(pass, computed, machine);
  for (int tiled = 0; cost < infinity;) {
    Dimension* best = nullptr;
    int best_tile = 0;
    double best_cost = 0.99 * cost;
    for (Dimension& loop : pass.loops) {
      if (loop.tile == loop.length || (loop.tile == 1 && tiled == max_tiled_loops)) continue;
      const int tile = std::exchange(loop.tile, static_cast<int>(std::min<int64_t>(2 * loop.tile, loop.length)));
      if (const double trial = gpu_cost(pass, computed, machine); trial < best_cost) {
        best_cost = trial;
        best = &loop;
        best_tile = loop.tile;
      }
      loop.tile = tile;
    }
    if (best == nullptr) break;
    tiled += best->tile == 1 ? 1 : 0;
    best->tile = best_tile;
    cost = best_cost;
  }
  return cost;
}

/// Values change blocks between two digits of the last axis that the blocks divide; a mix needs its axis whole.
bool can_be_clustered(const Pass& pass, int blocks) {
  return pass.axes.back().length % (blocks * blocks) == 0 && !(has_real_step(pass.operation) && pass.axes.size() == 1);
}

}  // namespace

bool fits_on_chip(const Pass& pass, Precision computed, const Machine& machine) {
  // A stage that scatters holds its block's values in registers, and needs as many again to work.
  const double most = pass.cluster_blocks > 1 ? 4.0 * machine.sm_registers * 0.55 : infinity;
  return block_bytes(pass, computed, machine) <= std::min(most, static_cast<double>(machine.block_bytes));
}

double gpu_cost(const Pass& pass, Precision computed, const Machine& machine) {
  if (!fits_on_chip(pass, computed, machine)) return infinity;
  const double blocks = static_cast<double>(tiles_of(pass)) * pass.cluster_blocks;
  double filled = 1;
  for (const Dimension& loop : pass.loops) {
    filled *= static_cast<double>(loop.length) / static_cast<double>(round_up(loop.length, loop.tile));
  }
  const Traffic load = traffic(pass, pass.load, &Dimension::load_stride);
  const Traffic store = traffic(pass, pass.store, &Dimension::store_stride);
  const double share = filled / pass.cluster_blocks;
  const bool in_relay = pass.load.in_cache || pass.store.in_cache;
  const auto is_cached = [&](double moved) {
    return !in_relay && moved * share * blocks < static_cast<double>(machine.cache_bytes) / 2;
  };
  const double bytes = load.bytes * load.price + store.bytes * store.price;
  const double memory = bytes * share / (is_cached(bytes) ? cache_bytes_per_cycle : memory_bytes_per_cycle);
  const double arithmetic = arithmetic_cycles(pass, computed, machine);

  // Blocks that share a unit hide each other's phases. About half of its registers can hold values.
  const double rounds = std::ceil(blocks / machine.sm_count);
  const double held_bytes = block_share(pass, computed);
  const double sm_bytes = std::min(static_cast<double>(machine.sm_bytes), 0.56 * 4 * machine.sm_registers);
  const double resident = std::min(rounds, std::floor(sm_bytes / held_bytes / (convolves(pass.operation) ? 1.4 : 1)));
  const double exposed = resident < 2 && !in_relay ? 0.25 : (in_relay ? 0.6 : 0.4) / std::clamp(resident, 1.0, 8.0);
  const auto [shorter, longer] = std::minmax(memory, arithmetic);
  // This goes by the data alone, or tiles would seem to start more slowly once they are large enough to coalesce.
  const bool is_small = is_cached(load.bytes + store.bytes);
  const double start_cycles = (in_relay ? 200 : is_small ? 600 : 60) + (pass.cluster_blocks > 1 ? 75 : 0);
  // Shared memory is taken from the first-level cache, which holds the twiddles and the loads in flight.
  const double crowding = resident < 2 && rounds > 1 ? 1.03 * std::max(1.0, held_bytes / (128 << 10)) : 1;
  const double block_cycles = (longer + exposed * shorter * shorter / longer + start_cycles) * crowding;
  return launch_cycles + rounds * block_cycles * cluster_penalty(pass, computed);
}

void choose_tiles(Pass& pass, Precision computed, const Machine& machine) {
  constexpr int64_t large_batch = 1 << 24;
  const int64_t batch = pass.loops.back().length;
  if (pass.any_batch) pass.loops.back().length = large_batch;

  pass.cluster_blocks = 1;
  double cost = grow_tiles(pass, computed, machine);
  constexpr int64_t few_bytes = 48 << 10;
  const bool is_cramped = cost == infinity || tile_bytes(pass, computed) > few_bytes;
  for (int blocks = 2; is_cramped && blocks <= machine.cluster_blocks && can_be_clustered(pass, blocks); blocks *= 2) {
    Pass clustered = pass;
    clustered.cluster_blocks = blocks;
    if (const double trial = grow_tiles(clustered, computed, machine); trial < cost) {
      cost = trial;
      pass = std::move(clustered);
    }
  }
  pass.loops.back().length = batch;
}

void fill_tile(Pass& pass, int64_t bytes, Precision computed, const Machine& machine) {
  const int64_t values = bytes / value_bytes(computed);
  for (Dimension& loop : pass.loops) {
    const auto tiled = std::ranges::count_if(pass.loops, [](const Dimension& other) { return other.tile > 1; });
    if (loop.tile == 1 && tiled == max_tiled_loops) return;
    while (loop.tile < loop.length) {
      const int tile = std::exchange(loop.tile, static_cast<int>(std::min<int64_t>(2 * loop.tile, loop.length)));
      if (tile_values(pass) <= values + values / 8 && fits_on_chip(pass, computed, machine)) continue;
      loop.tile = tile;
      return;
    }
  }
}

}  // namespace skipper
