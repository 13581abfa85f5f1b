// Butterflies on values that stay interleaved. Parting them takes twice the registers and twice the lanes, and in a
// short transform more shuffles than its few twiddles do.
#pragma once

#include "cpu/simd/legs.hpp"

namespace skipper {
namespace cpu::SKIPPER_ISA {
struct Interleaved;
}

template <>
struct ScalarOf<cpu::SKIPPER_ISA::Interleaved> {
  using Type = cpu::SKIPPER_ISA::Real;
};

/// Lets the shared butterflies work on a vector of pairs, in either direction.
template <>
struct Complex<cpu::SKIPPER_ISA::Interleaved> {
  using Real = cpu::SKIPPER_ISA::Real;
  cpu::SKIPPER_ISA::Vector values;
  /// Pairs of (1, -1), or of (-1, 1) to conjugate every root. All values of a transform share one register for it.
  cpu::SKIPPER_ISA::Vector signs;

  friend SKIPPER_INLINE Complex operator+(Complex a, Complex b) { return {a.values + b.values, a.signs}; }
  friend SKIPPER_INLINE Complex operator-(Complex a, Complex b) { return {a.values - b.values, a.signs}; }
  friend SKIPPER_INLINE Complex operator*(Complex a, Real factor) { return {a.values * factor, a.signs}; }
  friend SKIPPER_INLINE Complex operator*(Complex a, Complex<Real> root) {
    return {a.values * root.re - cpu::SKIPPER_ISA::swap_parts(a.values) * (a.signs * root.im), a.signs};
  }
  friend SKIPPER_INLINE Complex scaled_sum(Complex a, Real factor, Complex c) { return a * factor + c; }
  friend SKIPPER_INLINE Complex times_minus_i(Complex a) {
    return {cpu::SKIPPER_ISA::swap_parts(a.values) * a.signs, a.signs};
  }
};

namespace cpu::SKIPPER_ISA {

using Pairs = Complex<Interleaved>;

/// Vectors that cover `count` values. The last overlaps the one before it if it has to.
constexpr int vectors_for(int count) { return (count + vector_pairs - 1) / vector_pairs; }
constexpr int first_in_vector(int vector, int count) {
  return vector * vector_pairs < count - vector_pairs ? vector * vector_pairs : count - vector_pairs;
}

/// Calls visit(i) for i below `count`, unrolled.
template <int count>
SKIPPER_INLINE void repeat(auto visit) {
  SKIPPER_UNROLL
  for (int i = 0; i < count; ++i) visit(i);
}

SKIPPER_INLINE Vector reverse(Vector a) {
  return shuffle<[](int i) { return vector_reals - 1 - i; }>(a, a);
}

/// A vector of scalars `stride` apart.
SKIPPER_INLINE Vector gather(const std::byte* from, Bytes stride) {
  constexpr Bytes reach = vector_bytes - real_bytes;
  if (stride == real_bytes) return read(from);
  if (stride == 0) return broadcast(read<Real>(from));
  if (stride == -real_bytes) return reverse(read(from - reach));
  if (stride == complex_bytes)
    return shuffle<[](int i) { return 2 * i + i / vector_pairs; }>(read(from), read(from + reach));
  Vector values;
  repeat<vector_reals>([&](int i) { values[i] = read<Real>(from + i * stride); });
  return values;
}

SKIPPER_INLINE Vector direction_signs(bool inverse) { return inverse ? pairs_of(-1, 1) : pairs_of(1, -1); }

/// Times complex factors, each of whose parts fills both places of a pair.
SKIPPER_INLINE Vector times_pairs(Vector values, Vector reals, Vector imaginaries) {
  Vector result = swap_parts(values) * imaginaries;
#ifdef __FMA__
  if constexpr (real_bytes == 4) asm("vfmaddsub231ps %2, %1, %0" : "+v"(result) : "v"(values), "v"(reals));
  if constexpr (real_bytes == 8) asm("vfmaddsub231pd %2, %1, %0" : "+v"(result) : "v"(values), "v"(reals));
  return result;
#else
  return values * reals + result * pairs_of(-1, 1);
#endif
}

}  // namespace cpu::SKIPPER_ISA
}  // namespace skipper
