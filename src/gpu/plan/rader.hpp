// Where the values of a prime rest in shared memory, when stages do its DFT by the correlation of plan/rules/rader.cpp.
//
// Sample g^q rests in the slot of q all along, and frequency g^q ends there. So the correlation is plain stages over
// the digits of q, and every other stage looks the prime's slots up in a table. Sample 0 has a slot after the rest.
#pragma once

#include <cstdint>
#include <vector>

#include "model/pass.hpp"

namespace skipper::gpu {

/// The butterfly of a larger prime would not fit in a thread's registers.
constexpr int largest_butterfly(Precision computed) { return computed == Precision::f64 ? 31 : 61; }

/// The prime of the pass's first axis that is larger than that, or else 0.
int rader_prime(const Pass& pass, Precision computed);

struct RaderLayout {
  /// What padding and the two spare slots can add at the most.
  static constexpr double most_growth = 1.25;

  /// Their product is the prime less 1.
  explicit RaderLayout(const std::vector<int>& radices);

  /// For each value below the prime, and for the prime itself, which stands for a Nyquist bin.
  [[nodiscard]] std::vector<std::uint16_t> slots() const;

  std::vector<int> radices;
  /// For each digit of q, the slots that one step passes. They are odd, against bank conflicts, where that is cheap.
  std::vector<int> weights;
  int zero_slot = 0;
};

}  // namespace skipper::gpu
