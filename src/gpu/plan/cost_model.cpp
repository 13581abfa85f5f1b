#include "gpu/plan/cost_model.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

namespace skipper::gpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int register_bytes = 4;
constexpr int largest_small_prime = 13;

bool is_power_of_two(const TiledPass& pass) {
  return std::has_single_bit(static_cast<std::uint64_t>(pass.tile_values()));
}

/// The bytes that a run of adjacent values costs beyond its own.
double run_overhead(const Costs& costs, const TiledPass& pass, End end, int64_t gap_bytes, bool straddles) {
  constexpr int64_t page_bytes = 8192;
  constexpr int64_t remote_bytes = 1 << 20;
  const double aligned = pass.in_cache[end]          ? costs.cached_run
                         : gap_bytes >= remote_bytes ? costs.remote_run
                         : gap_bytes > page_bytes    ? costs.far_run
                                                     : costs.near_run;
  if (!straddles) return aligned;
  if (end == load_end) return aligned + costs.straddling_load;
  if (pass.ends[load_end].buffer == pass.ends[store_end].buffer && keeps_strides(pass))
    return aligned + costs.straddling_store_in_place;
  return aligned + (pass.in_cache[end] ? costs.straddling_store_in_relay : costs.straddling_store);
}

/// One end of a tile.
struct Traffic {
  double bytes;
  /// What each of them costs, against one in a long run of memory.
  double price;
};

Traffic traffic(const CostModel& model, const TiledPass& pass, End end) {
  const Access& access = pass.ends[end];
  std::vector<Extent> extents;
  extents.reserve(pass.axes.size() + pass.loops.size() + 1);
  for (const Dimension& axis : pass.axes) extents.push_back({axis.length, std::abs(axis.stride[end])});
  for (std::size_t l = 0; l < pass.loops.size(); ++l)
    extents.push_back({pass.tile[l], std::abs(pass.loops[l].stride[end])});
  if (access.format != Format::real && access.imaginary_offset)
    extents.push_back({2, std::abs(*access.imaginary_offset)});
  std::ranges::sort(extents, {}, &Extent::stride);

  double scalars = access.imaginary_offset ? 1 : 2;
  int64_t run = 1;
  int64_t gap = 0;
  for (const Extent& extent : extents) {
    scalars *= static_cast<double>(extent.length);
    // The Nyquist bin makes a row one value longer than its axis, which still leaves rows adjacent.
    if (extent.stride <= run + 2) {
      run += extent.stride * (extent.length - 1);
    } else if (gap == 0 && extent.length > 1) {
      gap = extent.stride;
    }
  }
  const bool halved = access.hermitian && access.hermitian->period == 1;
  const int64_t positions = pass.axes[0].length * pass.axes[0].weight[end];
  int64_t existing = halved ? access.hermitian->length / 2 + 1 : access.limit.value_or(positions);
  if (access.map && access.format == Format::complex) existing = std::min(existing, access.map->parts[0].end);
  if (existing < positions) scalars *= static_cast<double>(existing) / static_cast<double>(positions);
  const int bytes = scalar_bytes(access.precision);
  const int sector_bytes = model.machine.rates.sector_bytes;
  const auto is_ragged = [&](const Dimension& d) {
    return d.length > 1 && std::abs(d.stride[end]) > run && d.stride[end] * bytes % sector_bytes != 0;
  };
  const bool straddles =
      gap > 0 && (run * bytes % sector_bytes != 0 || (access.hermitian && !halved) ||
                  std::ranges::any_of(pass.axes, is_ragged) || std::ranges::any_of(pass.loops, is_ragged));
  constexpr int line_bytes = 128;
  const bool splits_lines = gap > 0 && (gap * bytes % line_bytes != 0 || run * bytes % line_bytes != 0);
  const Costs& costs = model.costs;
  const double overhead =
      run_overhead(costs, pass, end, gap * bytes, straddles) + (splits_lines ? costs.split_line : 0);
  const auto run_bytes = static_cast<double>(run * bytes);
  const double price = std::max(1 + overhead / run_bytes, costs.least_run_sectors * sector_bytes / run_bytes);
  const double handed_over = access.buffer == Buffer::work ? costs.ring_byte : costs.handed_over_byte;
  return {scalars * bytes, price * (pass.in_cache[end] ? handed_over : 1)};
}

