// What a pass costs, in cycles. Only comparisons matter. Infinity means that it does not fit on chip.
#pragma once

#include "model/machine.hpp"
#include "model/schedule.hpp"

namespace skipper {

double cpu_cost(const Pass& pass, Precision computed, const Machine& machine);

/// With the pass's tiles and cluster as they are.
bool fits_on_chip(const Pass& pass, Precision computed, const Machine& machine);
double gpu_cost(const Pass& pass, Precision computed, const Machine& machine);

/// Sets the pass's tiles and cluster to the cheapest.
void choose_tiles(Pass& pass, Precision computed, const Machine& machine);

/// Grows the tile along its innermost loops to about `bytes`, as far as it fits on chip.
void fill_tile(Pass& pass, int64_t bytes, Precision computed, const Machine& machine);

}  // namespace skipper
