// The ways to write a forward transform as trips. An inverse real transform is the adjoint of a forward one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/trip.hpp"

namespace skipper {

/// An axis to transform.
struct Line {
  std::size_t dimension;
  int64_t length;
  /// Real samples to a half spectrum.
  bool real;
};

/// All of `lines` on chip at once, if butterflies for primes up to `largest_prime` can do them.
std::optional<Trips> together(std::span<const Line> lines, int largest_prime);

/// The likely ways to do `line` with its length, or that of its convolution, split into `parts` factors.
std::vector<Trips> in_parts(const Line& line, int parts, int largest_prime);

/// Moves the `length` values along `dimension` as they are.
Trip copy(std::size_t dimension, int64_t length);

}  // namespace skipper
