// A stage whose radix is any odd prime. It is odd_prime() of math/butterfly.hpp with loops, and roots from a table.
#pragma once

#include "cpu/simd/legs.hpp"

namespace skipper::cpu::SKIPPER_ISA {

[[gnu::flatten]] inline void run_prime_stage(const Stage& given) {
  const Stage stage = given;
  const int radix = stage.prime.radix;
  const int pairs = radix / 2;
  const auto sign = static_cast<Real>(stage.sign);
  const auto scale = static_cast<Real>(stage.scale);
  for (int index = 0; index < stage.count; ++index) {
    const Butterfly at = stage.butterflies[index];
    const auto* twiddles = static_cast<const Complex<Real>*>(stage.twiddles) + at.twiddle;
    std::byte* source = stage.in.data + at.from * stage.in.point_stride;
    std::byte* target = stage.out.data + at.to * stage.out.point_stride;
    const auto take = [&](int q) {
      const std::byte* const leg = source + q * stage.in.leg_stride;
      return stage.prime.first ? read_pairs(leg, sign) : read_parts(leg);
    };
    const auto put = [&](int q, Parts y) {
      std::byte* const leg = target + q * stage.out.leg_stride;
      if (stage.prime.last) return write_pairs(leg, scaled(y, scale, sign));
      write_parts(leg, q == 0 ? y : y * twiddles[q - 1]);
    };
    for (int lane = 0, run_end = stage.run_lanes; lane < stage.lanes;) {
      keep_pace(stage.prefetch, radix * parts_bytes);
      Parts sums[largest_prime / 2];
      Parts differences[largest_prime / 2];
      const Parts first = take(0);
      Parts total = first;
      for (int n = 0; n < pairs; ++n) {
        const Parts low = take(n + 1);
        const Parts high = take(radix - 1 - n);
        sums[n] = low + high;
        differences[n] = low - high;
        total = total + sums[n];
      }
      put(0, total);
      const auto* roots = static_cast<const Complex<Real>*>(stage.prime.roots);
      for (int k = 1; k <= pairs; k += prime_outputs) {
        Parts even[prime_outputs]{};
        Parts odd[prime_outputs]{};
        for (int n = 0; n < pairs; ++n, roots += prime_outputs) {
          SKIPPER_UNROLL
          for (int i = 0; i < prime_outputs; ++i) even[i] = even[i] + sums[n] * roots[i].re;
          SKIPPER_UNROLL
          for (int i = 0; i < prime_outputs; ++i) odd[i] = odd[i] - differences[n] * roots[i].im;
        }
        SKIPPER_UNROLL
        for (int i = 0; i < prime_outputs; ++i) {
          if (k + i > pairs) break;
          put(k + i, first + even[i] + times_minus_i(odd[i]));
          put(radix - k - i, first + even[i] - times_minus_i(odd[i]));
        }
      }
      lane += vector_reals;
      source += parts_bytes;
      target += parts_bytes + (lane == run_end ? stage.run_gap : 0);
      if (lane == run_end) run_end += stage.run_lanes;
    }
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
