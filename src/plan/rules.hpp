// The ways to write a forward transform as trips. An inverse real transform is the adjoint of a forward one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/lines.hpp"

namespace skipper {

/// All of `lines` on chip at once, if butterflies for primes up to `largest_prime` can do them.
std::optional<Trips> together(std::span<const Line> lines, int largest_prime);

/// The likely ways to do `line` with its length, or that of its convolution, split into `parts` factors.
std::vector<Trips> in_parts(const Line& line, int parts, int largest_prime);

/// The same for a convolution along a smooth line, from its samples to `output`. The table of the trip that multiplies
/// has the digits of this line alone.
std::vector<Trips> convolution_in_parts(const Line& line, const Edge& output, int parts, int largest_prime);

/// Only the multiplication of a convolution, on the spectrum of `line`.
Trip multiplication(const Line& line);

/// Moves what `trip` stores as it is.
Trip copy_after(const Trip& trip);

}  // namespace skipper
