#include "model/roots.hpp"

#include <cmath>
#include <numbers>

namespace skipper {

std::complex<double> exact_root(std::int64_t index, std::int64_t period) {
  // Whole quarter turns come off in integers, so that the angle that is rounded is at most π/4.
  index %= period;
  const std::int64_t quarters = (8 * index + period) / (2 * period);
  const long double angle = std::numbers::pi_v<long double> / 2 *
                            static_cast<long double>(4 * index - quarters * period) / static_cast<long double>(period);
  const auto cosine = static_cast<double>(std::cos(angle));
  const auto sine = static_cast<double>(std::sin(angle));
  switch (quarters % 4) {
    case 0: return {cosine, -sine};
    case 1: return {-sine, -cosine};
    case 2: return {-cosine, sine};
    default: return {sine, cosine};
  }
}

}  // namespace skipper
