#pragma once

#include "model/machine.hpp"
#include "model/schedule.hpp"
#include "model/tuning.hpp"

namespace skipper {

/// Whether the problem is so large that its passes would not find each other's results in the cache anyway.
bool may_gain_from_relays(const Problem& problem, const Machine& machine);

/// The part of a GPU that each pass of a relay may use.
Machine relay_machine(Machine machine);

/// Joins the passes of a GPU schedule into relays where that is cheaper, and returns the cost of the whole.
double join_relays(Schedule& schedule, const Problem& problem, const Machine& machine, const Tuning& tuning);

}  // namespace skipper
