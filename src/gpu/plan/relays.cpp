#include "gpu/plan/relays.hpp"

#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <utility>

#include "gpu/plan/tiles.hpp"
#include "plan/buffers.hpp"

namespace skipper::gpu {
namespace {

constexpr int64_t narrow_tile_bytes = 32 << 10;
constexpr int64_t wide_tile_bytes = 64 << 10;
/// Of the cache.
constexpr int64_t largest_chunk_percent = 35;

/// Whether all that one index of the outermost loop touches at this end lies before what the next one does.
bool is_nested(const Pass& pass, End end) {
  const Access& access = pass.ends[end];
  if (access.map) return false;  // The strides do not say where a map puts elements.
  std::vector<Dimension> inner = pass.axes;
  inner[0].length = points_at(pass, end);
  if (access.hermitian && access.hermitian->period == 1)
    inner[0].length = std::min(inner[0].length, access.hermitian->length / 2 + 1);
  if (access.limit) inner[0].length = std::min(inner[0].length, *access.limit);
  inner.insert(inner.end(), pass.loops.begin(), pass.loops.end() - 1);
  int64_t reach = 0;
  for (const Dimension& dimension : inner) {
    if (dimension.stride[end] < 0) return false;
    reach += (dimension.length - 1) * dimension.stride[end];
  }
  return reach < pass.loops.back().stride[end];
}

/// Gives the passes tiles of like size, since every block has the shared memory and threads of the largest.
void choose_like_tiles(std::span<TiledPass> passes, int64_t least_bytes, const CostModel& model) {
  for (TiledPass& pass : passes) {
    choose_tile(pass, model);
    least_bytes = std::max(least_bytes, model.tile_bytes(pass));
  }
  for (TiledPass& pass : passes) fill_tile(pass, least_bytes, model);
}

/// Chunks of whole tiles of the outermost loops, which cover the same memory from pass to pass.
std::optional<Relay> nested_chunks(std::span<const TiledPass> passes, Precision precision, const Machine& machine) {
  Relay relay{.chunk_indices = {passes[0].tile.back()}};
  for (std::size_t p = 1; p < passes.size(); ++p) {
    const TiledPass& from = passes[p - 1];
    const TiledPass& to = passes[p];
    if (!is_nested(from, store_end) || !is_nested(to, load_end)) return {};
    const int64_t stored = relay.chunk_indices.back() * from.loops.back().stride[store_end];
    const int64_t loaded = to.tile.back() * to.loops.back().stride[load_end];
    if (std::max(stored, loaded) > machine.cache_bytes) return {};
    const int64_t common = std::lcm(stored, loaded);
    if (common > machine.cache_bytes) return {};
    for (int64_t& indices : relay.chunk_indices) indices *= common / stored;
    relay.chunk_indices.push_back(common / to.loops.back().stride[load_end]);
    relay.chunk_bytes = std::max(relay.chunk_bytes * (common / stored), common * scalar_bytes(precision));
  }
  return relay;
}

/// Makes the first `length` steps of a loop the last loop of the pass. It may have been merged with one around it.
void move_last(TiledPass& pass, std::size_t loop, int64_t length) {
  Dimension inner = pass.loops[loop];
  inner.length = length;
  pass.loops[loop] = loop_around(inner, pass.loops[loop].length / length);
  std::erase_if(pass.loops, [](const Dimension& left) { return left.length == 1; });
  pass.loops.push_back(inner);
  pass.tile.assign(pass.loops.size(), 1);
}

/// A ring needs its chunks to be ranges of the loop that is outermost in it, wherever that lies at the other end.
void move_outermost_last(TiledPass& pass, End end) {
  const auto outermost =
      std::ranges::max_element(pass.loops, {}, [&](const Dimension& loop) { return loop.stride[end]; });
  std::rotate(outermost, outermost + 1, pass.loops.end());
}

/// Makes the longest loop that both passes have their last, wherever it lies in memory: a batch of columns, or the
/// third digit of a long line. Such chunks cannot go round a ring, so the passes must meet in the output.
bool share_last_loop(TiledPass& from, TiledPass& to) {
  if (from.ends[load_end].buffer != Buffer::input || from.ends[store_end].buffer != Buffer::output) return false;
  int64_t longest = 1;
  std::pair<std::size_t, std::size_t> found;
  for (std::size_t f = 0; f < from.loops.size(); ++f) {
    for (std::size_t t = 0; t < to.loops.size(); ++t) {
      const Dimension& stored = from.loops[f];
      const Dimension& loaded = to.loops[t];
      const auto [shorter, longer] = std::minmax(stored.length, loaded.length);
      const bool is_shared = stored.stride[store_end] == loaded.stride[load_end] && longer % shorter == 0 &&
                             stored.weight[store_end] == 0 && loaded.weight[load_end] == 0;
      if (is_shared && shorter > longest) longest = shorter, found = {f, t};
    }
  }
  if (longest == 1) return false;
  move_last(from, found.first, longest);
  move_last(to, found.second, longest);
  return true;
}

Relay chunks_of_shared_loop(const TiledPass& from, const TiledPass& to, Precision precision) {
  const int64_t indices = std::lcm(from.tile.back(), to.tile.back());
  const int64_t values = to.tile_count() * to.tile_values() / round_up(to.loops.back().length, to.tile.back());
  return {.chunk_indices = {indices, indices}, .chunk_bytes = indices * values * value_bytes(precision)};
}

/// Sets the rounds, the lag and the ring.
void pace(Relay& relay, std::span<const TiledPass> passes, const Machine& machine) {
  // A round of tickets moves about a hundredth of the cache, so small chunks are merged and large ones take several.
  const int64_t round_bytes = machine.cache_bytes / 100;
  const int64_t merged = std::max<int64_t>(1, round_bytes / relay.chunk_bytes);
  for (int64_t& indices : relay.chunk_indices) indices *= merged;
  relay.chunk_bytes *= merged;
  relay.chunks = divide_up(passes[0].loops.back().length, relay.chunk_indices[0]);
  relay.chunk_rounds = std::max<int64_t>(1, relay.chunk_bytes / round_bytes);
  // A pass stays far enough behind that the tiles which it needs have finished, and not merely started. Tiles fill
  // about half of the shared memory: on an H100 7.7 MB for each of two passes, which is 30 rounds of 263 kB, for a lag
  // of 31.
  const int64_t in_flight_bytes = machine.sm_count * machine.sm_bytes / 2 / std::ssize(passes);
  const int64_t in_flight_rounds = divide_up(in_flight_bytes * relay.chunk_rounds, relay.chunk_bytes);
  relay.lag_rounds = relay.chunk_rounds + in_flight_rounds;
  // A chunk keeps its place while it is written and while it is read, each of which lasts a lag: 62 chunks.
  relay.ring_chunks = std::min(relay.chunks, 2 + divide_up(2 * in_flight_rounds, relay.chunk_rounds));
}

/// A last pass that stores in another shape over what the first loads would spoil the chunks still to come.
bool overwrites_later_chunks(std::span<const TiledPass> passes, const Relay& relay) {
  const TiledPass& first = passes.front();
  const TiledPass& last = passes.back();
  return first.ends[load_end].buffer == Buffer::work && last.ends[store_end].buffer == Buffer::work &&
         first.ends[load_end].offset == last.ends[store_end].offset &&
         relay.chunk_indices.front() * first.loops.back().stride[load_end] !=
             relay.chunk_indices.back() * last.loops.back().stride[store_end];
}

/// Moves what is handed over in work memory to rings, after whatever else that memory still holds.
void lay_out_work(TiledSchedule& schedule) {
  const auto rests_in_work = [](const TiledPass& pass) {
    return pass.ends[store_end].buffer == Buffer::work && !pass.in_cache[store_end];
  };
  constexpr int64_t alignment = 256;
  int64_t bytes = std::ranges::any_of(schedule.passes, rests_in_work) ? static_cast<int64_t>(schedule.work_bytes) : 0;
  for (Relay& relay : schedule.relays) {
    for (std::size_t p = 0; p + 1 < relay.chunk_indices.size(); ++p) {
      TiledPass& from = schedule.passes[relay.first_pass + p];
      if (from.ends[store_end].buffer != Buffer::work) continue;
      const int scalar = scalar_bytes(from.ends[store_end].precision);
      bytes = round_up(bytes, alignment);
      from.ends[store_end].offset = schedule.passes[relay.first_pass + p + 1].ends[load_end].offset = bytes / scalar;
      bytes += relay.ring_chunks * relay.chunk_indices[p] * from.loops.back().stride[store_end] * scalar;
    }
    relay.counters_offset = round_up(bytes, alignment);
    bytes = relay.counters_offset + relay.counter_bytes();
  }
  schedule.work_bytes = bytes;
}

struct Joined {
  std::vector<TiledPass> passes{};
  Relay relay{};
  double cost = std::numeric_limits<double>::infinity();
};

/// The passes as one relay, with tiles of about that size.
Joined join(std::span<const TiledPass> plain, int64_t wanted_bytes, bool by_shared_loop, const CostModel& model) {
  std::vector<TiledPass> passes(plain.begin(), plain.end());
  if (by_shared_loop && !share_last_loop(passes[0], passes[1])) return {};
  for (std::size_t p = 1; p < passes.size(); ++p)
    passes[p - 1].in_cache[store_end] = passes[p].in_cache[load_end] = true;
  for (TiledPass& pass : passes) {
    const End end = pass.in_cache[store_end] ? store_end : load_end;
    if (!by_shared_loop && pass.ends[end].buffer == Buffer::work) move_outermost_last(pass, end);
  }
  // That leaves room for a tile to grow by half, as one that holds the Nyquist bin does, but not to double.
  CostModel share = within_relay(model);
  share.machine.block_bytes = std::min(share.machine.block_bytes, wanted_bytes * 8 / 5);
  choose_like_tiles(passes, wanted_bytes, share);
  const auto can_run = [&](const TiledPass& pass) {
    const int most_loops = pass.tile.back() > 1 ? kernel::max_tiled_loops : kernel::max_relay_loops;
    return std::ssize(pass.loops) <= most_loops && share.fits_on_chip(pass);
  };
  if (!std::ranges::all_of(passes, can_run)) return {};
  std::optional<Relay> relay = by_shared_loop ? chunks_of_shared_loop(passes[0], passes[1], model.precision)
                                              : nested_chunks(passes, model.precision, model.machine);
  if (!relay || relay->chunk_bytes > model.machine.cache_bytes * largest_chunk_percent / 100) return {};
  pace(*relay, passes, model.machine);
  if (overwrites_later_chunks(passes, *relay)) return {};
  const double cycles = model.cycles(passes, &*relay);
  return {std::move(passes), *std::move(relay), cycles};
}

Joined best_join(std::span<const TiledPass> plain, const Problem& problem, const Tuning& tuning,
                 const CostModel& model) {
  Joined best;
  const auto consider = [&](bool by_shared_loop) {
    for (const int64_t bytes : {std::clamp(tuning.tile_bytes, narrow_tile_bytes, wide_tile_bytes), wide_tile_bytes}) {
      // Twice as many narrow blocks hide each other's waits better than the model knows.
      constexpr double margin = 0.97;
      Joined joined = join(plain, bytes, by_shared_loop, model);
      if (joined.cost < margin * best.cost) best = std::move(joined);
      if (tuning.tile_bytes != 0) break;
    }
  };
  consider(false);
  if (best.passes.empty() && plain.size() == 2 && problem.placement == Placement::out_of_place &&
      plain[1].ends[store_end].buffer != Buffer::input)
    consider(true);
  return best;
}

}  // namespace

bool may_gain_from_relays(const Problem& problem, const Machine& machine) {
  return machine.has_relays && !sides_clash(problem) &&
         std::cmp_greater(larger_side_bytes(problem), machine.cache_bytes);
}

CostModel within_relay(CostModel model) {
  constexpr int least_occupancy = 3;
  model.machine.cluster_blocks = 1;
  model.machine.block_bytes = std::min(model.machine.block_bytes, model.machine.sm_bytes / least_occupancy);
  return model;
}

double join_relays(TiledSchedule& schedule, const Problem& problem, const CostModel& model, const Tuning& tuning) {
  const double plain_cost = model.cycles(schedule.passes);
  if (!may_gain_from_relays(problem, model.machine)) return plain_cost;

  // Even when asked for, a relay is not made if it would take four times as long.
  const double discount = tuning.relays == Tuning::Relays::always ? 0.25 : 1;
  TiledSchedule joined = schedule;
  double saved = 0;
  for (std::size_t first = 0; first + 1 < joined.passes.size(); ++first) {
    for (std::size_t count = std::min<std::size_t>(kernel::max_relay_passes, joined.passes.size() - first); count > 1;
         --count) {
      const auto plain = std::span(joined.passes).subspan(first, count);
      Joined best = best_join(plain, problem, tuning, model);
      const double gain = model.cycles(plain) - best.cost * discount;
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

}  // namespace skipper::gpu
