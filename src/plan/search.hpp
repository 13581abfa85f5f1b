#pragma once

#include "plan/planner.hpp"
#include "plan/trip.hpp"

namespace skipper {

/// The trips that `machine` is best at, for a normalised problem's own direction and scale.
Trips best_trips(const Problem& problem, const Extras& extras, const Machine& machine);

}  // namespace skipper
