// Contiguous rows that fit the registers, done whole by one kernel.
#pragma once

#include "cpu/simd/paired.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// The first radix of the cheapest two stages that both fill their vectors, or 0.
constexpr int short_row_radix(int length) {
  int best = 0;
  int least = 0;
  constexpr int fewest = vector_pairs < 2 ? 2 : vector_pairs;
  for (int radix = largest_radix; radix >= fewest; --radix) {
    const int rest = length / radix;
    if (length % radix != 0 || rest < fewest || rest > largest_radix) continue;
    const int work = vectors_for(rest) * radix * (radix + 16) + vectors_for(radix) * rest * (rest + 12);
    if (best == 0 || work < least) best = radix, least = work;
  }
  return best;
}

/// Butterflies down a vector of columns, twiddled(q, output), and a transpose: put(column, part, outputs).
template <int radix>
SKIPPER_INLINE void transposing_butterfly(auto take, auto twiddled, auto put) {
  Vector x[radix];
  stream_butterfly<radix>(take, [&](int q, Pairs y) { x[q] = q == 0 ? y.values : twiddled(q, y.values); });
  repeat<vectors_for(radix)>([&](int part) {
    Vector square[vector_pairs];
    repeat<vector_pairs>([&](int i) { square[i] = x[first_in_vector(part, radix) + i]; });
    transpose(square);
    repeat<vector_pairs>([&](int i) { put(i, part, square[i]); });
  });
}

/// A row as a matrix of `radix` by `rest`: butterflies down its columns, twiddles, a transpose, and butterflies again.
template <int radix, int rest>
[[gnu::flatten]] void run_within_rows(const ShortRows& rows, std::byte* from, std::byte* to) {
  constexpr int lines = (radix * rest * complex_bytes + 63) / 64;
  const Vector signs = direction_signs(rows.inverse);
  const Bytes from_stride = rows.from_stride;
  const Bytes to_stride = rows.to_stride;
  const Bytes ahead = rows.ahead;
  const std::byte* const table = rows.twiddles;
  for (int left = rows.count; left > 0; --left, from += from_stride, to += to_stride) {
    if (ahead != 0) {
      repeat<lines>([&](Bytes line) {
        __builtin_prefetch(from + ahead * from_stride + 64 * line);
        __builtin_prefetch(to + ahead * to_stride + 64 * line);
      });
    }
    Vector transposed[vectors_for(radix)][rest];
    repeat<vectors_for(rest)>([&](int vector) {
      const int first = first_in_vector(vector, rest);
      transposing_butterfly<radix>(
          [&](int q) { return Pairs{read(from + (q * rest + first) * complex_bytes), signs}; },
          [&](int q, Vector y) {
            const Parts twiddle = read_parts(table + (vector * (radix - 1) + q - 1) * parts_bytes);
            return y * twiddle.re + swap_parts(y) * twiddle.im;
          },
          [&](int column, int part, Vector outputs) { transposed[part][first + column] = outputs; });
    });
    repeat<vectors_for(radix)>([&](int part) {
      std::byte* const first = to + first_in_vector(part, radix) * complex_bytes;
      stream_butterfly<rest>([&](int q) { return Pairs{transposed[part][q], signs}; },
                             [&](int q, Pairs y) { write(first + q * radix * complex_bytes, y.values); });
    });
  }
}

/// One butterfly, with a row in each pair of the vectors.
template <int length>
[[gnu::flatten]] void run_across_rows(const ShortRows& given, std::byte* first_from, std::byte* first_to) {
  constexpr int lines = (length * vector_bytes + 63) / 64;
  const ShortRows rows = given;
  const Vector signs = direction_signs(rows.inverse);
  const auto run = [&](std::byte* from, std::byte* to, auto row_in_pair) {
    Pairs x[length];
    repeat<vectors_for(length)>([&](int vector) {
      const int point = first_in_vector(vector, length);
      Vector square[vector_pairs];
      repeat<vector_pairs>(
          [&](int i) { square[i] = read(from + row_in_pair(i) * rows.from_stride + point * complex_bytes); });
      transpose(square);
      repeat<vector_pairs>([&](int i) { x[point + i] = {square[i], signs}; });
    });
    butterfly(x);
    repeat<vectors_for(length)>([&](int vector) {
      const int point = first_in_vector(vector, length);
      Vector square[vector_pairs];
      repeat<vector_pairs>([&](int i) { square[i] = x[point + i].values; });
      transpose(square);
      repeat<vector_pairs>(
          [&](int i) { write(to + row_in_pair(i) * rows.to_stride + point * complex_bytes, square[i]); });
    });
  };
  // Spare pairs repeat the last row. There is one copy of the code, so that every row is rounded alike.
  for (int done = 0; done < rows.count;) {
    const int last = clamp(rows.count - done, vector_pairs) - 1;
    std::byte* from = first_from + done * rows.from_stride;
    std::byte* to = first_to + done * rows.to_stride;
    do {
      if (rows.ahead != 0) {
        repeat<lines>([&](Bytes line) {
          __builtin_prefetch(from + rows.ahead * rows.from_stride + 64 * line);
          __builtin_prefetch(to + rows.ahead * rows.to_stride + 64 * line);
        });
      }
      run(from, to, [&](int pair) { return pair < last ? pair : last; });
      from += vector_pairs * rows.from_stride;
      to += vector_pairs * rows.to_stride;
      done += vector_pairs;
    } while (done + vector_pairs <= rows.count);
  }
}

template <int length>
constexpr ShortRowKernel short_row_kernel() {
  constexpr int radix = short_row_radix(length);
  constexpr bool fills_vectors = radix != 0 && radix % vector_pairs == 0 && length % (radix * vector_pairs) == 0;
  if constexpr (length <= largest_radix && length >= vector_pairs && !fills_vectors) {
    return {run_across_rows<length>, length};
  } else if constexpr (radix != 0 && length <= 16 * vector_pairs) {
    return {run_within_rows<radix, length / radix>, radix};
  } else {
    return {};
  }
}

}  // namespace skipper::cpu::SKIPPER_ISA
