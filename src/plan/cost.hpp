// What a pass costs, in cycles. Only comparisons matter. Infinity means that it does not fit on chip.
#pragma once

#include "model/machine.hpp"
#include "model/schedule.hpp"

namespace skipper {

double cpu_cost(const Pass& pass, Precision computed, const Machine& machine);

/// With the pass's tiles as they are.
double gpu_cost(const Pass& pass, Precision computed, const Machine& machine);

/// Sets the tiles of the pass's loops to the cheapest. With `any_batch` they do not depend on the length of the
/// outermost loop, so that one kernel serves every batch count.
void choose_tiles(Pass& pass, Precision computed, const Machine& machine, bool any_batch);

}  // namespace skipper
