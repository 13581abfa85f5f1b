// The tilings that the data passes through, and which axes are transformed in each. Every rank finds the same route.
#pragma once

#include "distributed/tiling.hpp"

namespace skipper::distributed {

struct Stage {
  /// `tiles` cut up `all`.
  Stage(Tiling tiles, Box all);

  Tiling tiles;
  Box all;
  /// The dimensions that no tile cuts.
  Mask whole;
  /// Transformed piece by piece, in place of the copy that would unpack each.
  Mask on_arrival = 0;
  /// Transformed once all pieces are there.
  Mask axes = 0;

  /// Transforms change the lengths of axes. This is a tile's share when the data fills `now`, and may be empty.
  [[nodiscard]] Box box(const Tile& tile, const Box& now) const;
};

/// An exchange lies between each stage and the next. The first has the input's tiles and the last the output's. If a
/// single stage does, tile i of `output` is the box of tile i of `input`.
using Route = std::vector<Stage>;

/// The route with the fewest exchanges that leaves no device with much more than its share.
Route find_route(const Space& space, const Tiling& input, const Tiling& output);

}  // namespace skipper::distributed
