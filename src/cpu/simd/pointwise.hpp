// Products and mixes. They have too little arithmetic to pay for parting real from imaginary, so they work on pairs.
#pragma once

#include "cpu/simd/vector.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// Complex factors, ready to multiply pairs by. `signs` is pairs of (-1, 1), or of (1, -1) for the conjugates.
struct Factor {
  Vector re;
  Vector signed_im;

  SKIPPER_INLINE Factor(Vector pairs, Vector signs)
      : re(pair_up<0>(pairs, pairs)), signed_im(pair_up<1>(pairs, pairs) * signs) {}
  SKIPPER_INLINE Factor(const std::byte* one, Vector signs)
      : re(broadcast(read<Real>(one))), signed_im(read<Real>(one + real_bytes) * signs) {}

  [[nodiscard]] SKIPPER_INLINE Vector times(Vector pairs) const { return pairs * re + swap_parts(pairs) * signed_im; }
};

SKIPPER_INLINE Vector factor_signs(bool conjugate) { return conjugate ? pairs_of(1, -1) : pairs_of(-1, 1); }

template <bool by_lane, bool by_point>
void multiply_by(const Product& given) {
  const Product product = given;
  const Vector signs = factor_signs(product.conjugate_factors);
  for (int point = 0; point < product.points; ++point) {
    const std::byte* const from = slot(product.from, point);
    std::byte* const to = slot(product.to, point);
    const Factor common =
        by_point ? Factor(product.point_factors + point * product.point_factor_stride, signs) : Factor(signs, signs);
    for (Bytes column = 0; column < product.lanes * complex_bytes; column += vector_bytes) {
      Vector value = read(from + column);
      if constexpr (by_lane) {
        value = Factor(read(product.lane_factors + point * product.lane_factor_stride + column), signs).times(value);
      }
      write(to + column, by_point ? common.times(value) : value);
    }
  }
}

inline void run_product(const Product& product) {
  if (!product.lane_factors) return multiply_by<false, true>(product);
  if (!product.point_factors) return multiply_by<true, false>(product);
  multiply_by<true, true>(product);
}

/// mix() of math/real.hpp, on pairs.
SKIPPER_INLINE void mix_pairs(Vector& low, Vector& high, const Factor& root, Real factor) {
  const Vector conjugates = pairs_of(1, -1);
  const Vector even = (low + high * conjugates) * factor;
  const Vector odd = root.times(low - high * conjugates);
  low = even + odd * factor;
  high = (even - odd * factor) * conjugates;
}

SKIPPER_INLINE Vector real_parts(Vector pairs) { return pair_up<0>(pairs, Vector{}); }

inline void mix_tile(const Mix& given, const Tile& given_tile, int lanes) {
  const Mix mix = given;
  const Tile tile = given_tile;
  const Vector signs = factor_signs(mix.inverse);
  const Real factor = mix.untangles ? 0.5 : 1;
  const Bytes width = lanes * complex_bytes;
  for (Bytes column = 0; column < width; column += vector_bytes) {
    std::byte* const first = slot(tile, 0) + column;
    std::byte* const last = slot(tile, mix.length) + column;
    write(last, mix.untangles ? read(first) : real_parts(read(last)));
    if (!mix.untangles) write(first, real_parts(read(first)));
  }
  for (int k = 0; 2 * k <= mix.length; ++k) {
    const Factor root(mix.roots + k * complex_bytes, signs);
    std::byte* const lower = slot(tile, k);
    std::byte* const upper = slot(tile, mix.length - k);
    for (Bytes column = 0; column < width; column += vector_bytes) {
      Vector low = read(lower + column);
      Vector high = read(upper + column);
      mix_pairs(low, high, root, factor);
      write(lower + column, low);
      write(upper + column, high);
    }
  }
}

[[gnu::flatten]] inline void mix_row(const Mix& given, std::byte* from, std::byte* to) {
  const Mix mix = given;
  const Vector signs = factor_signs(mix.inverse);
  const Real factor = mix.untangles ? 0.5 : 1;
  const Bytes end = mix.length * complex_bytes;
  const Real first = read<Real>(from);
  const Real second = read<Real>(from + (mix.untangles ? real_bytes : end));
  const auto mix_at = [&](Bytes lower) {
    const Bytes upper = end - lower - vector_bytes + complex_bytes;
    Vector low = read(from + lower);
    Vector high = reverse_pairs(read(from + upper));
    mix_pairs(low, high, Factor(read(mix.roots + lower), signs), factor);
    write(to + upper, reverse_pairs(high));
    write(to + lower, low);
  };
  if (mix.untangles) write(from + end, Complex<Real>{});
  const Bytes middle = (mix.length / 2 + 1 - vector_pairs) * complex_bytes;
  for (Bytes lower = 0; lower < middle; lower += vector_bytes) mix_at(lower);
  mix_at(middle);
  if (mix.untangles) {
    write(to, Complex<Real>{first + second, 0});
    write(to + end, Complex<Real>{first - second, 0});
  } else {
    write(to, Complex<Real>{first + second, mix.inverse ? first - second : second - first});
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
