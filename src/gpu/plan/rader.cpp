#include "gpu/plan/rader.hpp"

#include <numeric>

namespace skipper::gpu {

int rader_prime(const Pass& pass, Precision computed) {
  const int64_t length = pass.axes[0].length;
  return is_smooth(length, largest_butterfly(computed)) ? 0 : static_cast<int>(prime_factors(length).back());
}

RaderLayout::RaderLayout(const std::vector<int>& radices) : radices(radices), weights(radices.size()) {
  constexpr int least_padded = 6;
  for (int span = 1, d = static_cast<int>(radices.size()); d-- > 0; span *= radices[d]) {
    weights[d] = span = span < least_padded ? span : span | 1;
    zero_slot += (radices[d] - 1) * span;
  }
  ++zero_slot;
}

std::vector<std::uint16_t> RaderLayout::slots() const {
  const int prime = std::reduce(radices.begin(), radices.end(), 1, std::multiplies()) + 1;
  std::vector<std::uint16_t> slots(prime + 1, zero_slot);
  slots[prime] = zero_slot + 1;
  for (int q = 0; const int64_t power : generator_powers(prime)) {
    slots[power] = 0;
    for (int rest = q++, d = static_cast<int>(radices.size()); d-- > 0; rest /= radices[d])
      slots[power] += rest % radices[d] * weights[d];
  }
  return slots;
}

}  // namespace skipper::gpu
