// Between arrays and tiles. Each function loads or stores, and all of them copy exactly, so any may stand for another.
#pragma once

#include "cpu/simd/paired.hpp"
#include "model/half.hpp"

namespace skipper::cpu::SKIPPER_ISA {

template <bool stores, class Stored>
SKIPPER_INLINE void move_scalar(std::byte* array, Bytes offset, std::byte* lane) {
  if constexpr (stores) {
    if (array) write(array + offset, static_cast<Stored>(read<Real>(lane)));
  } else {
    write(lane, array ? static_cast<Real>(read<Stored>(array + offset)) : 0);
  }
}

template <bool stores, class Stored>
void move_scalars(const Move& given) {
  const Move move = given;
  for (int point = 0; point < move.points; ++point) {
    std::byte* lane = slot(move.tile, point);
    Bytes offset = point * move.point_stride;
    for (int i = 0; i < move.lanes; ++i, lane += complex_bytes, offset += move.lane_stride) {
      move_scalar<stores, Stored>(move.real, offset, lane);
      move_scalar<stores, Stored>(move.imaginary, offset, lane + real_bytes);
    }
    if constexpr (!stores) {
      for (int i = move.lanes; i < move.padded_lanes; i += vector_pairs, lane += vector_bytes) {
        write_some(lane, Vector{}, 2 * clamp(move.padded_lanes - i, vector_pairs));
      }
    }
  }
}

/// Lanes are neighbours in an interleaved array.
template <bool stores>
void move_columns(const Move& given) {
  const Move move = given;
  const int whole = move.lanes / vector_pairs * vector_pairs;
  for (int point = 0; point < move.points; ++point) {
    std::byte* const array = move.real + point * move.point_stride;
    std::byte* const to = stores ? array : slot(move.tile, point);
    const std::byte* const from = stores ? slot(move.tile, point) : array;
    int lane = 0;
    SKIPPER_NO_UNROLL
    for (; lane < whole; lane += vector_pairs) write(to + lane * complex_bytes, read(from + lane * complex_bytes));
    for (const int end = stores ? move.lanes : move.padded_lanes; lane < end; lane += vector_pairs) {
      const Vector value = read_some(from + lane * complex_bytes, 2 * clamp(move.lanes - lane, vector_pairs));
      write_some(to + lane * complex_bytes, value, 2 * clamp(end - lane, vector_pairs));
    }
  }
}

/// Lanes are neighbours in an interleaved array, last first, and fill a vector at least.
template <bool stores>
void move_mirrored_columns(const Move& given) {
  const Move move = given;
  for (int point = 0; point < move.points; ++point) {
    for (int next = 0; next < move.lanes; next += vector_pairs) {
      const int lane = clamp(next, move.lanes - vector_pairs);
      std::byte* const array = move.real + point * move.point_stride - (lane + vector_pairs - 1) * complex_bytes;
      std::byte* const lanes = slot(move.tile, point) + lane * complex_bytes;
      write(stores ? array : lanes, reverse_pairs(read(stores ? lanes : array)));
    }
  }
}

/// Lanes are neighbours in a real array, or in two.
template <bool stores>
[[gnu::flatten]] void move_planar_columns(const Move& given) {
  const Move move = given;
  const int end = stores ? move.lanes : move.padded_lanes;
  for (int point = 0; point < move.points; ++point) {
    std::byte* const first = slot(move.tile, point);
    const auto move_vector = [&](int lane, int reals, int lower, int upper) {
      const Bytes offset = point * move.point_stride + lane * real_bytes;
      std::byte* const lanes = first + lane * complex_bytes;
      if constexpr (stores) {
        const Vector a = read_some(lanes, lower);
        const Vector b = read_some(lanes + vector_bytes, upper);
        write_some(move.real + offset, unzip<0, 1, vector_reals>(a, b), reals);
        if (move.imaginary) write_some(move.imaginary + offset, unzip<1, 1, vector_reals>(a, b), reals);
      } else {
        const Vector re = read_some(move.real + offset, reals);
        const Vector im = move.imaginary ? read_some(move.imaginary + offset, reals) : Vector{};
        write_some(lanes, zip<0, vector_reals>(re, im), lower);
        write_some(lanes + vector_bytes, zip<1, vector_reals>(re, im), upper);
      }
    };
    int lane = 0;
    for (; lane + vector_reals <= move.lanes; lane += vector_reals)
      move_vector(lane, vector_reals, vector_reals, vector_reals);
    for (; lane < end; lane += vector_reals) {
      move_vector(lane, clamp(move.lanes - lane, vector_reals), 2 * clamp(end - lane, vector_pairs),
                  2 * clamp(end - lane - vector_pairs, vector_pairs));
    }
  }
}

/// Lanes are every other scalar of a real array, or of two, and fill their vectors.
inline void load_spaced_columns(const Move& given) {
  const Move move = given;
  for (int point = 0; point < move.points; ++point) {
    for (Bytes column = 0; column < move.lanes * complex_bytes; column += parts_bytes) {
      const Bytes offset = point * move.point_stride + column;
      const Vector re = gather(move.real + offset, complex_bytes);
      const Vector im = move.imaginary ? gather(move.imaginary + offset, complex_bytes) : Vector{};
      write_parts(slot(move.tile, point) + column, {zip<0, vector_reals>(re, im), zip<1, vector_reals>(re, im)});
    }
  }
}

/// Up to a vector's length of up to vector_pairs rows of an array. `whole` spares the checks.
template <bool whole>
struct Square {
  int rows;
  int reals;
  Vector vectors[vector_pairs];

