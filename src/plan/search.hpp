#pragma once

#include "plan/planner.hpp"
#include "plan/trip.hpp"

namespace skipper {

/// Where the trips that share an axis are expected to hand their values over. A real axis takes the least memory as
/// real values, and otherwise rests as complex rows, which are a few percent larger.
enum class Meeting { in_memory, in_least_memory, in_cache };

/// The trips that `machine` is best at, for a normalised problem's own direction and scale.
Trips best_trips(const Problem& problem, const Extras& extras, const Machine& machine, Meeting meeting);

}  // namespace skipper
