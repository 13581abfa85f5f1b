// Roots of unity at compile time. Devices have no long double, so they are summed in 64-bit fixed point.
#pragma once

#include "math/complex.hpp"

namespace skipper {
namespace fixed_point {

/// 63 bits after the point.
using Number = unsigned long long;
constexpr Number one = 1ULL << 63;
constexpr Number quarter_pi = 0x6487ED5110B4611AULL;

SKIPPER_CONSTEXPR Number multiply(Number a, Number b) {
  constexpr Number low = 0xFFFFFFFF;
  const Number cross = ((a >> 32) * (b & low) >> 1) + ((a & low) * (b >> 32) >> 1) + ((a & low) * (b & low) >> 33);
  return ((a >> 32) * (b >> 32) << 1) + (cross >> 30);
}

/// The Taylor series of cos x (first = 0) or sin x / x (first = 1), for x up to π/4.
SKIPPER_CONSTEXPR Number series(Number x, Number first) {
  const Number square = multiply(x, x);
  Number sum = one;
  for (Number n = 20 + first; n > first; n -= 2) sum = one - multiply(square, sum) / (n * (n - 1));
  return sum;
}

}  // namespace fixed_point

/// cos(2π index / period), for index in [0, period).
SKIPPER_CONSTEXPR double constant_cosine(int index, int period) {
  using namespace fixed_point;
  if (2 * index > period) return constant_cosine(period - index, period);
  if (4 * index > period) return -constant_cosine(period - 2 * index, 2 * period);
  const bool as_sine = 8 * index > period;
  const Number eighths = as_sine ? 2 * period - 8 * index : 8 * index;
  const Number angle = quarter_pi / period * eighths + quarter_pi % period * eighths / period;
  return static_cast<double>(as_sine ? multiply(angle, series(angle, 1)) : series(angle, 0)) / static_cast<double>(one);
}

/// cos and sin of 2πk / n, for k in [0, n).
template <class Real>
SKIPPER_CONSTEXPR Complex<Real> circle_point(int k, int n) {
  if (2 * k > n) {
    const Complex<Real> mirrored = circle_point<Real>(n - k, n);
    return {mirrored.re, -mirrored.im};
  }
  return {static_cast<Real>(constant_cosine(k, n)),
          static_cast<Real>(constant_cosine((4 * k + 3 * n) % (4 * n), 4 * n))};
}

/// exp(-2πi k / n), for any k from 0 on.
template <class Real>
SKIPPER_CONSTEXPR Complex<Real> unit_point(int k, int n) {
  const Complex<Real> point = circle_point<Real>(k % n, n);
  return {point.re, -point.im};
}

/// All N of circle_point().
template <class Real, int N>
struct Circle {
  Real cosine[N]{};
  Real sine[N]{};

  SKIPPER_CONSTEXPR Circle() {
    for (int k = 0; k < N; ++k) {
      const Complex<Real> point = 2 * k > N ? Complex<Real>{cosine[N - k], -sine[N - k]} : circle_point<Real>(k, N);
      cosine[k] = point.re;
      sine[k] = point.im;
    }
  }
};

}  // namespace skipper
