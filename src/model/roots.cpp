#include "model/roots.hpp"

#include <numbers>

#include "math/root.hpp"

namespace skipper {

std::complex<double> exact_root(std::int64_t index, std::int64_t period) {
  // Whole quarter turns come off in integers, so that the angle that is rounded is at most π/4.
  index %= period;
  const std::int64_t quarters = (8 * index + period) / (2 * period);
  const long double angle = std::numbers::pi_v<long double> / 2 *
                            static_cast<long double>(4 * index - quarters * period) / static_cast<long double>(period);
  // Only the first terms need long double, whose own sine is slow.
  const long double square = angle * angle;
  const auto rounded = static_cast<double>(square);
  const auto cosine = static_cast<double>(1 + square * (square * taylor_series<4, 18>(rounded, 1.0 / 24) - 0.5L));
  const auto sine =
      static_cast<double>(angle + angle * square * (square * taylor_series<5, 19>(rounded, 1.0 / 120) - 1.0L / 6));
  switch (quarters % 4) {
    case 0: return {cosine, -sine};
    case 1: return {-sine, -cosine};
    case 2: return {-cosine, sine};
    default: return {sine, cosine};
  }
}

}  // namespace skipper
