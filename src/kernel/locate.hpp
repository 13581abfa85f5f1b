// From block and thread numbers to addresses.
//
// The device code is written against a View: the types Real, Index and Callbacks, a loop repeat(), the steps and
// widths that it may meet, and the members `program`, `stage` and `arguments`. In a specialised kernel the first two
// members are constants, and every test of them folds away. In a general kernel they are read at run time.
//
// Compile time goes mostly on code that the optimiser unrolls before it finds it dead. So a View is passed by value,
// which lets the front end see its constants, and what a stage cannot meet is left out with `if constexpr`.
#pragma once

#include "kernel/portability.hpp"
#include "kernel/program.hpp"

namespace skipper::kernel {

/// The part of a stage that decides the shape of its code, and so is a constant in general kernels too.
struct Form {
  enum Part { loads = 1, stores = 2, copies = 4, exchanges = 8, may_convolve = 16, may_reverse_digits = 32 };
  int radix;
  int batch;
  int parts;

  SKIPPER_CONSTEXPR bool has(Part part) const { return (parts & part) != 0; }
};

/// What the loops contribute to this block's tile. Arrays of two are by End.
template <class Index>
struct TileOrigin {
  long long offset[2];
  Index position[2];
  Index twiddle_index;
  long long spectrum;
  /// How many indices of each tiled loop exist, the last tile being short.
  int filled[max_tiled_loops];
  int rank;
};

/// Where the first value of one butterfly is.
template <class Index>
struct Origin {
  bool exists;
  /// In shared memory.
  int read;
  int write;
  int twiddle;
  /// Along the first axis.
  int index;
  /// How many indices from here on exist along the tiled loop that a copy's own digit belongs to.
  int room;
  /// From the tile's offset.
  Index offset[2];
  Index position[2];
  Index twiddle_index;
  /// From the tile's entry of the spectrum.
  Index spectrum;
};

template <class View>
SKIPPER_INLINE auto locate_tile(View view, unsigned block) {
  using Index = typename View::Index;
  TileOrigin<Index> tile{};
  const unsigned cluster_blocks = View::is_specialised ? view.program.cluster_blocks : 1;
  tile.rank = static_cast<int>(block % cluster_blocks);
  unsigned rest = block / cluster_blocks;
  View::repeat(view.program.loop_count, [&](int l) {
    const Range& loop = view.arguments.ranges[max_axes + l];
    const unsigned outer =
        l + 1 == view.program.loop_count ? 0 : (multiply_high(rest, loop.magic) + rest) >> loop.shift;
    const long long first = static_cast<long long>(rest - outer * loop.tiles) * loop.tile;
    rest = outer;
    for (int end = load_end; end <= store_end; ++end) {
      tile.offset[end] += first * loop.stride[end];
      if (View::is_specialised && view.program.steps[end].whole_line) continue;
      tile.position[end] += static_cast<Index>(first) * static_cast<Index>(loop.weight[end]);
    }
    tile.twiddle_index += static_cast<Index>(first) * static_cast<Index>(loop.twiddle_weight);
    tile.spectrum += first * loop.spectrum_stride;
    SKIPPER_UNROLL
    for (int t = 0; t < max_tiled_loops; ++t) {
      if (t == l) tile.filled[t] = loop.length - first < loop.tile ? static_cast<int>(loop.length - first) : loop.tile;
    }
  });
  return tile;
}

template <End end, class View>
SKIPPER_INLINE auto stride_of(View view, int dimension) {
  return static_cast<typename View::Index>(View::is_specialised && dimension == view.program.steps[end].fixed_dimension
                                               ? view.program.steps[end].fixed_stride
                                               : view.arguments.ranges[dimension].stride[end]);
}

template <End end, class View>
SKIPPER_INLINE auto weight_of(View view, int dimension) {
  const bool is_known =
      View::is_specialised && (dimension == 0 ? view.program.steps[end].fixed_weight >= 0
                                              : dimension < max_axes || view.program.steps[end].whole_line);
  return static_cast<typename View::Index>(is_known ? (dimension == 0 ? view.program.steps[end].fixed_weight : 0)
                                                    : view.arguments.ranges[dimension].weight[end]);
}

template <class View>
SKIPPER_INLINE auto spectrum_stride_of(View view, int dimension) {
  const bool is_known = View::is_specialised && dimension == 0 && view.program.unit_spectrum_stride;
  return static_cast<typename View::Index>(is_known ? 1 : view.arguments.ranges[dimension].spectrum_stride);
}

/// Takes the lowest digit off `number`. The highest digit is all that is left.
template <class View>
SKIPPER_INLINE int take_digit(unsigned& number, const Digit& digit, bool highest) {
  const unsigned rest = highest                ? 0
                        : View::is_specialised ? number / digit.extent
                                               : multiply_high(number, digit.reciprocal);
  const unsigned value = number - rest * digit.extent;
  number = rest;
  return static_cast<int>(value);
}

/// Where frequency k of the first axis is in shared memory. The Nyquist bin, k = M, overflows the highest digit into a
/// spare place.
template <class View>
SKIPPER_INLINE int place_of(View view, unsigned k) {
  int place = 0;
  View::repeat(view.program.spectrum_digit_count, [&](int d) {
    const Digit& digit = view.program.spectrum_digits[d];
    place += take_digit<View>(k, digit, d + 1 == view.program.spectrum_digit_count) * digit.read_stride;
  });
  return place;
}

template <class Index>
SKIPPER_INLINE int filled_along(const TileOrigin<Index>& tile, int dimension) {
  static_assert(max_tiled_loops == 3);
  return dimension == max_axes ? tile.filled[0] : dimension == max_axes + 1 ? tile.filled[1] : tile.filled[2];
}

template <End end, class View, class Index>
SKIPPER_INLINE void advance(View view, Origin<Index>& origin, int dimension, int index) {
  origin.offset[end] += index * stride_of<end>(view, dimension);
  if constexpr (View::maps(end) || View::may_have(end, &Steps::limits) || View::may_have(end, &Steps::hermitian) ||
                View::may_have(end, &Steps::multiplies)) {
    origin.position[end] += index * weight_of<end>(view, dimension);
  }
}

/// Butterfly `number` of the stage.
template <Form form, class View, class Index>
SKIPPER_INLINE Origin<Index> locate(View view, const TileOrigin<Index>& tile, unsigned number) {
  const Stage& stage = view.stage;
  if constexpr (constexpr Form plain{form.radix, form.batch,
                                     form.parts & ~(Form::may_convolve | Form::may_reverse_digits)};
                !View::is_specialised && plain.parts != form.parts) {
    // Most stages do neither, and then a digit takes a fifth of the instructions.
    if (!(stage.convolves | stage.reverses_digits)) return locate<plain>(view, tile, number);
  }
  Origin<Index> origin{.exists = number < static_cast<unsigned>(stage.butterflies),
                       .room = filled_along(tile, stage.own.dimension),
                       .position = {tile.position[load_end], tile.position[store_end]},
                       .twiddle_index = tile.twiddle_index};
  View::repeat(stage.digit_count, [&](int d) {
    const Digit digit = stage.digits[d];
    const int local = take_digit<View>(number, digit, d + 1 == stage.digit_count);
    const int value =
        View::is_specialised && digit.kind == Digit::across_cluster ? tile.rank * digit.extent + local : local;
    int place = 0;
    if constexpr (form.has(Form::may_reverse_digits))
      place = digit.kind == Digit::digit_reversed ? place_of(view, value) : 0;
    origin.read += place + local * digit.read_stride;
    origin.write += place + (form.has(Form::exchanges) ? value : local) * digit.write_stride;
    origin.twiddle += value * digit.twiddle_weight;
    const int index = value * digit.weight;
    if (digit.dimension == 0) origin.index += index;

    if constexpr (form.has(Form::loads)) advance<load_end>(view, origin, digit.dimension, index);
    if constexpr (form.has(Form::stores)) advance<store_end>(view, origin, digit.dimension, index);
    if constexpr (form.has(Form::may_convolve)) origin.spectrum += index * spectrum_stride_of(view, digit.dimension);
    if constexpr (form.has(Form::loads) || form.has(Form::stores) || form.has(Form::may_convolve)) {
      if (digit.dimension < max_axes) return;
      origin.twiddle_index += index * static_cast<Index>(view.arguments.ranges[digit.dimension].twiddle_weight);
      origin.exists &= index < filled_along(tile, digit.dimension);
      if (digit.dimension == stage.own.dimension) origin.room -= index;
    }
  });
  return origin;
}

/// A thread's batch of butterflies, which lie a block's threads apart.
template <Form form, class View, class Index>
SKIPPER_INLINE void locate_batch(View view, const TileOrigin<Index>& tile, int first, unsigned thread,
                                 Origin<Index> (&origins)[form.batch]) {
  SKIPPER_UNROLL
  for (int b = 0; b < form.batch; ++b) origins[b] = locate<form>(view, tile, first + b * view.program.threads + thread);
}

}  // namespace skipper::kernel
