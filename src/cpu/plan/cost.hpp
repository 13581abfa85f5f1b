// What things cost on the CPU, at two depths: the search prices passes by their shape alone, and the kernels that can
// run the chosen one are then ranked. Both count operations on the widest vectors, of which a core does about two in a
// cycle.
#pragma once

#include <limits>

#include "cpu/plan/sweeps.hpp"

namespace skipper::cpu {

/// One way for a pass to meet the lanes.
struct Option {
  /// For each vector of points.
  double cost = std::numeric_limits<double>::infinity();
  Tiling tiling{};
  Method method = Method::tiles;
  /// The loop to put first.
  std::size_t loop = 0;
  /// Scalars that move one by one, which cost the same with any kernels.
  double moved_scalars = 0;
};

/// `bytes` are those of all the pass's chunks. A `warm` pass finds its input in the core's own cache.
Option cheapest_option(const Pass& pass, Bytes bytes, bool warm, Precision precision, const Machine& machine);

/// With its traffic to memory. Infinite if it does not fit the caches.
double pass_cost(const Pass& pass, Precision computed, const Machine& machine);

}  // namespace skipper::cpu
