// The butterflies of one stage, with a transform in each lane.
#pragma once

#include "cpu/simd/vector.hpp"
#include "math/butterfly.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// The first stage parts real from imaginary within blocks, which permutes the lanes. The last puts them back.
template <int radix, bool first, bool last>
void run_stage(const Stage& stage) {
  const Legs in = stage.in;
  const Legs out = stage.out;
  const Bytes width = stage.lanes * complex_bytes;
  const auto sign = static_cast<Real>(stage.sign);
  const auto scale = static_cast<Real>(stage.scale);
  const Butterfly* const end = stage.butterflies + stage.count;
  for (const Butterfly* at = stage.butterflies; at != end; ++at) {
    const auto* twiddles = static_cast<const Complex<Real>*>(stage.twiddles) + at->twiddle;
    std::byte* const source = in.data + at->from * in.point_stride;
    std::byte* const target = out.data + at->to * out.point_stride;
    Bytes column = 0;
    do {
      Complex<Vector> x[radix];
      std::byte* leg = source + column;
      SKIPPER_UNROLL
      for (int q = 0; q < radix; ++q, advance(leg, in.leg_stride)) {
        const Vector a = read(leg);
        const Vector b = read(leg + vector_bytes);
        x[q].re = first ? unzip<0, 1, block_reals>(a, b) : a;
        x[q].im = first ? unzip<1, 1, block_reals>(a, b) * sign : b;
      }
      butterfly(x);
      leg = target + column;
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

}  // namespace skipper::cpu::SKIPPER_ISA
