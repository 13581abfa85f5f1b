#include "model/roots.hpp"

#include <gtest/gtest.h>

#include <numbers>

namespace skipper {
namespace {

TEST(Roots, AreRoundedAlmostAsWellAsTheyCanBe) {
  for (const std::int64_t period : {1LL, 8LL, 1000LL, 65537LL, 3LL << 39}) {
    for (std::int64_t index = 0; index < period; index += 1 + period / 9973) {
      const auto error = std::complex<long double>(exact_root(index, period)) -
                         std::polar(1.0L, -2 * std::numbers::pi_v<long double> * index / period);
      ASSERT_LE(std::max(std::abs(error.real()), std::abs(error.imag())), 0.55L / (1LL << 53))
          << index << '/' << period;
    }
  }
}

}  // namespace
}  // namespace skipper
