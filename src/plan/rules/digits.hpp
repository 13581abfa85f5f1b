// A length as a product of digits. With 12 = 4 × 3, sample 3a + b and frequency i + 4j each have a first digit below 4
// and a second below 3. The first digit of a sample counts most, and that of a frequency least.
#pragma once

#include <span>

#include "model/factors.hpp"

namespace skipper {

using Digits = std::vector<std::int64_t>;

inline std::int64_t sample_weight(const Digits& digits, std::size_t i) {
  return product_of(std::span(digits).subspan(i + 1));
}
inline std::int64_t frequency_weight(const Digits& digits, std::size_t i) {
  return product_of(std::span(digits).first(i));
}

/// The most even ways to write n as `count` digits above 1.
std::vector<Digits> splits(std::int64_t n, int count);

}  // namespace skipper
