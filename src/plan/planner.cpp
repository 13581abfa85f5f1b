#include "plan/planner.hpp"

#include "model/validate.hpp"
#include "plan/buffers.hpp"
#include "plan/cost.hpp"
#include "plan/relays.hpp"
#include "plan/search.hpp"

namespace skipper {
namespace {

/// Whether the schedule is one pass over a batch of whole rows, planes or cubes.
bool is_plain_batch(const Schedule& schedule) {
  const Pass& pass = schedule.passes[0];
  return schedule.passes.size() == 1 && pass.loops.size() == 1 &&
         std::ranges::all_of(pass.axes, [&](const Dimension& axis) {
           return std::abs(axis.load_stride) <= std::abs(pass.loops[0].load_stride);
         });
}

/// The schedule, and on a GPU its cost.
std::pair<Schedule, double> schedule_of(const Problem& problem, const Trips& trips, const Machine& machine,
                                        const Extras& extras, const Tuning& tuning) {
  Schedule schedule = assign_buffers(problem, trips, extras);
  if (!machine.is_gpu()) return {std::move(schedule), 0};
  for (Pass& pass : schedule.passes) {
    pass.any_batch = is_plain_batch(schedule);
    choose_tiles(pass, schedule.precision, machine);
    fill_tile(pass, tuning.tile_bytes, schedule.precision, machine);
  }
  const double cost = join_relays(schedule, problem, machine, tuning);
  return {std::move(schedule), cost};
}

Machine capped(Machine machine, const Tuning& tuning) {
  constexpr int64_t least_block_bytes = 16 << 10;
  if (tuning.block_bytes >= least_block_bytes) machine.block_bytes = std::min(machine.block_bytes, tuning.block_bytes);
  if (tuning.cluster_blocks > 0) machine.cluster_blocks = std::min(machine.cluster_blocks, tuning.cluster_blocks);
  machine.has_relays &= tuning.relays != Tuning::Relays::never;
  return machine;
}

}  // namespace

Schedule plan(const Problem& given, const Machine& whole_machine, const Extras& extras, const Tuning& tuning) {
  const Problem problem = normalised(given);
  const Machine machine = capped(whole_machine, tuning);
  const auto cost_of = [&](const Trips& trips) { return schedule_of(problem, trips, machine, {}, tuning).second; };
  Trips trips = best_trips(problem, extras, machine, Meeting::in_memory);
  if (may_gain_from_relays(problem, machine)) {
    // More and smaller trips may be cheaper if they can meet in the cache.
    if (Trips smaller = best_trips(problem, extras, relay_machine(machine), Meeting::in_cache);
        cost_of(smaller) < cost_of(trips))
      trips = std::move(smaller);
  }
  const auto is_within_bound = [&](const Trips& tried) {
    return schedule_of(problem, tried, machine, {}, tuning).first.work_bytes <= larger_side_bytes(problem);
  };
  if (machine.is_gpu() && (problem.kind == Kind::r2c || problem.kind == Kind::c2r) && !is_within_bound(trips)) {
    if (Trips compact = best_trips(problem, extras, machine, Meeting::in_least_memory); is_within_bound(compact))
      trips = std::move(compact);
  }
  return schedule_of(problem, trips, machine, extras, tuning).first;
}

}  // namespace skipper
