#pragma once

#include "plan/planner.hpp"
#include "plan/trip.hpp"

namespace skipper {

/// The side that is complex at both ends of the problem's complex trips: the input of c2r, and otherwise the output.
constexpr Side spectrum_side(Kind kind) { return kind == Kind::c2r ? Side::input : Side::output; }

/// Whether the two sides of an in-place problem lie differently, so that all of the input must be read into work memory
/// before any of the output is written.
bool sides_clash(const Problem& problem);

/// The bound that work memory is kept within wherever the rules allow.
std::size_t larger_side_bytes(const Problem& problem);

/// Gives every intermediate result a home, in the caller's own buffers where that is allowed.
Schedule assign_buffers(const Problem& problem, const Trips& trips, const Extras& extras);

}  // namespace skipper
