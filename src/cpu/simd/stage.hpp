// The butterflies of one stage, with a transform in each lane.
#pragma once

#include "cpu/simd/legs.hpp"

namespace skipper::cpu::SKIPPER_ISA {

template <int radix, bool first, bool last>
[[gnu::flatten]] void run_stage(const Stage& stage) {
  const Legs in = stage.in;
  const Legs out = stage.out;
  const Bytes width = stage.lanes * complex_bytes;
  const Bytes run_bytes = stage.run_lanes * complex_bytes;
  const auto sign = static_cast<Real>(stage.sign);
  const auto scale = static_cast<Real>(stage.scale);
  const bool scales = sign != 1 || scale != 1;
  const Butterfly* const end = stage.butterflies + stage.count;
  Columns ahead = stage.ahead;
  for (const Butterfly* at = stage.butterflies; at != end; ++at, ahead.data += radix * ahead.point_stride) {
    const auto* twiddles = static_cast<const Complex<Real>*>(stage.twiddles) + at->twiddle;
    std::byte* const source = in.data + at->from * in.point_stride;
    std::byte* target = out.data + at->to * out.point_stride;
    Bytes column = 0;
    Bytes run_end = run_bytes;
    do {
      if (ahead.data) prefetch_legs<radix>(ahead.data + column, ahead.point_stride);
      keep_pace(stage.prefetch, radix * parts_bytes);
      Cursor from{source + column, in.leg_stride};
      Cursor to{target + column, out.leg_stride};
      const auto take = [&](int q) { return first ? read_pairs(from(q), sign) : read_parts(from(q)); };
      if constexpr (!last) {
        stream_butterfly<radix>(take, [&](int q, Parts y) { write_parts(to(q), q == 0 ? y : y * twiddles[q - 1]); });
      } else if (scales) {
        stream_butterfly<radix>(take, [&](int q, Parts y) { write_pairs(to(q), scaled(y, scale, sign)); });
      } else {
        stream_butterfly<radix>(take, [&](int q, Parts y) { write_pairs(to(q), y); });
      }
      column += parts_bytes;
      if (last && !first && column == run_end) {
        run_end += run_bytes;
        target += stage.run_gap;
      }
    } while (column < width);
  }
}

template <int radix>
[[gnu::flatten]] void run_head(const Head& given) {
  constexpr int vectors = (radix - 1) / vector_reals + 1;
  const Head head = given;
  const auto sign = static_cast<Real>(head.sign);
  for (int row = 0; row < head.rows; ++row) {
    const auto* turn = static_cast<const Complex<Real>*>(head.turns) + head.begin / vector_reals * Bytes{radix - 1};
    for (int next = head.begin; next < head.end; next += vector_reals, turn += radix - 1) {
      const Bytes first = next < head.butterflies - vector_reals ? next : head.butterflies - vector_reals;
      keep_pace(head.prefetch, radix * parts_bytes);
      Cursor from{head.row + row * head.row_stride + first * complex_bytes, head.butterflies * complex_bytes};
      Parts x[radix];
      stream_butterfly<radix>([&](int q) { return read_pairs(from(q), sign); },
                              [&](int q, Parts y) {
                                x[q] = q == 0 ? y : y * read_parts(head.twiddles + (q - 1) * parts_bytes) * turn[q - 1];
                              });
      std::byte* slots[vector_reals];
      SKIPPER_UNROLL
      for (int lane = 0; lane < vector_reals; ++lane) {
        slots[lane] = head.tile.data + row * vectors * parts_bytes +
                      head.tile.slots[first + neighbour_in_lane(lane)] * head.tile.slot_bytes;
      }
      SKIPPER_UNROLL
      for (int part = 0; part < 2 * vectors; ++part) {
        Vector square[vector_reals];
        SKIPPER_UNROLL
        for (int lane = 0; lane < vector_reals; ++lane) {
          const int q = part / 2 * vector_reals + neighbour_in_lane(lane);
          square[lane] = q >= radix ? Vector{} : part % 2 == 0 ? x[q].re : x[q].im;
        }
        transpose(square);
        SKIPPER_UNROLL
        for (int lane = 0; lane < vector_reals; ++lane) write(slots[lane] + part * vector_bytes, square[lane]);
      }
    }
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
