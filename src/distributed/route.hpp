// The decompositions that the data passes through, and which axes are transformed in each. Every rank finds the same
// route.
#pragma once

#include "distributed/decomposition.hpp"

namespace skipper::distributed {

struct Stop {
  /// `subdomains` cut up `all`.
  Stop(Decomposition subdomains, Box all);

  Decomposition subdomains;
  Box all;
  /// The dimensions that no subdomain cuts.
  Mask whole;
  /// Transformed piece by piece, in place of the copy that would unpack each.
  Mask on_arrival = 0;
  /// Transformed once all pieces are there.
  Mask axes = 0;

  /// Transforms change the lengths of axes. This is a subdomain's share when the data fills `now`, and may be empty.
  [[nodiscard]] Box box(const Subdomain& subdomain, const Box& now) const;
};

/// An exchange lies between each stop and the next. The first has the input's subdomains and the last the output's. If
/// a single stop does, subdomain i of `output` is the box of subdomain i of `input`.
using Route = std::vector<Stop>;

/// The route with the fewest exchanges that leaves no device with much more than its share.
Route find_route(const Space& space, const Decomposition& input, const Decomposition& output);

}  // namespace skipper::distributed
