// Stockham's autosort stages over one contiguous row. The head has neighbouring butterflies in its lanes, and
// transposes them on the way out. From there on the lanes hold the head's outputs, which share every twiddle.
#pragma once

#include "cpu/simd/paired.hpp"

namespace skipper::cpu::SKIPPER_ISA {

/// How a group of values is held between stages. With real and imaginary parts in vectors of their own, nothing is
/// shuffled; but pairs take half the lanes, which more lengths can fill.
struct InParts {
  static constexpr int width = vector_reals;
  static constexpr int vectors = 2;

  static SKIPPER_INLINE Parts from_array(const std::byte* from) { return read_pairs(from, 1); }
  static SKIPPER_INLINE void to_array(std::byte* to, Parts y) { write_pairs(to, y); }
  static SKIPPER_INLINE Parts get(const std::byte* from) { return read_parts(from); }
  static SKIPPER_INLINE void put(std::byte* to, Parts y) { write_parts(to, y); }
  static SKIPPER_INLINE Parts times_each(Parts y, const std::byte* factors) { return y * read_parts(factors); }
  static SKIPPER_INLINE Parts times_one(Parts y, const std::byte* factor) {
    return y * *reinterpret_cast<const Complex<Real>*>(factor);
  }
  static SKIPPER_INLINE Vector vector(Parts y, int which) { return which == 0 ? y.re : y.im; }
  static constexpr int neighbour(int lane) { return neighbour_in_lane(lane); }
};

struct InPairs {
  static constexpr int width = vector_pairs;
  static constexpr int vectors = 1;

  static SKIPPER_INLINE Pairs from_array(const std::byte* from) { return get(from); }
  static SKIPPER_INLINE void to_array(std::byte* to, Pairs y) { put(to, y); }
  static SKIPPER_INLINE Pairs get(const std::byte* from) { return {read(from), direction_signs(false)}; }
  static SKIPPER_INLINE void put(std::byte* to, Pairs y) { write(to, y.values); }
  static SKIPPER_INLINE Pairs times_each(Pairs y, const std::byte* factors) {
    return {times_pairs(y.values, read_firsts(factors), read_seconds(factors)), y.signs};
  }
  static SKIPPER_INLINE Pairs times_one(Pairs y, const std::byte* factor) {
    return {times_pairs(y.values, broadcast(read<Real>(factor)), broadcast(read<Real>(factor + real_bytes))), y.signs};
  }
  static SKIPPER_INLINE Vector vector(Pairs y, int /*which*/) { return y.values; }
  static constexpr int neighbour(int lane) { return lane; }
};

template <int radix>
struct InputLegs {
  Bytes wrap;
  Bytes stride;

  template <auto take>
  SKIPPER_INLINE void butterfly(std::byte* first, auto put) const {
    Cursor rest{first + wrap, stride};
    stream_butterfly<radix>([&](int q) { return take(q == 0 ? first : rest(q)); }, put);
  }
};

template <class Form, int radix>
[[gnu::flatten]] void run_row_head(const RowStage& stage, std::byte* from, std::byte* to, Prefetch* prefetch) {
  constexpr int width = Form::width;
  constexpr Bytes group_bytes = width * complex_bytes;
  constexpr int groups = (radix + width - 1) / width;
  const InputLegs<radix> legs{stage.wrap, stage.stride};
  const Bytes last = stage.leg_bytes - group_bytes;
  const std::byte* twiddles = stage.twiddles;
  for (Bytes next = 0; next < last + group_bytes; next += group_bytes, twiddles += (radix - 1) * group_bytes) {
    const Bytes at = next < last ? next : last;
    keep_pace(prefetch, radix * group_bytes);
    decltype(Form::get(from)) x[radix];
    legs.template butterfly<Form::from_array>(
        from + at, [&](int q, auto y) { x[q] = q == 0 ? y : Form::times_each(y, twiddles + (q - 1) * group_bytes); });
    repeat<groups * Form::vectors>([&](int part) {
      const int first = clamp(part / Form::vectors * width, radix - width);
      Vector square[width];
      repeat<width>(
          [&](int lane) { square[lane] = Form::vector(x[first + Form::neighbour(lane)], part % Form::vectors); });
      transpose(square);
      repeat<width>([&](int lane) {
        write(to + (at * width + Form::neighbour(lane) * group_bytes) * groups + Bytes{part} * vector_bytes,
              square[lane]);
      });
    });
  }
}

template <class Form, int radix>
[[gnu::flatten]] void run_row_middle(const RowStage& stage, std::byte* from, std::byte* to, Prefetch* prefetch) {
  constexpr Bytes group_bytes = Form::width * complex_bytes;
  const InputLegs<radix> legs{stage.wrap, stage.stride};
  const Bytes run = stage.run_bytes;
  const std::byte* twiddles = stage.twiddles;
  for (const std::byte* const end = from + stage.leg_bytes; from < end;) {
    for (const std::byte* const run_end = from + run; from < run_end; from += group_bytes, to += group_bytes) {
      keep_pace(prefetch, radix * group_bytes);
      Cursor out{to, run};
      legs.template butterfly<Form::get>(from, [&](int q, auto y) {
        Form::put(out(q), q == 0 ? y : Form::times_one(y, twiddles + (q - 1) * complex_bytes));
      });
    }
    to += (radix - 1) * run;
    twiddles += (radix - 1) * complex_bytes;
  }
}

template <class Form, int radix>
[[gnu::flatten]] void run_row_last(const RowStage& stage, std::byte* from, std::byte* to, Prefetch* prefetch) {
  constexpr Bytes group_bytes = Form::width * complex_bytes;
  const InputLegs<radix> legs{stage.wrap, stage.stride};
  const Bytes run = stage.run_bytes;
  const Bytes last = run - group_bytes;
  const Bytes out_stride = stage.output_leg_bytes;
  for (const std::byte* const end = to + out_stride; to < end; to += run) {
    for (Bytes next = 0; next < run; next += group_bytes, from += group_bytes) {
      keep_pace(prefetch, radix * group_bytes);
      Cursor out{to + (next < last ? next : last), out_stride};
      legs.template butterfly<Form::get>(from, [&](int q, auto y) { Form::to_array(out(q), y); });
    }
  }
}

template <class Form, int radix>
constexpr RowKernels row_kernels() {
  RowKernels kernels{};
  // A vector of one pair has nothing over its parts. Large radices need many registers, and only the commonest are
  // worth their code.
  constexpr bool pairs = Form::vectors == 1;
  if constexpr (radix > 1 && Form::width > 1 && (radix <= largest_radix || (pairs && vector_bytes > 32))) {
    constexpr bool anywhere = radix <= largest_radix || radix == 20 || radix == 25;
    constexpr bool at_either_end = anywhere || radix == 24 || radix == 32;
    if constexpr (at_either_end && radix >= Form::width && radix >= 3) kernels.head = run_row_head<Form, radix>;
    if constexpr (anywhere) kernels.middle = run_row_middle<Form, radix>;
    if constexpr (at_either_end || radix == 18 || radix == 28 || radix == 30) kernels.last = run_row_last<Form, radix>;
  }
  return kernels;
}

}  // namespace skipper::cpu::SKIPPER_ISA
