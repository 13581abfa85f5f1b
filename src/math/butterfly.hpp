// The forward DFT of N values held in registers, for any small N.
#pragma once

#include "math/complex.hpp"
#include "math/constants.hpp"

namespace skipper {

template <int N, class Lane>
SKIPPER_INLINE void butterfly(Complex<Lane> (&x)[N]);

namespace butterfly_detail {

SKIPPER_CONSTEXPR int smallest_prime(int n) {
  int prime = 2;
  while (n % prime != 0) ++prime;
  return prime;
}

/// A factor of n, coprime to the rest if there is such a one; n itself if it is prime.
SKIPPER_CONSTEXPR int first_factor(int n) {
  const int prime = smallest_prime(n);
  int power = prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return power;
  return n % 8 == 0 ? 4 : prime;
}

/// Pairs x[n] with x[N-n], whose roots are conjugates, which leaves only products with real constants.
template <int N, class Lane>
SKIPPER_INLINE void odd_prime(Complex<Lane> (&x)[N]) {
  constexpr Circle<Scalar<Lane>, N> circle;
  constexpr int pairs = N / 2;
  const Complex<Lane> first = x[0];
  Complex<Lane> sums[pairs];
  Complex<Lane> differences[pairs];
  SKIPPER_UNROLL
  for (int n = 1; n <= pairs; ++n) {
    sums[n - 1] = x[n] + x[N - n];
    differences[n - 1] = x[n] - x[N - n];
    x[0] = x[0] + sums[n - 1];
  }
  SKIPPER_UNROLL
  for (int k = 1; k <= pairs; ++k) {
    Complex<Lane> even = first + sums[0] * circle.cosine[k];
    Complex<Lane> odd = differences[0] * circle.sine[k];
    SKIPPER_UNROLL
    for (int n = 2; n <= pairs; ++n) {
      even = even + sums[n - 1] * circle.cosine[n * k % N];
      odd = odd + differences[n - 1] * circle.sine[n * k % N];
    }
    x[k] = even + times_minus_i(odd);
    x[N - k] = even - times_minus_i(odd);
  }
}

/// value · exp(-2πi k / N), where k is a constant once loops are unrolled.
template <int N, class Lane>
SKIPPER_INLINE Complex<Lane> rotated(Complex<Lane> value, int k, const Circle<Scalar<Lane>, N>& circle) {
  if (k == 0) return value;
  if (4 * k == N) return times_minus_i(value);
  if (8 * k == N) return (value + times_minus_i(value)) * circle.sine[k];
  if (8 * k == 3 * N) return (times_minus_i(value) - value) * circle.sine[k];
  return value * Complex<Scalar<Lane>>{circle.cosine[k], -circle.sine[k]};
}

/// N = A·B, as B transforms of length A and then A of length B. Coprime factors need no twiddles (Good and Thomas):
/// the input is read at (B·a + A·b) mod N, and frequency k is found at (k mod A, k mod B).
template <int A, int B, class Lane>
SKIPPER_INLINE void composite(Complex<Lane> (&x)[A * B]) {
  constexpr int n = A * B;
  constexpr bool coprime = B % smallest_prime(A) != 0;
  Complex<Lane> rows[A][B];
  SKIPPER_UNROLL
  for (int b = 0; b < B; ++b) {
    Complex<Lane> column[A];
    SKIPPER_UNROLL
    for (int a = 0; a < A; ++a) column[a] = x[coprime ? (B * a + A * b) % n : B * a + b];
    butterfly(column);
    SKIPPER_UNROLL
    for (int a = 0; a < A; ++a) rows[a][b] = column[a];
  }
  SKIPPER_UNROLL
  for (int a = 0; a < A; ++a) {
    if constexpr (!coprime) {
      constexpr Circle<Scalar<Lane>, n> circle;
      SKIPPER_UNROLL
      for (int b = 1; b < B; ++b) rows[a][b] = rotated(rows[a][b], a * b, circle);
    }
    butterfly(rows[a]);
  }
  SKIPPER_UNROLL
  for (int k = 0; k < n; ++k) x[k] = rows[k % A][coprime ? k % B : k / A];
}

}  // namespace butterfly_detail

/// Lengths to 4 are written out, because the others have many of them, and unrolling each would slow compilation.
template <int N, class Lane>
SKIPPER_INLINE void butterfly(Complex<Lane> (&x)[N]) {
  using namespace butterfly_detail;
  if constexpr (N == 2) {
    const Complex<Lane> difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  } else if constexpr (N == 3) {
    constexpr auto sine = static_cast<Scalar<Lane>>(constant_cosine(1, 12));
    const Complex<Lane> sum = x[1] + x[2];
    const Complex<Lane> even = x[0] + sum * Scalar<Lane>(-0.5);
    const Complex<Lane> odd = times_minus_i((x[1] - x[2]) * sine);
    x[0] = x[0] + sum;
    x[1] = even + odd;
    x[2] = even - odd;
  } else if constexpr (N == 4) {
    const Complex<Lane> even_sum = x[0] + x[2];
    const Complex<Lane> even_difference = x[0] - x[2];
    const Complex<Lane> odd_sum = x[1] + x[3];
    const Complex<Lane> odd_difference = times_minus_i(x[1] - x[3]);
    x[0] = even_sum + odd_sum;
    x[1] = even_difference + odd_difference;
    x[2] = even_sum - odd_sum;
    x[3] = even_difference - odd_difference;
  } else if constexpr (N > 4) {
    constexpr int factor = first_factor(N);
    if constexpr (factor == N) {
      odd_prime(x);
    } else {
      composite<factor, N / factor>(x);
    }
  }
}

}  // namespace skipper
