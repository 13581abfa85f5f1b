#include "plan/relays.hpp"

#include <limits>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <utility>

#include "model/factors.hpp"
#include "plan/buffers.hpp"
#include "plan/cost.hpp"

namespace skipper {
namespace {

constexpr std::size_t max_relay_loops = 4;

/// Whether all that one index of the outermost loop touches at this end lies before what the next one does.
bool is_nested(const Pass& pass, const Access& access, int64_t Dimension::* stride) {
  if (access.map) return false;
  const bool has_extra_value =
      access.format == Format::complex && (pass.operation == Operation::r2c || pass.operation == Operation::c2r);
  std::vector<Dimension> inner = pass.axes;
  inner[0].length += has_extra_value ? 1 : 0;
  if (access.hermitian && access.hermitian->period == 1)
    inner[0].length = std::min(inner[0].length, access.hermitian->length / 2 + 1);
  if (access.limit) inner[0].length = std::min(inner[0].length, *access.limit);
  inner.insert(inner.end(), pass.loops.begin(), pass.loops.end() - 1);
  int64_t reach = 0;
  for (const Dimension& dimension : inner) {
    if (dimension.*stride < 0) return false;
    reach += (dimension.length - 1) * dimension.*stride;
  }
  return reach < pass.loops.back().*stride;
}

/// Blocks count through the tiled loops first, and a chunk must be a range of blocks.
bool counts_outermost_last(const Pass& pass) {
  return pass.loops.back().tile == 1 ||
         std::ranges::all_of(pass.loops, [](const Dimension& loop) { return loop.tile > 1; });
}

/// Gives the passes tiles of like size, since every block has the shared memory and threads of the largest.
void choose_like_tiles(std::span<Pass> passes, int64_t least_bytes, Precision precision, const Machine& machine) {
  for (Pass& pass : passes) {
    choose_tiles(pass, precision, machine);
    least_bytes = std::max(least_bytes, tile_bytes(pass, precision));
  }
  for (Pass& pass : passes) fill_tile(pass, least_bytes, precision, machine);
}

/// Cuts the outermost loops into chunks of whole tiles that cover the same memory from pass to pass.
std::optional<Relay> cut_into_chunks(std::span<const Pass> passes, Precision precision, const Machine& machine) {
  Relay relay{.chunk_indices = {passes[0].loops.back().tile}};
  int64_t chunk_bytes = 0;
  for (std::size_t p = 1; p < passes.size(); ++p) {
    const Pass& from = passes[p - 1];
    const Pass& to = passes[p];
    if (!is_nested(from, from.store, &Dimension::store_stride) || !is_nested(to, to.load, &Dimension::load_stride))
      return {};
    const int64_t stored = relay.chunk_indices.back() * from.loops.back().store_stride;
    const int64_t loaded = to.loops.back().tile * to.loops.back().load_stride;
    if (std::max(stored, loaded) > machine.cache_bytes) return {};
    const int64_t common = std::lcm(stored, loaded);
    if (common > machine.cache_bytes) return {};
    for (int64_t& indices : relay.chunk_indices) indices *= common / stored;
    relay.chunk_indices.push_back(common / to.loops.back().load_stride);
    chunk_bytes = std::max(chunk_bytes * (common / stored), common * scalar_bytes(precision));
  }
  if (chunk_bytes > machine.cache_bytes * 35 / 100) return {};

  const int64_t round_bytes = machine.cache_bytes / 100;
  const int64_t merged = std::max<int64_t>(1, round_bytes / chunk_bytes);
  for (int64_t& indices : relay.chunk_indices) indices *= merged;
  relay.chunk_bytes = chunk_bytes * merged;
  relay.chunks = divide_up(passes[0].loops.back().length, relay.chunk_indices[0]);
  relay.chunk_rounds = std::max<int64_t>(1, relay.chunk_bytes / round_bytes);
  // A pass stays far enough behind that the tiles which it needs have finished, and not merely started.
  const int64_t in_flight_bytes = machine.sm_count * machine.sm_bytes / 2 / std::ssize(passes);
  const int64_t in_flight_rounds = divide_up(in_flight_bytes * relay.chunk_rounds, relay.chunk_bytes);
  relay.lag_rounds = relay.chunk_rounds + in_flight_rounds;
  relay.ring_chunks = std::min(relay.chunks, 2 + divide_up(2 * in_flight_rounds, relay.chunk_rounds));
  return relay;
}

/// A last pass that stores in another shape over what the first loads would spoil the chunks still to come.
bool overwrites_later_chunks(std::span<const Pass> passes, const Relay& relay) {
  const Pass& first = passes.front();
  const Pass& last = passes.back();
  return first.load.buffer == Buffer::work && last.store.buffer == Buffer::work &&
         first.load.offset == last.store.offset &&
         relay.chunk_indices.front() * first.loops.back().load_stride !=
             relay.chunk_indices.back() * last.loops.back().store_stride;
}

/// Moves what is handed over in work memory to rings, after whatever else that memory still holds.
void lay_out_work(Schedule& schedule) {
  const auto rests_in_work = [](const Pass& pass) { return pass.store.buffer == Buffer::work && !pass.store.in_cache; };
  const int scalar = scalar_bytes(schedule.precision);
  int64_t bytes = std::ranges::any_of(schedule.passes, rests_in_work) ? static_cast<int64_t>(schedule.work_bytes) : 0;
  for (Relay& relay : schedule.relays) {
    for (std::size_t leg = 0; leg + 1 < relay.chunk_indices.size(); ++leg) {
      Pass& from = schedule.passes[relay.first_pass + leg];
      if (from.store.buffer != Buffer::work) continue;
      bytes = round_up(bytes, 256);
      from.store.offset = schedule.passes[relay.first_pass + leg + 1].load.offset = bytes / scalar;
      bytes += relay.ring_chunks * relay.chunk_indices[leg] * from.loops.back().store_stride * scalar;
    }
    relay.counters_offset = round_up(bytes, 256);
    bytes = relay.counters_offset + relay.counter_bytes();
  }
  schedule.work_bytes = bytes;
}

double cost_of(std::span<const Pass> passes, Precision precision, const Machine& machine) {
  double cost = 0;
  for (const Pass& pass : passes) cost += gpu_cost(pass, precision, machine);
  return cost;
}

struct Joined {
  std::vector<Pass> passes{};
  Relay relay{};
  double cost = std::numeric_limits<double>::infinity();
};

/// The passes as one relay, with tiles of about that size.
Joined join(std::span<const Pass> plain, int64_t wanted_bytes, Precision precision, const Machine& machine) {
  std::vector<Pass> passes(plain.begin(), plain.end());
  for (std::size_t p = 1; p < passes.size(); ++p) passes[p - 1].store.in_cache = passes[p].load.in_cache = true;
  Machine share = relay_machine(machine);
  share.block_bytes = std::min(share.block_bytes, wanted_bytes * 8 / 5);
  choose_like_tiles(passes, wanted_bytes, precision, share);
  const auto can_run = [&](const Pass& pass) {
    return pass.loops.size() <= max_relay_loops && counts_outermost_last(pass) && fits_on_chip(pass, precision, share);
  };
  auto relay = std::ranges::all_of(passes, can_run) ? cut_into_chunks(passes, precision, machine) : std::nullopt;
  if (!relay || overwrites_later_chunks(passes, *relay)) return {};
  // The larger the chunks, the more of them has left the cache by the time that it is wanted.
  const double missed =
      static_cast<double>(relay->chunk_bytes * (std::ssize(passes) - 1)) / static_cast<double>(machine.cache_bytes);
  // A smaller tile leaves part of its block unused.
  const auto [smallest, largest] = std::ranges::minmax(passes | std::views::transform(tile_values));
  const double unused = 1 - static_cast<double>(smallest) / static_cast<double>(largest);
  const double cost = cost_of(passes, precision, machine) * (1 + 0.7 * missed + 0.2 * unused);
  return {std::move(passes), *std::move(relay), cost};
}

}  // namespace

bool may_gain_from_relays(const Problem& problem, const Machine& machine) {
  return machine.has_relays && !sides_clash(problem) &&
         std::cmp_greater(larger_side_bytes(problem), machine.cache_bytes);
}

Machine relay_machine(Machine machine) {
  machine.cluster_blocks = 1;
  machine.block_bytes = std::min(machine.block_bytes, machine.sm_bytes / 3);
  return machine;
}

double join_relays(Schedule& schedule, const Problem& problem, const Machine& machine, const Tuning& tuning) {
  const double plain_cost = cost_of(schedule.passes, schedule.precision, machine);
  if (!may_gain_from_relays(problem, machine)) return plain_cost;

  Schedule joined = schedule;
  double saved = 0;
  for (std::size_t first = 0; first + 1 < joined.passes.size(); ++first) {
    for (std::size_t count = std::min(max_relay_passes, joined.passes.size() - first); count > 1; --count) {
      const auto plain = std::span(joined.passes).subspan(first, count);
      Joined best =
          join(plain, std::clamp<int64_t>(tuning.tile_bytes, 32 << 10, 64 << 10), schedule.precision, machine);
      if (tuning.tile_bytes == 0) {
        if (Joined wide = join(plain, 64 << 10, schedule.precision, machine); wide.cost < best.cost)
          best = std::move(wide);
      }
      const double gain = cost_of(plain, schedule.precision, machine) -
                          best.cost * (tuning.relays == Tuning::Relays::always ? 0.25 : 1);
      if (gain <= 0) continue;
      saved += gain;
      best.relay.first_pass = first;
      joined.relays.push_back(std::move(best.relay));
      std::ranges::move(best.passes, plain.begin());
      first += count - 1;
      break;
    }
  }
  if (joined.relays.empty()) return plain_cost;
  lay_out_work(joined);
  if (joined.work_bytes > std::max(schedule.work_bytes, larger_side_bytes(problem))) return plain_cost;
  schedule = std::move(joined);
  return plain_cost - saved;
}

}  // namespace skipper
