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

/// Between two vectors of pairs and the parts of their values.
SKIPPER_INLINE Complex<Vector> parted(Vector a, Vector b, Real sign) {
  return {unzip<0, 1, block_reals>(a, b), unzip<1, 1, block_reals>(a, b) * sign};
}
template <int half>
SKIPPER_INLINE Vector paired(Complex<Vector> parts) {
  return zip<half, block_reals>(parts.re, parts.im);
}

template <bool interleaved, int radix>
SKIPPER_INLINE void read_legs(Complex<Vector> (&x)[radix], std::byte* leg, Bytes stride, Real sign) {
  SKIPPER_UNROLL
  for (int q = 0; q < radix; ++q, advance(leg, stride)) {
    x[q] = interleaved ? parted(read(leg), read(leg + vector_bytes), sign) : read_parts(leg);
  }
}

template <bool interleaved, int radix>
SKIPPER_INLINE void write_legs(const Complex<Vector> (&x)[radix], std::byte* leg, Bytes stride, auto finish) {
  SKIPPER_UNROLL
  for (int q = 0; q < radix; ++q, advance(leg, stride)) {
    const Complex<Vector> y = finish(x[q], q);
    write(leg, interleaved ? paired<0>(y) : y.re);
    write(leg + vector_bytes, interleaved ? paired<1>(y) : y.im);
  }
}

SKIPPER_INLINE Complex<Vector> scaled(Complex<Vector> value, Real scale, Real sign) {
  return {value.re * scale, value.im * (sign * scale)};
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
[[gnu::flatten]] void run_stage(const Stage& stage) {
  const Legs in = stage.in;
  const Legs out = stage.out;
  const Bytes width = stage.lanes * complex_bytes;
  const auto sign = static_cast<Real>(stage.sign);
  const auto scale = static_cast<Real>(stage.scale);
  const bool scales = sign != 1 || scale != 1;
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
      const auto finish = [&](auto step) { write_legs<last>(x, target + column, out.leg_stride, step); };
      if constexpr (!last) {
        finish([&](Complex<Vector> y, int q) { return q == 0 ? y : y * twiddles[q - 1]; });
      } else if (scales) {
        finish([&](Complex<Vector> y, int /*q*/) { return scaled(y, scale, sign); });
      } else {
        finish([](Complex<Vector> y, int /*q*/) { return y; });
      }
      column += 2 * Bytes{vector_bytes};
    } while (column < width);
  }
}

template <int radix, bool turns>
void run_head(const Head& given) {
  const Head head = given;
  for (int next = head.begin; next < head.end; next += vector_reals) {
    const Bytes entry = next / vector_reals * (radix - 1);
    const int first = clamp(next, head.butterflies - vector_reals);
    if (head.ahead) prefetch_legs<radix>(head.ahead + first * radix * complex_bytes, 2 * Bytes{vector_bytes});
    Complex<Vector> x[radix];
    read_legs<true>(x, head.row + first * complex_bytes, head.butterflies * complex_bytes,
                    static_cast<Real>(head.sign));
    butterfly(x);
    SKIPPER_UNROLL
    for (int q = 1; q < radix; ++q) {
      x[q] = x[q] * read_parts(head.twiddles + ((turns ? 0 : entry) + q - 1) * 2 * vector_bytes);
      if (turns) x[q] = x[q] * static_cast<const Complex<Real>*>(head.turns)[entry + q - 1];
    }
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

/// Each row is read as squares of pairs, of which the last may overlap the one before it.
template <int length>
void run_short_rows(const ShortRows& given) {
  constexpr int squares = (length - 1) / vector_pairs + 1;
  ShortRows rows = given;
  const auto sign = static_cast<Real>(rows.sign);
  const auto scale = static_cast<Real>(rows.scale);
  Bytes from[vector_reals];
  Bytes to[vector_reals];
  for (int done = 0; done < rows.count; done += vector_reals) {
    if (done == 0 || done + vector_reals > rows.count) {
      // Spare lanes repeat the last row.
      for (int lane = 0; lane < vector_reals; ++lane) {
        from[lane] = clamp(lane, rows.count - done - 1) * rows.from_stride;
        to[lane] = clamp(lane, rows.count - done - 1) * rows.to_stride;
      }
    }
    if (rows.ahead != 0) {
      prefetch_legs<length>(rows.from + rows.ahead, 2 * Bytes{vector_bytes});
      prefetch_legs<length>(rows.to + rows.ahead, 2 * Bytes{vector_bytes});
    }
    Complex<Vector> x[length];
    Vector lower[vector_pairs];
    Vector upper[vector_pairs];
    SKIPPER_UNROLL
    for (int square = 0; square < squares; ++square) {
      const int point = clamp(square * vector_pairs, length - vector_pairs);
      SKIPPER_UNROLL
      for (int i = 0; i < vector_pairs; ++i) {
        lower[i] = read(rows.from + from[i] + point * complex_bytes);
        upper[i] = read(rows.from + from[i + vector_pairs] + point * complex_bytes);
      }
      transpose(lower);
      transpose(upper);
      SKIPPER_UNROLL
      for (int i = 0; i < vector_pairs; ++i) x[point + i] = parted(lower[i], upper[i], sign);
    }
    butterfly(x);
    SKIPPER_UNROLL
    for (int square = 0; square < squares; ++square) {
      const int point = clamp(square * vector_pairs, length - vector_pairs);
      SKIPPER_UNROLL
      for (int i = 0; i < vector_pairs; ++i) {
        lower[i] = paired<0>(scaled(x[point + i], scale, sign));
        upper[i] = paired<1>(scaled(x[point + i], scale, sign));
      }
      transpose(lower);
      transpose(upper);
      SKIPPER_UNROLL
      for (int i = 0; i < vector_pairs; ++i) {
        write(rows.to + to[i] + point * complex_bytes, lower[i]);
        write(rows.to + to[i + vector_pairs] + point * complex_bytes, upper[i]);
      }
    }
    rows.from += vector_reals * rows.from_stride;
    rows.to += vector_reals * rows.to_stride;
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
