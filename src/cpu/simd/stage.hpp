// The butterflies of one stage, with a transform in each lane.
#pragma once

#include "cpu/simd/vector.hpp"
#include "math/butterfly.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// Real parts leave imaginary ones within blocks, which is cheap but permutes the lanes.
constexpr int neighbour_in_lane(int lane) {
  constexpr int pairs = block_reals / 2;
  return lane / block_reals * pairs + lane % pairs + lane / pairs % 2 * vector_pairs;
}

SKIPPER_INLINE Complex<Vector> read_parts(const std::byte* from) { return {read(from), read(from + vector_bytes)}; }

template <bool interleaved, int radix>
SKIPPER_INLINE void read_legs(Complex<Vector> (&x)[radix], std::byte* leg, Bytes stride, Real sign) {
  SKIPPER_UNROLL
  for (int q = 0; q < radix; ++q, advance(leg, stride)) {
    const auto [a, b] = x[q] = read_parts(leg);
    if (interleaved) x[q] = {unzip<0, 1, block_reals>(a, b), unzip<1, 1, block_reals>(a, b) * sign};
  }
}

template <int radix>
SKIPPER_INLINE void prefetch_legs(std::byte* leg, Bytes stride) {
  SKIPPER_UNROLL
  for (int q = 0; q < radix; ++q, advance(leg, stride)) {
    __builtin_prefetch(leg, 0, 2);
    if (vector_bytes == 64) __builtin_prefetch(leg + vector_bytes, 0, 2);
  }
}

template <int radix, bool first, bool last>
void run_stage(const Stage& stage) {
  const Legs in = stage.in;
  const Legs out = stage.out;
  const Bytes width = stage.lanes * complex_bytes;
  const auto sign = static_cast<Real>(stage.sign);
  const auto scale = static_cast<Real>(stage.scale);
  const Butterfly* const end = stage.butterflies + stage.count;
  Columns ahead = stage.ahead;
  for (const Butterfly* at = stage.butterflies; at != end; ++at, ahead.data += radix * ahead.point_stride) {
    const auto* twiddles = static_cast<const Complex<Real>*>(stage.twiddles) + at->twiddle;
    std::byte* const source = in.data + at->from * in.point_stride;
    std::byte* const target = out.data + at->to * out.point_stride;
    Bytes column = 0;
    do {
      if (ahead.data) prefetch_legs<radix>(ahead.data + column, ahead.point_stride);
      Complex<Vector> x[radix];
      read_legs<first>(x, source + column, in.leg_stride, sign);
      butterfly(x);
      std::byte* leg = target + column;
      SKIPPER_UNROLL
      for (int q = 0; q < radix; ++q, advance(leg, out.leg_stride)) {
        Complex<Vector> y = x[q];
        if constexpr (last) {
          const Vector re = y.re * scale;
          const Vector im = y.im * (sign * scale);
          y = {zip<0, block_reals>(re, im), zip<1, block_reals>(re, im)};
        } else if (q > 0) {
          y = y * twiddles[q - 1];
        }
        write(leg, y.re);
        write(leg + vector_bytes, y.im);
      }
      column += 2 * Bytes{vector_bytes};
    } while (column < width);
  }
}

template <int radix, bool turns>
void run_head(const Head& given) {
  Head head = given;
  const auto* turn = static_cast<const Complex<Real>*>(head.turns);
  for (int next = 0; next < head.butterflies; next += vector_reals) {
    const int first = clamp(next, head.butterflies - vector_reals);
    if (head.ahead) prefetch_legs<radix>(head.ahead + first * radix * complex_bytes, 2 * Bytes{vector_bytes});
    Complex<Vector> x[radix];
    read_legs<true>(x, head.row + first * complex_bytes, head.butterflies * complex_bytes,
                    static_cast<Real>(head.sign));
    butterfly(x);
    SKIPPER_UNROLL
    for (int q = 1; q < radix; ++q) {
      x[q] = x[q] * read_parts(head.twiddles + (q - 1) * 2 * vector_bytes);
      if (turns) x[q] = x[q] * *turn++;
    }
    if (!turns) head.twiddles += (radix - 1) * 2 * vector_bytes;
    SKIPPER_UNROLL
    for (int part = 0; part < 2 * ((radix - 1) / vector_reals + 1); ++part) {
      Vector square[vector_reals];
      SKIPPER_UNROLL
      for (int lane = 0; lane < vector_reals; ++lane) {
        const int q = part / 2 * vector_reals + neighbour_in_lane(lane);
        square[lane] = q >= radix ? Vector{} : part % 2 == 0 ? x[q].re : x[q].im;
      }
      transpose(square);
      SKIPPER_UNROLL
      for (int lane = 0; lane < vector_reals; ++lane) {
        write(slot(head.tile, first + neighbour_in_lane(lane)) + part * vector_bytes, square[lane]);
      }
    }
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
