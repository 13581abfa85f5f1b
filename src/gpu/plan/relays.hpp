#pragma once

#include "gpu/plan/cost_model.hpp"
#include "model/tuning.hpp"

namespace skipper::gpu {

/// Whether the problem is so large that its passes would not find each other's results in the cache anyway.
bool may_gain_from_relays(const Problem& problem, const Machine& machine);

/// For the part of a GPU that each pass of a relay may use.
CostModel within_relay(CostModel model);

/// Joins passes into relays where that is cheaper, and returns the cycles of the whole.
double join_relays(TiledSchedule& schedule, const Problem& problem, const CostModel& model, const Tuning& tuning);

}  // namespace skipper::gpu
