// Each axis of a problem as a plain DFT, and what stands between that and the caller's elements.
#pragma once

#include <optional>
#include <vector>

#include "plan/planner.hpp"
#include "plan/trip.hpp"

namespace skipper {

/// How one end of a DFT is stored.
struct Edge {
  int64_t count;
  bool real;
  /// Empty if every value is stored as it is. At the samples of a real DFT, the first part stands for any sample.
  std::optional<Map> map{};
  /// The map does nothing but leave out the positions from `count` on.
  bool only_cuts = false;
};

/// A forward DFT along one dimension of the problem.
struct Line {
  std::size_t dimension;
  int64_t length;
  /// Real samples to a half spectrum.
  bool real;
  Edge samples;
  Edge spectrum;
  /// The axis is the adjoint of this DFT.
  bool backwards = false;
  /// What the result still has to be multiplied by.
  double gain = 1;
  /// If it is split, its last trip transposes and not its first. That of a real line always does.
  bool transposes_last = false;
  /// If it is real and split, it is half-complex between its trips, which takes no more room than its samples.
  bool stays_real = false;

  [[nodiscard]] bool is_plain() const { return !samples.map && !spectrum.map; }
};

/// The axes that do anything, at least one, with the samples on side `samples`. A convolution's spectrum is whole.
std::vector<Line> lines_of(const Problem& problem, const Extras& extras, Side samples);

/// Makes the positions at one end of a trip count along its whole line.
void weigh(Trip& trip, Side side);

/// Puts the steps of `edge` on that end.
void meet(Trip& trip, Side side, const Edge& edge);

}  // namespace skipper