/// In natural order, a tile's entries of a deferred spectrum may lie far apart. These are the bytes of their sectors
/// that it does not use.
double wasted_spectrum_bytes(const CostModel& model, const TiledPass& pass) {
  const DeferredSpectrum* spectrum = deferred_spectrum(pass);
  if (spectrum == nullptr) return 0;
  std::vector<Extent> extents{{pass.axes[0].length, std::abs(pass.axes[0].spectrum_stride)}};
  for (std::size_t l = 0; l < pass.loops.size(); ++l)
    extents.push_back({pass.tile[l], std::abs(pass.loops[l].spectrum_stride)});
  std::ranges::sort(extents, {}, &Extent::stride);
  int64_t run = 1;
  double runs = 1;
  for (const auto [length, stride] : extents) {
    if (stride <= run) {
      run += stride * (length - 1);
    } else {
      runs *= static_cast<double>(length);
    }
  }
  const int entry_bytes = scalar_bytes(model.precision) * (spectrum->real ? 1 : 2);
  return runs * (model.machine.rates.sector_bytes - entry_bytes);
}

/// How much of a pass's traffic the cache serves: all up to a share of its size, and then less and less.
double cached_share(const CostModel& model, const TiledPass& pass, double bytes) {
  if (pass.in_relay()) return 0;
  const bool in_place = pass.ends[load_end].buffer == pass.ends[store_end].buffer;
  const double filled = (in_place ? bytes / 2 : bytes) / static_cast<double>(model.machine.cache_bytes);
  return std::clamp(1 - std::log(filled / model.costs.all_cached) / std::log(model.costs.cached_range), 0.0, 1.0);
}

/// Roughly: the primes, the largest first, each join the first radix that has room.
int fewest_stages(const std::vector<int64_t>& primes, Precision computed) {
  std::vector<int64_t> radices;
  for (const int64_t prime : primes | std::views::reverse) {
    const auto fitting =
        std::ranges::find_if(radices, [&](int64_t radix) { return radix * prime <= largest_radix(computed); });
    if (fitting == radices.end()) {
      radices.push_back(prime);
    } else {
      *fitting *= prime;
    }
  }
  return static_cast<int>(radices.size());
}

/// For one block.
double arithmetic_cycles(const CostModel& model, const TiledPass& pass) {
  const Costs& costs = model.costs;
  double instructions = 0;
  int64_t widest = 1;
  const auto add_dft = [&](int64_t length) {
    const std::vector<int64_t> primes = prime_factors(length);
    instructions += butterfly_work(length) + costs.stage * fewest_stages(primes, model.precision);
    if (length > 1 && primes.back() > largest_small_prime) widest = std::max(widest, primes.back());
  };
  const int prime = rader_prime(pass, model.precision);
  if (prime != 0) {
    add_dft(prime - 1);
    instructions = 2 * instructions + costs.rader;
  }
  if (const auto& sum = pass.direct_sum) {
    // A complex product is four instructions, and the outer sums have one for each value, with its root to load.
    const bool is_real = pass.ends[sum->few == load_end ? store_end : load_end].format == Format::real;
    instructions += (is_real ? 2 : 4) * sum->terms + 5 + 2 * costs.stage;
  } else {
    for (const Dimension& axis : pass.axes)
      add_dft(prime != 0 && &axis == &pass.axes[0] ? axis.length / prime : axis.length);
  }
  instructions += costs.further_axis * static_cast<double>(pass.axes.size() - 1);
  if (convolves(pass.operation)) instructions *= 2;
  if (has_real_step(pass.operation)) instructions += costs.real_step;
  if (pass.cluster_blocks > 1) instructions += costs.exchange;
  for (const Access& access : pass.ends) {
    if (pass.direct_sum && &access == &pass.ends[pass.direct_sum->few]) continue;
    instructions += (access.twiddle_period != 0 ? costs.twiddle : 0) + (access.factors ? costs.factors : 0) +
                    (access.hermitian ? costs.hermitian : 0) + (access.map ? costs.map : 0) +
                    (access.precision != model.precision ? costs.conversion : 0);
  }
  if (pass.in_relay()) instructions *= costs.relay_arithmetic;
  // A lane also needs four butterflies of a large prime, for the last of them not to leave many idle.
  const double lane_values =
      is_power_of_two(pass) ? 0 : std::max(costs.least_lane_values, 4 * static_cast<double>(widest));
  const int64_t block_values = pass.tile_values() / pass.cluster_blocks;
  const double slots = std::max(static_cast<double>(block_values), lane_values * model.machine.warp_threads);
  return slots * instructions /
         (model.precision == Precision::f64 ? costs.f64_instructions_per_cycle : costs.f32_instructions_per_cycle);
}

