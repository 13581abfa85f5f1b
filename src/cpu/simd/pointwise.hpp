// Products and real steps. They have too little arithmetic to pay for parting real from imaginary, so they work on
// pairs.
#pragma once

#include "cpu/simd/paired.hpp"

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

inline void multiply_rows(const RowProduct& given) {
  const RowProduct product = given;
  const Vector signs = factor_signs(product.conjugate_factors);
  const Bytes whole = product.from.length / vector_pairs * Bytes{vector_bytes};
  const int rest = product.from.length % vector_pairs * 2;
  for (int row = 0; row < product.from.rows; ++row) {
    const std::byte* const from = product.from.data + row * product.from.stride;
    const std::byte* const factors = product.factors + row * product.factor_stride;
    std::byte* const to = product.to + row * product.to_stride;
    const auto times_factors = [&](Bytes at, Vector values) {
      return values * read_firsts(factors + at) + swap_parts(values) * (read_seconds(factors + at) * signs);
    };
    along_row(0, whole, product.prefetch,
              [&](Bytes at) { write(to + at, times_factors(at, in_register(read(from + at)))); });
    if (rest != 0) write_some(to + whole, times_factors(whole, read_some(from + whole, rest)), rest);
  }
}

/// real_step() of math/real.hpp, on pairs.
SKIPPER_INLINE void real_step_pairs(Vector& low, Vector& high, const Factor& root, Real factor) {
  const Vector conjugates = pairs_of(1, -1);
  const Vector even = (low + high * conjugates) * factor;
  const Vector odd = root.times(low - high * conjugates);
  low = even + odd * factor;
  high = (even - odd * factor) * conjugates;
}

SKIPPER_INLINE Vector real_parts(Vector pairs) { return pair_up<0>(pairs, Vector{}); }

inline void real_step_tile(const RealStep& given, const Tile& given_tile, int lanes) {
  const RealStep real_step = given;
  const Tile tile = given_tile;
  const Vector signs = factor_signs(real_step.inverse);
  const Real factor = real_step.postprocesses ? 0.5 : 1;
  const Bytes width = lanes * complex_bytes;
  for (Bytes column = 0; column < width; column += vector_bytes) {
    std::byte* const first = slot(tile, 0) + column;
    std::byte* const last = slot(tile, real_step.length) + column;
    write(last, real_step.postprocesses ? read(first) : real_parts(read(last)));
    if (!real_step.postprocesses) write(first, real_parts(read(first)));
  }
  for (int k = 0; 2 * k <= real_step.length; ++k) {
    const Factor root(real_step.roots + k * complex_bytes, signs);
    std::byte* const lower = slot(tile, k);
    std::byte* const upper = slot(tile, real_step.length - k);
    for (Bytes column = 0; column < width; column += vector_bytes) {
      Vector low = read(lower + column);
      Vector high = read(upper + column);
      real_step_pairs(low, high, root, factor);
      write(lower + column, low);
      write(upper + column, high);
    }
  }
}

/// With s = conj z[M-k] and t = weight·(z[k] - s), half of the step is s + t at k, and conj(z[k] - t) at M - k.
template <bool postprocesses>
[[gnu::flatten]] void real_step_rows_as(const RowRealStep& given) {
  const RowRealStep real_step = given;
  constexpr Real factor = postprocesses ? 1 : 2;
  const Vector conjugates = pairs_of(1, -1);
  const Bytes end = real_step.from.length * complex_bytes;
  const Bytes mirror = end - vector_bytes + complex_bytes;
  const Bytes middle = (real_step.from.length / 2 + 1 - vector_pairs) * complex_bytes;
  for (int row = 0; row < real_step.from.rows; ++row) {
    const std::byte* const from = real_step.from.data + row * real_step.from.stride;
    std::byte* const to = real_step.to + row * real_step.to_stride;
    const Real first = read<Real>(from);
    const Real second = read<Real>(from + (postprocesses ? real_bytes : end));
    const auto step_at = [&](Bytes lower, Vector low, Vector reversed_high) {
      const Vector high = reverse_pairs(reversed_high);
      const Vector difference = low - high * conjugates;
      const std::byte* const weights = real_step.weights + (lower - complex_bytes);
      const Vector t = times_pairs(difference, read_firsts(weights), read_seconds(weights));
      write(to + mirror - lower, reverse_pairs((low * factor - t) * conjugates));
      write(to + lower, high * (conjugates * factor) + t);
    };
    // The middle vectors overlap their neighbours.
    const Vector middle_low = read(from + middle);
    const Vector middle_high = read(from + mirror - middle);
    along_row<2>(complex_bytes, middle, real_step.prefetch,
                 [&](Bytes lower) { step_at(lower, in_register(read(from + lower)), read(from + mirror - lower)); });
    step_at(middle, middle_low, middle_high);
    if (postprocesses) {
      write(to, Complex<Real>{first + second, 0});
      write(to + end, Complex<Real>{first - second, 0});
    } else {
      write(to, Complex<Real>{first + second, real_step.inverse ? first - second : second - first});
    }
  }
}

inline void real_step_rows(const RowRealStep& real_step) {
  real_step.postprocesses ? real_step_rows_as<true>(real_step) : real_step_rows_as<false>(real_step);
}

inline void scale_rows(const Block& given, double scale) {
  const Block block = given;
  const Vector factor = broadcast(static_cast<Real>(scale));
  const Bytes last = (block.length - vector_pairs) * complex_bytes;
  for (int row = 0; row < block.rows; ++row) {
    std::byte* const values = block.data + row * block.stride;
    const Vector overlapping = read(values + last);
    for (Bytes at = 0; at < last; at += vector_bytes) write(values + at, read(values + at) * factor);
    write(values + last, overlapping * factor);
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
