// What Plan::execute refuses before it touches anything.
#pragma once

#include "model/overlap.hpp"
#include "model/schedule.hpp"
#include "skipper/plan.hpp"

namespace skipper {

void check_call(const Problem& problem, const Options& options, const Schedule& schedule, Arrays<const void> input,
                Arrays<void> output, const Execution& execution);

/// Throws Cause::invalid_argument unless the elements have the type of that side, and are enough for its footprint.
template <class Void>
void check_elements(const Problem& problem, Side side, const Footprint& footprint, const Elements<Void>& elements);

}  // namespace skipper