/// A cluster's barriers and remote stores cost more the more it holds, and the less evenly its threads share the work.
double cluster_factor(const CostModel& model, const TiledPass& pass) {
  const Costs& costs = model.costs;
  if (pass.cluster_blocks == 1) return 1;
  const double mebibytes = static_cast<double>(model.tile_bytes(pass)) / (1 << 20);
  return costs.cluster +
         (is_power_of_two(pass) ? costs.power_of_two_cluster_mebibyte : costs.other_cluster_mebibyte) * mebibytes +
         (has_real_step(pass.operation) ? costs.real_cluster : 0);
}

}  // namespace

CostModel::CostModel(const Machine& whole, Precision computed)
    : machine(whole), precision(computed), tile_room(whole.block_bytes - kernel::general_program_bytes) {
  costs.memory_bytes_per_cycle *= machine.rates.memory;
  costs.f32_instructions_per_cycle *= machine.rates.f32;
  costs.f64_instructions_per_cycle *= machine.rates.f64;
}

bool CostModel::fits_on_chip(const TiledPass& pass) const {
  // Padding takes about a sixteenth. The Nyquist bin rests in shared memory unless the real step reaches device memory
  // itself. It then adds a step to a digit: 3 places for a digit of 2, and 2 for an axis of 1.
  const bool holds_nyquist = has_real_step(pass.operation) && pass.axes.size() > 1;
  const double growth = !holds_nyquist ? 17.0 / 16 : pass.axes[0].length == 1 ? 2 : 1.5;
  const int prime = rader_prime(pass, precision);
  const double bytes = growth * static_cast<double>(tile_bytes(pass)) / pass.cluster_blocks *
                       (prime != 0 ? RaderLayout::most_growth : 1);
  // A stage that exchanges holds its block's values in registers, and needs nearly as many again to work.
  constexpr double exchanged_share = 0.55;
  // Other axes have a kernel whose last digit is 3 or more. Rader's prime is always the first digit.
  const bool ends_in_small_digit = pass.axes[0].length <= 2 || pass.axes[0].length == 2 * int64_t{prime};
  const double unpadded = !holds_nyquist ? bytes / growth : ends_in_small_digit ? bytes : bytes / growth * 4 / 3;
  return bytes <= static_cast<double>(machine.block_bytes) && unpadded <= static_cast<double>(tile_room) &&
         (pass.cluster_blocks == 1 || bytes <= register_bytes * machine.sm_registers * exchanged_share);
}

double CostModel::cycles(const TiledPass& pass) const {
  if (!fits_on_chip(pass)) return infinity;
  const double blocks = static_cast<double>(pass.tile_count()) * pass.cluster_blocks;
  double filled = 1;
  for (std::size_t l = 0; l < pass.loops.size(); ++l)
    filled *=
        static_cast<double>(pass.loops[l].length) / static_cast<double>(round_up(pass.loops[l].length, pass.tile[l]));
  const double share = filled / pass.cluster_blocks;
  const Traffic load = traffic(*this, pass, load_end);
  const Traffic store = traffic(*this, pass, store_end);
  const double bytes =
      load.bytes * load.price + store.bytes * store.price + wasted_spectrum_bytes(*this, pass) * costs.ring_byte;
  // The true bytes decide this, not the priced ones. Otherwise a wider tile, by lowering the price, could make the
  // problem count as cached, and so be charged the slower start.
  const double cached = cached_share(*this, pass, (load.bytes + store.bytes) * share * blocks);
  const double memory =
      bytes * share * std::lerp(1 / costs.memory_bytes_per_cycle, 1 / costs.cache_bytes_per_cycle, cached);
  const double arithmetic = arithmetic_cycles(*this, pass);

  // Each SM takes a block in each wave. Those that it holds at once hide each other's phases.
  const double waves = std::ceil(blocks / machine.sm_count);
  const double held_bytes = static_cast<double>(tile_bytes(pass)) / pass.cluster_blocks;
  const double sm_bytes =
      std::min(static_cast<double>(machine.sm_bytes), costs.value_registers * register_bytes * machine.sm_registers);
  const double room = sm_bytes / held_bytes / (convolves(pass.operation) ? costs.convolution_registers : 1);
  const double occupancy = std::clamp(std::min(waves, std::floor(room)), 1.0, 8.0);
  const double exposed = pass.in_relay() ? costs.exposed_in_relay / occupancy
                         : occupancy < 2 ? costs.exposed_alone
                                         : costs.exposed / occupancy;
  const auto [shorter, longer] = std::minmax(memory, arithmetic);
  double start = std::lerp(costs.block_start, costs.cached_block_start, cached);
  if (pass.in_relay()) start = costs.relay_block_start;
  if (pass.cluster_blocks > 1) start += costs.cluster_block_start;
  // Shared memory past 128 KiB is taken from the L1 cache, which holds the twiddles and the loads in flight.
  const double crowding = occupancy < 2 && waves > 1 ? costs.lone_block * std::max(1.0, held_bytes / (128 << 10)) : 1;
  const double block_cycles = (longer + exposed * shorter * shorter / longer + start) * crowding;
  const double turns = std::lerp(blocks / machine.sm_count, waves, costs.idle_in_last_wave);
  return costs.launch_start +
         block_cycles * (turns * cluster_factor(*this, pass) + (pass.in_relay() ? 0 : costs.first_wave));
}

