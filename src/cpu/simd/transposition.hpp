// Transposes a matrix from one array to another.
#pragma once

#include "cpu/simd/paired.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// It goes by squares of whole cache lines, since rows that are a power of two apart push each other out of the cache.
template <int element_reals>
[[gnu::flatten]] void transpose_matrix(const Transposition& given) {
  constexpr int side = vector_reals / element_reals;
  constexpr Bytes bytes = element_reals * real_bytes;
  constexpr int line = 64 / bytes;
  const Transposition job = given;
  const auto move_square = [&](Bytes row, Bytes column) {
    Vector square[side];
    Cursor from{job.from.data + row * job.from.stride + column * bytes, job.from.stride};
    Cursor to{job.to + column * job.to_stride + row * bytes, job.to_stride};
    repeat<side>([&](int i) { square[i] = read(from(i)); });
    transpose(square);
    repeat<side>([&](int i) { write(to(i), square[i]); });
  };
  for (int top = 0; top < job.from.rows; top += line) {
    for (int left = 0; left < job.from.length; left += line) {
      for (int column = left; column < left + line && column < job.from.length; column += side) {
        for (int row = top; row < top + line && row < job.from.rows; row += side)
          move_square(clamp(row, job.from.rows - side), clamp(column, job.from.length - side));
      }
    }
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
