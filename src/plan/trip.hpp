// Passes before they have buffers.
#pragma once

#include <vector>

#include "model/schedule.hpp"

namespace skipper {

/// A pass as a rule writes it. Its strides, and its fold's, count steps along the problem's axis, and its loops are
/// only the other digits of the first axis.
struct Trip {
  Pass pass;
  /// The dimension of the problem that each axis of the pass belongs to.
  std::vector<std::size_t> dimensions;
  /// How many elements the first of those dimensions holds before and after.
  int64_t load_length;
  int64_t store_length;

  /// Whether each tile stores where it loads.
  [[nodiscard]] bool keeps_place() const;
};

using Trips = std::vector<Trip>;

/// The adjoint: the trips backwards, each from its store to its load in the opposite direction.
Trips adjoint(Trips trips);

/// Where values rest between trips.
struct Home {
  Buffer buffer;
  Precision precision;
  /// In scalars of `precision`.
  int64_t offset;
  bool planar;
  /// For each dimension of the problem. Strides are in scalars.
  std::vector<Extent> extents;

  static Home of(const Problem& problem, Side side);

  /// A packed array in work memory with this one's order of dimensions, where `dimension` has `length`.
  [[nodiscard]] Home repacked(std::size_t dimension, int64_t length) const;
};

/// The whole pass that makes `trip` between two homes.
Pass place(const Trip& trip, const Home& from, const Home& to);

}  // namespace skipper
