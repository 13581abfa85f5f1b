// Moves between a tile and the scalars that a map picks, for points and lanes that all lie in one piece of that map.
#pragma once

#include "cpu/simd/legs.hpp"
#include "cpu/simd/paired.hpp"

namespace skipper::cpu::SKIPPER_ISA {

SKIPPER_INLINE void scatter(std::byte* to, Bytes stride, Vector values) {
  if (stride == real_bytes) return write(to, values);
  if (stride == -real_bytes) return write(to - (vector_bytes - real_bytes), reverse(values));
  repeat<vector_reals>([&](int i) { write<Real>(to + i * stride, values[i]); });
}

template <bool stores>
[[gnu::flatten]] void move_mapped(const MappedMove& given) {
  const MappedMove move = given;
  const auto times = [](Parts y, const double(&factors)[2]) {
    return Parts{y.re * static_cast<Real>(factors[0]), y.im * static_cast<Real>(factors[1])};
  };
  for (int point = 0; point < move.points; ++point) {
    for (int next = 0; next < move.lanes; next += vector_reals) {
      const int lane = clamp(next, move.lanes - vector_reals);
      const auto place = [&](const Grid& grid) {
        return grid.data + point * grid.point_stride + lane * grid.lane_stride;
      };
      const auto twisted = [&](Parts y) {
        if (!move.twists.data) return y;
        const Bytes stride = move.twists.lane_stride;
        return y * Parts{gather(place(move.twists), stride), gather(place(move.twists) + real_bytes, stride)};
      };
      std::byte* const values = slot(move.tile, point) + lane * complex_bytes;
      const auto& [re, im] = move.parts;
      if constexpr (stores) {
        const Parts pairs = read_parts(values);
        const Parts parts{unzip<0, 1, vector_reals>(pairs.re, pairs.im), unzip<1, 1, vector_reals>(pairs.re, pairs.im)};
        const Parts y = times(twisted(times(parts, move.inner)), move.outer);
        if (re.data) scatter(place(re), re.lane_stride, y.re);
        if (im.data) scatter(place(im), im.lane_stride, y.im);
      } else {
        const auto take = [&](const Grid& grid) {
          return grid.data ? gather(place(grid), grid.lane_stride) : Vector{};
        };
        const Parts y = times(twisted(times({take(re), take(im)}, move.outer)), move.inner);
        write_parts(values, {zip<0, vector_reals>(y.re, y.im), zip<1, vector_reals>(y.re, y.im)});
      }
    }
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
