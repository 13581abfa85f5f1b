// Lengths with no prime factor above 11, or above 5 for real transforms. Each is an odd one, doubled some times.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace skipper::python {

/// Visits each odd fast length up to `limit`.
template <class Visit>
void for_each_odd_fast_length(std::uint64_t limit, bool real, Visit visit) {
  const std::uint64_t limit_of_7_and_11 = real ? 1 : limit;
  for (std::uint64_t a = 1; a <= limit_of_7_and_11; a *= 11) {
    for (std::uint64_t b = a; b <= limit_of_7_and_11; b *= 7) {
      for (std::uint64_t c = b; c <= limit; c *= 5) {
        for (std::uint64_t d = c; d <= limit; d *= 3) visit(d);
      }
    }
  }
}

/// `odd`, doubled until it has as many bits as `target`: 5 becomes 80 for a target of 64 to 127.
inline std::uint64_t as_wide_as(std::uint64_t target, std::uint64_t odd) {
  return odd << (std::countl_zero(odd) - std::countl_zero(target));
}

/// `target` is under 2^60, here and below.
inline std::uint64_t next_fast_length(std::uint64_t target, bool real) {
  if (target == 0) return 0;
  // A length with more bits than the target cannot beat this one.
  std::uint64_t best = std::bit_ceil(target);
  for_each_odd_fast_length(best - 1, real, [&](std::uint64_t odd) {
    const std::uint64_t length = as_wide_as(target, odd);
    best = std::min(best, length >= target ? length : best);
  });
  return best;
}

inline std::uint64_t previous_fast_length(std::uint64_t target, bool real) {
  std::uint64_t best = 0;
  for_each_odd_fast_length(target, real, [&](std::uint64_t odd) {
    const std::uint64_t length = as_wide_as(target, odd);
    best = std::max(best, length <= target ? length : length / 2);
  });
  return best;
}

}  // namespace skipper::python
