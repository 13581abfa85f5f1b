// Transforms that are too small for stages: one butterfly, or products with the transform's matrix.
#pragma once

#include "cpu/simd/paired.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// So many bytes at the start of a vector, and zeros after them.
template <Bytes bytes>
SKIPPER_INLINE Vector read_lowest(const std::byte* from) {
#ifdef __AVX2__
  Vector value;
  const auto& place = *reinterpret_cast<const char(*)[bytes]>(from);
  if constexpr (bytes == 4) asm("vmovss %1, %x0" : "=x"(value) : "m"(place));
  if constexpr (bytes == 8) asm("vmovsd %1, %x0" : "=x"(value) : "m"(place));
  if constexpr (bytes == 16) asm("vmovups %1, %x0" : "=x"(value) : "m"(place));
  return value;
#else
  using Doubles [[gnu::vector_size(vector_bytes)]] = double;
  if constexpr (bytes == 8) return reinterpret_cast<Vector>(Doubles{read<double>(from)});
  return bytes == 16 ? read(from) : Vector{read<Real>(from)};
#endif
}

template <Bytes bytes>
SKIPPER_INLINE void write_lowest(std::byte* to, Vector value) {
  using Doubles [[gnu::vector_size(vector_bytes)]] = double;
  const auto doubles = reinterpret_cast<Doubles>(value);
  if constexpr (bytes == 4) write<Real>(to, value[0]);
  if constexpr (bytes == 8) write<double>(to, doubles[0]);
  if constexpr (bytes == 16) write(to, __builtin_shufflevector(doubles, doubles, 0, 1));
}

/// Each vector holds one value. Real samples are taken as complex ones, and the compiler drops what is not stored.
template <int length, bool from_reals, bool to_reals>
[[gnu::flatten]] void run_lone_butterfly(const LoneButterfly& given, const std::byte* from, std::byte* to) {
  const LoneButterfly call = given;
  const Vector signs = direction_signs(to_reals || (!from_reals && call.inverse));
  const auto value = [&](int n, bool is_real) {
    const std::byte* const place = from + n * call.from_stride;
    return is_real ? read_lowest<real_bytes>(place) : read_lowest<complex_bytes>(place);
  };
  Pairs x[length];
  repeat<length>([&](int n) {
    const bool is_mirrored = to_reals && 2 * n > length;
    const Vector values = value(is_mirrored ? length - n : n, from_reals || (to_reals && 2 * n % length == 0));
    x[n] = {is_mirrored ? values * pairs_of(1, -1) : values, signs};
  });
  butterfly(x);
  repeat<from_reals ? length / 2 + 1 : length>(
      [&](int k) { write_lowest<to_reals ? real_bytes : complex_bytes>(to + k * call.to_stride, x[k].values); });
}

template <int length>
constexpr LoneKernels lone_kernels() {
  if constexpr (length == 0 || vector_bytes > 32) {
    return {};
  } else {
    return {run_lone_butterfly<length, false, false>, run_lone_butterfly<length, true, false>,
            run_lone_butterfly<length, false, true>};
  }
}

/// `rows` of the product at once. The terms take turns at several sums if there are registers for that, which
/// shortens their chains and lessens their rounding.
template <int vectors, int rows>
SKIPPER_INLINE void multiply_block(const MatrixProduct& product, const std::byte* left, const std::byte* right,
                                   std::byte* to) {
  constexpr int chains = rows * vectors <= 2 ? 4 : rows * vectors <= most_matrix_vectors / 2 ? 2 : 1;
  const Bytes last = product.row_bytes - vector_bytes;
  const auto column = [&](int vector) { return vector + 1 < vectors ? Bytes{vector} * vector_bytes : last; };
  Vector sums[chains][rows][vectors]{};
  const auto add = [&](int chain, int term) {
    repeat<rows>([&](int row) {
      const Vector factor = broadcast(read<Real>(left + row * product.left_stride + term));
      repeat<vectors>([&](int vector) { sums[chain][row][vector] += factor * read(right + column(vector)); });
    });
    right += product.right_stride;
  };
  const int* term = product.terms;
  const int* const end = term + product.term_count;
  for (; term + chains <= end; term += chains) repeat<chains>([&](int chain) { add(chain, term[chain]); });
  for (; term != end; ++term) add(0, *term);
  repeat<rows * vectors>([&](int i) {
    const auto sum = [&](int chain) { return sums[chain % chains][i / vectors][i % vectors]; };
    write(to + i / vectors * product.to_stride + column(i % vectors), chains == 1 ? sum(0)
                                                                      : chains == 2
                                                                          ? sum(0) + sum(1)
                                                                          : (sum(0) + sum(2)) + (sum(1) + sum(3)));
  });
}

template <int vectors>
[[gnu::flatten, gnu::noinline]] void multiply_row(const MatrixProduct& product, const std::byte* left,
                                                  const std::byte* right, std::byte* to) {
  multiply_block<vectors, 1>(product, left, right, to);
}

template <int vectors>
[[gnu::flatten]] void multiply_matrices(const MatrixProduct& given, const std::byte* left, const std::byte* right,
                                        std::byte* to) {
  constexpr int block = vectors <= 2 ? 4 : vectors <= 4 ? 2 : 1;
  const MatrixProduct product = given;
  Bytes row = 0;
  for (; block > 1 && row + block <= product.rows; row += block)
    multiply_block<vectors, block>(product, left + row * product.left_stride, right, to + row * product.to_stride);
  for (; row < product.rows; ++row)
    multiply_row<vectors>(product, left + row * product.left_stride, right, to + row * product.to_stride);
}

}  // namespace skipper::cpu::SKIPPER_ISA