  SKIPPER_INLINE void load(std::byte* array, Bytes stride) {
    SKIPPER_UNROLL
    for (int row = 0; row < vector_pairs; ++row, advance(array, stride)) {
      vectors[row] = whole ? read(array) : row < rows ? read_some(array, reals) : Vector{};
    }
    transpose(vectors);
  }

  SKIPPER_INLINE void store(std::byte* array, Bytes stride) {
    transpose(vectors);
    SKIPPER_UNROLL
    for (int row = 0; row < vector_pairs; ++row, advance(array, stride)) {
      if (whole) {
        write(array, vectors[row]);
      } else if (row < rows) {
        write_some(array, vectors[row], reals);
      }
    }
  }
};

/// The square of rows that starts at `point` and `lane`. In real arrays, a pair is two points.
template <bool stores, bool planar, bool whole>
SKIPPER_INLINE void move_square(const Move& move, int point, int lane) {
  constexpr int most_points = planar ? vector_reals : vector_pairs;
  const int points = whole ? most_points : clamp(move.points - point, most_points);
  const int tile_reals = 2 * clamp((stores ? move.lanes : move.padded_lanes) - lane, vector_pairs);
  const Bytes offset = point * move.point_stride + lane * move.lane_stride;
  const auto lanes = [&](int i) { return slot(move.tile, point + i) + lane * complex_bytes; };
  Square<whole> re{clamp(move.lanes - lane, vector_pairs), planar ? points : 2 * points, {}};
  Square<whole> im = re;
  if constexpr (stores) {
    const auto take = [&](int i) {
      return whole ? read(lanes(i)) : i < points ? read_some(lanes(i), tile_reals) : Vector{};
    };
    SKIPPER_UNROLL
    for (int i = 0; i < vector_pairs; ++i) {
      re.vectors[i] = planar ? pair_up<0>(take(2 * i), take(2 * i + 1)) : take(i);
      if (planar) im.vectors[i] = pair_up<1>(take(2 * i), take(2 * i + 1));
    }
    re.store(move.real + offset, move.lane_stride);
    if (planar && move.imaginary) im.store(move.imaginary + offset, move.lane_stride);
  } else {
    const auto put = [&](int i, Vector value) {
      if (whole) return write(lanes(i), value);
      if (i < points) write_some(lanes(i), value, tile_reals);
    };
    re.load(move.real + offset, move.lane_stride);
    if (planar && move.imaginary) im.load(move.imaginary + offset, move.lane_stride);
    SKIPPER_UNROLL
    for (int i = 0; i < vector_pairs; ++i) {
      if (planar) put(2 * i, pair_up<0>(re.vectors[i], im.vectors[i]));
      put(planar ? 2 * i + 1 : i, planar ? pair_up<1>(re.vectors[i], im.vectors[i]) : re.vectors[i]);
    }
  }
}

/// Points are neighbours in the array.
template <bool stores, bool planar>
[[gnu::flatten]] void move_rows(const Move& given) {
  const Move move = given;
  constexpr int step = planar ? vector_reals : vector_pairs;
  for (int lane = 0; lane < (stores ? move.lanes : move.padded_lanes); lane += vector_pairs) {
    int point = 0;
    if (lane + vector_pairs <= move.lanes) {
      for (; point + step <= move.points; point += step) move_square<stores, planar, true>(move, point, lane);
    }
    for (; point < move.points; point += step) move_square<stores, planar, false>(move, point, lane);
  }
}

/// Loads what is missing.
inline void clear(const Move& given) {
  const Move move = given;
  for (int point = 0; point < move.points; ++point) {
    std::byte* const lanes = slot(move.tile, point);
    for (int lane = 0; lane < move.padded_lanes; lane += vector_pairs) {
      write_some(lanes + lane * complex_bytes, Vector{}, 2 * clamp(move.padded_lanes - lane, vector_pairs));
    }
  }
}

template <bool stores>
void copy(const Move& move) {
  if (!move.real) return clear(move);
  if constexpr (real_bytes == 4) {
    if (move.half_precision) return move_scalars<stores, Float16>(move);
  }
  if (move.imaginary == move.real + real_bytes) {
    if (move.lane_stride == complex_bytes) return move_columns<stores>(move);
    if (move.point_stride == complex_bytes) return move_rows<stores, false>(move);
    if (move.lane_stride == -complex_bytes && move.lanes >= vector_pairs &&
        (stores || move.lanes == move.padded_lanes)) {
      return move_mirrored_columns<stores>(move);
    }
  }
  if (move.lane_stride == real_bytes) return move_planar_columns<stores>(move);
  if (move.point_stride == real_bytes) return move_rows<stores, true>(move);
  if (!stores && move.lane_stride == complex_bytes && move.lanes % vector_reals == 0 && move.lanes == move.padded_lanes)
    return load_spaced_columns(move);
  move_scalars<stores, Real>(move);
}

inline void apply_factors(const Move& given) {
  if (given.real_factor == 1 && given.imaginary_factor == 1) return;
  const Move move = given;
  const Vector factors = pairs_of(move.real_factor, move.imaginary_factor);
  for (int point = 0; point < move.points; ++point) {
    for (int lane = 0; lane < move.lanes; lane += vector_pairs) {
      std::byte* const lanes = slot(move.tile, point) + lane * complex_bytes;
      const int reals = 2 * clamp(move.lanes - lane, vector_pairs);
      write_some(lanes, read_some(lanes, reals) * factors, reals);
    }
  }
}

inline void load(const Move& move) {
  copy<false>(move);
  apply_factors(move);
}

inline void store(const Move& move) {
  apply_factors(move);
  copy<true>(move);
}

/// Arm cores notice by themselves when whole lines are overwritten.
inline void stream(std::byte* to, const std::byte* from, Bytes bytes, Prefetch* prefetch) {
  const Bytes to_line = -reinterpret_cast<Bytes>(to) & 63;
  const Bytes begin = to_line < bytes ? to_line : bytes;
  const Bytes end = begin + (bytes - begin) / 64 * 64;
  const auto copy_part = [&](Bytes at, Bytes stop) {
    for (; at < stop; at += real_bytes) write(to + at, read<Real>(from + at));
  };
  copy_part(0, begin);
  along_row(begin, end, prefetch, [&](Bytes at) {
#if defined(__AVX2__)
    asm("vmovntps %1, %0" : "=m"(*reinterpret_cast<char(*)[vector_bytes]>(to + at)) : "v"(read(from + at)));
#elif defined(__SSE2__)
    asm("movntps %1, %0" : "=m"(*reinterpret_cast<char(*)[vector_bytes]>(to + at)) : "x"(read(from + at)));
#else
    write(to + at, read(from + at));
#endif
  });
  copy_part(end, bytes);
}

inline void finish_streams() {
#ifdef __SSE2__
  asm volatile("sfence" ::: "memory");
#endif
}

}  // namespace skipper::cpu::SKIPPER_ISA
