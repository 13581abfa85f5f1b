#include "gpu/plan/plan.hpp"

#include <fmt/core.h>

#include <limits>

#include "gpu/plan/cache_use.hpp"
#include "gpu/plan/packing.hpp"
#include "gpu/plan/relays.hpp"
#include "gpu/plan/tiles.hpp"
#include "model/validate.hpp"
#include "plan/buffers.hpp"
#include "plan/search.hpp"

namespace skipper::gpu {
namespace {

constexpr double nominal_hertz = 2e9;

Target target_of(const CostModel& model, bool packs) {
  return {.largest_prime = largest_butterfly(model.precision),
          .most_axes = kernel::max_axes,
          .cost = [model, packs](Pass pass, PerEnd<bool> in_cache) {
            for (Access& access : pass.ends) {
              if (packs && access.precision == Precision::f32 && can_be_packed(access))
                access.precision = Precision::f16;
            }
            TiledPass tiled(std::move(pass));
            tiled.in_cache = in_cache;
            choose_tile(tiled, model);
            return model.cycles(tiled);
          }};
}

/// Chooses among the ways to do a line in one pass as for a large batch, so that all batches share a kernel.
Target for_any_batch(Target target) {
  target.cost = [cost = target.cost](Pass pass, PerEnd<bool> in_cache) {
    const bool is_split = std::ranges::any_of(pass.ends, [](const Access& end) { return end.twiddle_period != 0; });
    pass.loops.back().length = large_batch;
    return is_split ? std::numeric_limits<double>::infinity() : cost(std::move(pass), in_cache);
  };
  return target;
}

/// Whether the schedule is one pass over a batch of whole rows, planes or cubes.
bool is_plain_batch(const Schedule& schedule) {
  const Pass& pass = schedule.passes[0];
  return schedule.passes.size() == 1 && pass.loops.size() == 1 &&
         std::ranges::all_of(pass.axes, [&](const Dimension& axis) {
           return std::abs(axis.stride[load_end]) <= std::abs(pass.loops[0].stride[load_end]);
         });
}

Machine capped(Machine machine, const Tuning& tuning) {
  constexpr int64_t least_block_bytes = 16 << 10;
  if (tuning.block_bytes >= least_block_bytes) machine.block_bytes = std::min(machine.block_bytes, tuning.block_bytes);
  if (tuning.cluster_blocks > 0) machine.cluster_blocks = std::min(machine.cluster_blocks, tuning.cluster_blocks);
  machine.has_relays &= tuning.relays != Tuning::Relays::never;
  return machine;
}

/// The passes of a relay share a kernel, and so the threads and registers of the most demanding.
void make_alike(std::span<KernelChoice> choices) {
  const KernelChoice most = std::ranges::max(choices, {}, [](auto& c) { return std::pair{c.registers, c.threads}; });
  for (KernelChoice& choice : choices) {
    choice.threads = most.threads;
    choice.registers = most.registers;
    choice.tight_registers = most.tight_registers;
  }
}

}  // namespace

TiledSchedule plan(const Problem& given, const Machine& machine, const Extras& extras, const Tuning& tuning) {
  const Problem problem = normalised(given);
  CostModel model(machine, computed(problem.precision));
  model.machine = capped(machine, tuning);
  const bool packs = may_pack(problem);
  // The schedule and its cycles. Candidates are compared without callbacks, which must not change the split.
  const Extras without_callbacks{.deferred = extras.deferred};
  const auto finish = [&](const Candidate& candidate, bool has_callbacks = false) {
    const Schedule plain = assign_buffers(problem, candidate, has_callbacks ? extras : without_callbacks);
    TiledSchedule tiled{plain.precision, {plain.passes.begin(), plain.passes.end()}, {}, plain.work_bytes};
    if (packs) pack_work(tiled);
    for (TiledPass& pass : tiled.passes) {
      pass.any_batch = is_plain_batch(plain);
      choose_tile(pass, model);
      fill_tile(pass, tuning.tile_bytes, model);
    }
    const double cycles = join_relays(tiled, problem, model, tuning);
    return std::pair{std::move(tiled), cycles};
  };
  Candidate best;
  TiledSchedule schedule;
  double least = std::numeric_limits<double>::infinity();
  // Sharing an axis is not worth much more work memory than is needed without.
  constexpr int64_t spare_caches = 4;
  std::size_t work_bytes = std::min<std::size_t>(spare_caches * machine.cache_bytes, larger_side_bytes(problem));
  const auto consider = [&](const CostModel& priced, Handover handover) {
    Target target = target_of(priced, packs);
    for (const bool shares_axes : {false, true}) {
      if (shares_axes && problem.axes.size() == 1) return;
      target.shares_axes = shares_axes;
      Candidate candidate = search(problem, extras, target, handover);
      auto [tiled, cycles] = finish(candidate);
      if (!shares_axes) work_bytes = std::max(work_bytes, tiled.work_bytes);
      if (cycles < least && tiled.work_bytes <= work_bytes)
        least = cycles, best = std::move(candidate), schedule = std::move(tiled);
    }
  };
  consider(model, Handover::in_memory);
  // More and smaller passes may be cheaper if they can meet in the cache.
  if (may_gain_from_relays(problem, model.machine)) consider(within_relay(model), Handover::in_cache);
  const auto try_instead = [&](const Target& target, Handover handover) {
    Candidate other = search(problem, extras, target, handover);
    TiledSchedule tiled = finish(other).first;
    if (tiled.work_bytes <= larger_side_bytes(problem)) best = std::move(other), schedule = std::move(tiled);
  };
  if (schedule.passes[0].any_batch && schedule.passes[0].axes.size() == 1)
    try_instead(for_any_batch(target_of(model, false)), Handover::in_memory);
  if (is_halved(problem.kind) && schedule.work_bytes > larger_side_bytes(problem))
    try_instead(target_of(model, false), Handover::in_least_memory);
  if (extras.load_callback || extras.store_callback) schedule = finish(best, true).first;
  advise_cache(schedule, problem, model);
  return schedule;
}

std::string KernelPlan::name() const {
  std::string text = precision == Precision::f64 ? "fft_double" : "fft_float";
  for (const LoweredPass& lowered : passes) {
    for (const Dimension& axis : lowered.pass.axes) text += fmt::format("_{}", axis.length);
  }
  return text;
}

std::vector<KernelPlan> lower(const TiledSchedule& schedule, const Machine& machine, const Tuning& tuning) {
  const CostModel model(machine, schedule.precision);
  std::vector<KernelChoice> choices;
  for (const TiledPass& pass : schedule.passes) {
    const std::vector<KernelChoice> likely = likely_choices(pass, model);
    const std::string name = choices.size() < tuning.kernels.size() ? tuning.kernels[choices.size()] : "";
    const auto named =
        std::ranges::find_if(likely, [&](const KernelChoice& choice) { return to_string(choice) == name; });
    choices.push_back(named == likely.end() ? likely.front() : *named);
  }
  std::vector<KernelPlan> kernels;
  for (std::size_t first = 0; first < choices.size(); first += kernels.back().passes.size()) {
    KernelPlan& kernel = kernels.emplace_back(KernelPlan{schedule.precision});
    const auto relay = std::ranges::find(schedule.relays, first, &Relay::first_pass);
    if (relay != schedule.relays.end()) kernel.relay = *relay;
    const std::size_t count = kernel.relay ? relay->passes() : 1;
    kernel.seconds = model.cycles(std::span(schedule.passes).subspan(first, count), kernel.relay ? &*relay : nullptr) /
                     nominal_hertz;
    make_alike(std::span(choices).subspan(first, count));
    for (std::size_t p = first; p < first + count; ++p)
      kernel.passes.push_back(lower(schedule.passes[p], choices[p], schedule.precision, machine));
  }
  return kernels;
}

}  // namespace skipper::gpu
