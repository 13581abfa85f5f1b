#pragma once

#include "model/schedule.hpp"
#include "plan/extras.hpp"
#include "plan/sketch.hpp"

namespace skipper {

/// The side that is complex at both ends of the problem's complex passes: the input of c2r, and otherwise the output.
constexpr Side spectrum_side(Kind kind) { return kind == Kind::c2r ? Side::input : Side::output; }

/// Whether the two sides of an in-place problem lie differently, so that all of the input must be read into work memory
/// before any of the output is written.
bool sides_clash(const Problem& problem);

/// The bound that work memory is kept within wherever the rules allow.
std::size_t larger_side_bytes(const Problem& problem);

/// Gives every intermediate result a place, in the caller's own buffers where that is allowed, and checks the result.
Schedule assign_buffers(const Problem& problem, const Candidate& candidate, const Extras& extras);

}  // namespace skipper
