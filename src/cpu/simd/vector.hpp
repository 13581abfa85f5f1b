// Vectors of the instruction set being compiled for. Everything under simd/ lives in that set's own namespace and
// calls no function of the standard library, so that no code is shared between instruction sets.
#pragma once

#include <utility>

#include "cpu/kernels.hpp"
#include "math/complex.hpp"

namespace skipper::cpu::SKIPPER_ISA {

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
#else
constexpr int vector_bytes = 16;
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int vector_registers = 32;
#else
constexpr int vector_registers = 16;
#endif

using Real = SKIPPER_REAL;
using Vector [[gnu::vector_size(vector_bytes)]] = Real;

constexpr Bytes real_bytes = sizeof(Real);
constexpr Bytes complex_bytes = 2 * real_bytes;
constexpr int vector_reals = vector_bytes / real_bytes;
constexpr int vector_pairs = vector_reals / 2;
/// Shuffles are cheapest within blocks of 16 bytes.
constexpr int block_reals = 16 / real_bytes;

SKIPPER_INLINE int clamp(int value, int highest) { return value < 0 ? 0 : value < highest ? value : highest; }

template <class Value = Vector>
SKIPPER_INLINE Value read(const std::byte* from) {
  Value value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
SKIPPER_INLINE void write(std::byte* to, Value value) {
  __builtin_memcpy(to, &value, sizeof value);
}

/// These touch only the first `reals` of a vector's place in memory. The rest is read as 0.
#ifdef __AVX512F__
SKIPPER_INLINE Vector read_some(const std::byte* from, int reals) {
  Vector value;
  const auto mask = static_cast<unsigned short>((1U << reals * (real_bytes / 4)) - 1);
  asm("vmovups %1, %0%{%2%}%{z%}" : "=v"(value) : "m"(*reinterpret_cast<const char(*)[64]>(from)), "Yk"(mask));
  return value;
}
SKIPPER_INLINE void write_some(std::byte* to, Vector value, int reals) {
  const auto mask = static_cast<unsigned short>((1U << reals * (real_bytes / 4)) - 1);
  asm("vmovups %1, %0%{%2%}" : "+m"(*reinterpret_cast<char(*)[64]>(to)) : "v"(value), "Yk"(mask));
}
#elif defined(__AVX2__)
SKIPPER_INLINE Vector read_some(const std::byte* from, int reals) {
  using Words [[gnu::vector_size(vector_bytes)]] = int;
  const Words mask = Words{0, 1, 2, 3, 4, 5, 6, 7} < static_cast<int>(reals * real_bytes / 4);
  Vector value;
  asm("vmaskmovps %1, %2, %0" : "=x"(value) : "m"(*reinterpret_cast<const char(*)[32]>(from)), "x"(mask));
  return value;
}
/// AMD's processors are slow at a masked store.
SKIPPER_INLINE void write_some(std::byte* to, Vector value, int reals) {
  using Doubles [[gnu::vector_size(vector_bytes)]] = double;
  if (reals == vector_reals) return write(to, value);
  const auto doubles = reinterpret_cast<Doubles>(value);
  const Bytes bytes = reals * real_bytes;
  auto half = __builtin_shufflevector(doubles, doubles, 0, 1);
  if ((bytes & 16) != 0) {
    write(to, half);
    half = __builtin_shufflevector(doubles, doubles, 2, 3);
  }
  if ((bytes & 8) != 0) write<double>(to + (bytes & 16), half[0]);
  if ((bytes & 4) != 0) write<Real>(to + bytes - 4, value[reals - 1]);
}
#else
[[gnu::noinline]] inline Vector read_part(const std::byte* from, int reals) {
  Vector value{};
  SKIPPER_UNROLL
  for (int i = 0; i < vector_reals - 1; ++i) {
    if (i < reals) value[i] = read<Real>(from + i * real_bytes);
  }
  return value;
}
[[gnu::noinline]] inline void write_part(std::byte* to, Vector value, int reals) {
  SKIPPER_UNROLL
  for (int i = 0; i < vector_reals - 1; ++i) {
    if (i < reals) write<Real>(to + i * real_bytes, value[i]);
  }
}
SKIPPER_INLINE Vector read_some(const std::byte* from, int reals) {
  return reals == vector_reals ? read(from) : read_part(from, reals);
}
SKIPPER_INLINE void write_some(std::byte* to, Vector value, int reals) {
  reals == vector_reals ? write(to, value) : write_part(to, value, reals);
}
#endif

/// Element i of the result is element source(i) of a and b laid end to end.
template <auto source, int... i>
SKIPPER_INLINE Vector shuffle(Vector a, Vector b, std::integer_sequence<int, i...> /*indices*/) {
  return __builtin_shufflevector(a, b, source(i)...);
}
template <auto source>
SKIPPER_INLINE Vector shuffle(Vector a, Vector b) {
  return shuffle<source>(a, b, std::make_integer_sequence<int, vector_reals>{});
}

/// Within each span of reals: the even (part 0) or odd (part 1) grains of a, and then those of b.
template <int part, int grain, int span>
SKIPPER_INLINE Vector unzip(Vector a, Vector b) {
  return shuffle<[](int i) {
    const int source = (i % span / grain * 2 + part) * grain + i % grain;
    return i / span * span + source % span + source / span * vector_reals;
  }>(a, b);
}

/// Within each span of reals: the lower (part 0) or upper (part 1) halves of a and b, interleaved.
template <int part, int span>
SKIPPER_INLINE Vector zip(Vector a, Vector b) {
  return shuffle<[](int i) { return i / span * span + (part * span + i % span) / 2 + i % 2 * vector_reals; }>(a, b);
}

/// The first (part 0) or second (part 1) of each pair of a, paired with that of b.
template <int part>
SKIPPER_INLINE Vector pair_up(Vector a, Vector b) {
  return shuffle<[](int i) { return i / 2 * 2 + part + i % 2 * vector_reals; }>(a, b);
}

/// The first of each pair in memory, twice. x86 does this as it loads.
SKIPPER_INLINE Vector read_firsts(const std::byte* from) {
  const Vector pairs = read(from);
#ifdef __AVX2__
  Vector firsts;
  if constexpr (real_bytes == 4) asm("vmovsldup %1, %0" : "=v"(firsts) : "vm"(pairs));
  if constexpr (real_bytes == 8) asm("vmovddup %1, %0" : "=v"(firsts) : "vm"(pairs));
  return firsts;
#else
  return pair_up<0>(pairs, pairs);
#endif
}

/// The same of the second, which may read one real further.
SKIPPER_INLINE Vector read_seconds(const std::byte* from) {
#ifdef __AVX2__
  if constexpr (real_bytes == 8) return read_firsts(from + real_bytes);
  Vector seconds;
  asm("vmovshdup %1, %0" : "=v"(seconds) : "m"(*reinterpret_cast<const char(*)[vector_bytes]>(from)));
  return seconds;
#else
  return pair_up<1>(read(from), read(from));
#endif
}

SKIPPER_INLINE Vector swap_parts(Vector a) {
  return shuffle<[](int i) { return i ^ 1; }>(a, a);
}

SKIPPER_INLINE Vector reverse_pairs(Vector a) {
  return shuffle<[](int i) { return i ^ (vector_reals - 2); }>(a, a);
}

/// Keeps the compiler from loading a value once for each use, which is slow where it straddles two lines.
SKIPPER_INLINE Vector in_register(Vector value) {
#ifdef __SSE2__
  asm("" : "+v"(value));
#endif
  return value;
}

SKIPPER_INLINE Vector broadcast(Real value) { return value - Vector{}; }
SKIPPER_INLINE Vector pairs_of(Real first, Real second) { return pair_up<0>(broadcast(first), broadcast(second)); }

/// Transposes a square of reals or of pairs. Each round trades one bit of the row's index for one of the column's.
template <int side, int round = 1>
SKIPPER_INLINE void transpose(Vector (&rows)[side]) {
  if constexpr (round < side) {
    constexpr int element = vector_reals / side;
    constexpr bool within_blocks = round * element < block_reals;
    constexpr int grain = within_blocks ? element : block_reals;
    constexpr int span = within_blocks ? block_reals : vector_reals;
    Vector next[side];
    SKIPPER_UNROLL
    for (int i = 0; i < side / 2; ++i) {
      next[i] = unzip<0, grain, span>(rows[2 * i], rows[2 * i + 1]);
      next[i + side / 2] = unzip<1, grain, span>(rows[2 * i], rows[2 * i + 1]);
    }
    SKIPPER_UNROLL
    for (int i = 0; i < side; ++i) rows[i] = next[i];
    transpose<side, 2 * round>(rows);
  }
}

SKIPPER_INLINE std::byte* slot(const Tile& tile, int point) { return tile.data + tile.slots[point] * tile.slot_bytes; }

SKIPPER_INLINE void move_on(Prefetch& prefetch, std::byte* at) {
  prefetch.at = at;
  if (at < prefetch.end) return;
  prefetch.at = prefetch.then;
  prefetch.end = prefetch.then_end;
  prefetch.then = nullptr;
}

/// Does the share of `prefetch` that goes with computing so many bytes.
SKIPPER_INLINE void keep_pace(Prefetch* prefetch, int bytes) {
  if (!prefetch || !prefetch->at) return;
  std::byte* at = prefetch->at;
  std::byte* const end = at + Bytes{(bytes * prefetch->pace + 1023) >> 10} * 64;
  if (prefetch->into_nearest_cache) {
    for (; at < end; at += 64) __builtin_prefetch(at, 0, 3);
  } else {
    for (; at < end; at += 64) __builtin_prefetch(at, 0, 2);
  }
  move_on(*prefetch, end);
}

/// Calls visit(at) for `at` from `begin` up to `end`, a vector apart. Each call computes so many vectors.
template <int vectors = 1>
SKIPPER_INLINE void along_row(Bytes begin, Bytes end, Prefetch* prefetch, auto visit) {
  constexpr Bytes piece = 1024 / vectors;
  for (Bytes at = begin; at < end;) {
    keep_pace(prefetch, piece * vectors);
    for (const Bytes stop = at + piece < end ? at + piece : end; at < stop; at += vector_bytes) visit(at);
  }
}

/// pointer += stride. Left to see through this, compilers keep every multiple of the stride on the stack.
SKIPPER_INLINE void advance(std::byte*& pointer, Bytes stride) {
  pointer += stride;
  asm("" : "+r"(pointer));
}

}  // namespace skipper::cpu::SKIPPER_ISA
