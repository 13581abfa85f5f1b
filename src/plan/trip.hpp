// Passes before they have buffers.
#pragma once

#include <map>
#include <vector>

#include "model/schedule.hpp"

namespace skipper {

/// A pass as a rule writes it. Its strides, those of its steps, and the offset within a real pair count steps along
/// the problem's axis, and its loops are only the other digits of the first axis.
struct Trip {
  Pass pass;
  /// The dimension of the problem that each axis of the pass belongs to.
  std::vector<std::size_t> dimensions;
  /// How many elements the first of those dimensions holds before and after.
  int64_t load_length;
  int64_t store_length;
  /// For each dimension of the problem, a step's stride in the caller's spectrum, if the pass multiplies by that.
  std::vector<int64_t> filter_strides{};
  /// Other dimensions that it transposes on the way, each with its digits.
  std::map<std::size_t, std::vector<Dimension>> carried{};
  /// Its steps only reorder the elements of each transform.
  bool stays_in_tile = false;

  /// Whether each tile stores where it loads.
  [[nodiscard]] bool keeps_place() const;
};

using Trips = std::vector<Trip>;

/// The adjoint: the trips backwards, each from its store to its load in the opposite direction.
Trips adjoint(Trips trips);

/// If the first trip transposes, lets it do so for the later ones too, which can then all work in one array.
void transpose_once(Trips& trips);

/// What there is between two trips.
struct Shape {
  /// For each dimension of the problem.
  std::vector<int64_t> lengths;
  bool real;

  [[nodiscard]] Shape after(const Trip& trip) const;
  bool operator==(const Shape&) const = default;
};

/// Where values rest between trips.
struct Home {
  Buffer buffer;
  Precision precision;
  /// That of work memory.
  Precision computed;
  /// In scalars of `precision`.
  int64_t offset;
  bool planar;
  Shape shape;
  /// For each dimension of the problem, in scalars.
  std::vector<int64_t> strides;

  static Home of(const Problem& problem, Side side);

  [[nodiscard]] bool has_room_for(const Shape& other) const;
  /// The corner of this array that has that shape.
  [[nodiscard]] Home cut_to(Shape other) const;
  /// The memory of a complex array as a real one, twice as long in `dimension`, if it is packed out to there.
  [[nodiscard]] std::optional<Home> as_real(std::size_t dimension) const;
  /// A packed array in work memory with this one's order of dimensions.
  [[nodiscard]] Home repacked(Shape other) const;
  [[nodiscard]] std::vector<std::size_t> dimensions_inside_out() const;
};

/// The whole pass that makes `trip` between two homes.
Pass place(const Trip& trip, const Home& from, const Home& to);

}  // namespace skipper
