// How each pass of a schedule meets the vector lanes. It builds no table, so any processor can be planned for anywhere.
#pragma once

#include <string>
#include <vector>

#include "cpu/dft.hpp"
#include "cpu/plan/chunks.hpp"
#include "plan/extras.hpp"

namespace skipper::cpu {

enum class Method {
  /// Each transform has a lane.
  tiles,
  /// Each transform is spread over the lanes.
  rows,
};

struct SweepPlan {
  /// Its first loop is the one that the lanes follow, and its last the one over chunks.
  Pass pass;
  Method method;
  Tiling tiling;
  /// Of the passes that take turns with this one.
  Chunking chunking;
  /// From one chunk of its input to the next, if they are packed and the cache has room for two. Otherwise 0.
  Bytes prefetch_stride;
};

/// The cheapest schedule that the rules give. Throws as validate() does; every valid problem has one.
Schedule plan(const Problem& problem, const Machine& machine, const Extras& extras = {});

/// One for each pass.
std::vector<SweepPlan> lower(const Schedule& schedule, const Machine& machine);

/// "avx2, radix 8x16, 32 transforms to a tile"
std::string to_string(const SweepPlan& sweep);

/// The first-level cache holds the input, output, tile and twiddles of this much, and the next input.
constexpr Bytes row_item_bytes = 8 << 10;

/// Short rows go through their stages together, to share the work of starting each.
int rows_to_a_tile(const Pass& pass, Precision precision);

}  // namespace skipper::cpu
