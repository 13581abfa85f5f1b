#pragma once

#include "plan/planner.hpp"
#include "plan/trip.hpp"

namespace skipper {

/// Where the trips that share an axis are expected to hand their values over.
enum class Meeting { in_memory, in_cache };

/// The trips that `machine` is best at, for a normalised problem's own direction and scale.
Trips best_trips(const Problem& problem, const Extras& extras, const Machine& machine, Meeting meeting);

}  // namespace skipper