double CostModel::cycles(std::span<const TiledPass> passes, const Relay* relay) const {
  double total = 0;
  for (const TiledPass& pass : passes) total += cycles(pass);
  if (relay == nullptr) return total;
  // The larger the chunks, the more of them has left the cache by the time that it is wanted.
  const double filled =
      static_cast<double>(relay->chunk_bytes * (std::ssize(passes) - 1)) / static_cast<double>(machine.cache_bytes);
  const auto [smallest, largest] = std::ranges::minmax(passes | std::views::transform(&TiledPass::tile_values));
  const double unused = 1 - static_cast<double>(smallest) / static_cast<double>(largest);
  return costs.relay_start + total * (1 + costs.relay_cache_share * filled + costs.relay_unused_share * unused);
}

double CostModel::busy_threads(const TiledPass& pass) const {
  const auto sm_blocks = static_cast<double>(divide_up(pass.tile_count() * pass.cluster_blocks, machine.sm_count));
  return pass.any_batch ? 1 : costs.busy_warps * machine.warp_threads / sm_blocks;
}

/// Short runs waste the sectors and requests that they are moved in, and stores cannot make up for it in L1.
double CostModel::end_instructions(const TiledPass& pass, const Draft& draft, End end) const {
  int64_t run = is_interleaved(pass.ends[end]) ? 2 : 1;
  for (const DraftDigit& digit : draft.stage_at(end).digits) {
    if (draft.stride_of(digit, end) != run) break;
    run *= digit.extent;
  }
  constexpr int64_t longest_run_bytes = 256;
  const int64_t bytes = std::min(run * scalar_bytes(pass.ends[end].precision), longest_run_bytes);
  const double ragged = bytes % machine.rates.sector_bytes == 0 ? 1
                        : end == load_end                       ? costs.ragged_load
                                                                : costs.ragged_store;
  return ragged * costs.run / static_cast<double>(bytes);
}

double CostModel::stage_instructions(const TiledPass& pass, const Draft& draft, const KernelChoice& choice) const {
  if (choice.registers * choice.threads > machine.sm_registers) return infinity;
  double total = 0;
  double values = infinity;
  for (const DraftStage& drafted : draft.stages) {
    const kernel::Stage& stage = drafted.stage;
    const double radix = stage.radix;
    const double twiddles = (stage.twiddles_before + stage.twiddles_after) * costs.stage_twiddle * (radix - 1) / radix;
    const double addresses =
        (costs.butterfly_address + costs.digit_address * static_cast<double>(drafted.digits.size())) / radix;
    const int butterflies = 1 + turns_round(stage) - stage.copies;
    const bool waits = stage.convolves && deferred_spectrum(pass) != nullptr && pass.axes[0].spectrum_stride != 1;
    const double per_value = (waits ? costs.spectrum_wait / radix : 0) + costs.stage_value +
                             butterfly_work(stage.radix) * butterflies + twiddles + addresses;
    // Lanes without work take issue slots; warps without work only hide less latency, of which the loads have most.
    const double idle = &drafted == &draft.stages.front() ? costs.idle_loading_warp : costs.idle_warp;
    const double slots = (1 - idle) * static_cast<double>(round_up(stage.butterflies, machine.warp_threads)) +
                         idle * static_cast<double>(round_up(stage.butterflies, choice.threads));
    total += slots * radix * per_value;
    values = std::min(values, radix * stage.butterflies);
  }
  const double waiting = std::max(1.0, busy_threads(pass) / choice.threads);
  return waiting *
         (total / values + std::max(0.0, choice.registers - costs.free_registers) * costs.register_instructions);
}

}  // namespace skipper::gpu
