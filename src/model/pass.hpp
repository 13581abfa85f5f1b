// One load and one store of all the data, with DFTs on chip between them. This defines every step exactly, and
// tests/cpu/interpreter.hpp is that definition as slow code.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "math/end.hpp"
#include "model/factors.hpp"
#include "model/table.hpp"

namespace skipper {

template <class Value>
using PerEnd = std::array<Value, 2>;
constexpr PerEnd<End> both_ends{load_end, store_end};

enum class Buffer { input, output, work };

enum class Format {
  /// Interleaved or planar: Access::imaginary_offset tells which.
  complex,
  /// One real scalar. A load makes the imaginary part 0; a store drops it.
  real,
  /// Two elements of a real array as the parts of one value.
  real_pair,
};

/// The half spectrum of a real sequence, as a pass meets it whose DFTs run over the whole spectrum. By Hermitian
/// symmetry, a position p in the upper half, 2p > length, is the conjugate of its mirror image length - p, which lies
/// (length - 2p)·stride scalars from where p would.
///
/// One DFT has a row: the positions that are equal modulo `period`. The pass has only rows 0 to period / 2. A row is
/// self-conjugate if it holds its own mirror images. With length 12 and period 4, rows 0 (0, 4, 8) and 2 (2, 6, 10)
/// are, and row 1 (1, 5, 9) stands for row 3 too: its 9 is stored as 3.
///
///                       self-conjugate row                                other rows
///   store, upper half   skipped                                           conjugate, to the mirror image
///   load, upper half    0                                                 conjugate, from the mirror image
///   load, lower half    doubled; but the DC and Nyquist bins are taken    as it is
///                       once, without their imaginary part if the pass
///                       has one axis
///
/// So each stored element is touched once, and the real part of the transform of what is loaded is the real inverse.
struct HermitianHalf {
  int64_t length;
  int64_t period;
  int64_t stride;

  bool operator==(const HermitianHalf&) const = default;
};

/// Puts the parts of each value at other elements than its position p says, once a HermitianHalf has mirrored that.
///
/// A part belongs to index j = first + step·p, which from `turn` on becomes turned_first + turned_step·j. It exists
/// if j is then in [begin, end), and lies (j - p)·stride scalars from where the real part would without map or mirror.
/// In a complex array both parts have the index of the first, and the imaginary one keeps its offset.
/// With step 2, and a turn at 4 to 7 - j, positions 0 to 3 are elements 0, 2, 3 and 1, as a DCT-II of 4 needs them.
struct Map {
  struct Part {
    int64_t first = 0;
    int step = 1;
    int64_t begin = 0;
    int64_t end = 0;
    bool negated = false;

    bool operator==(const Part&) const = default;
  };
  std::array<Part, 2> parts{};
  int64_t turn = 0;
  int64_t turned_first = 0;
  /// 1 wraps around, -1 reflects, and 0 means that there is no turn.
  int turned_step = 0;
  bool turn_negates = false;
  /// An index that the turn takes to below `turn` does not exist. That closes a gap in the middle of a line.
  bool turn_skips = false;
  int64_t stride = 1;
  /// Multiplies each part by factor j.
  std::optional<Table> window{};
  /// Multiplies the value by entry p: last in a load, and first in a store.
  std::optional<Table> twist{};

  bool operator==(const Map&) const = default;
};

/// One end of a pass: where the elements are, and the steps that ride on the access.
///
/// An element with index i[d] along each dimension d lies at scalar `offset + Σ i[d]·stride[d]` of the buffer. Its
/// position, its index in the whole sequence that the pass works on a part of, is `Σ i[d]·weight[d]`.
///
///   load:   fetch and widen → map → limit or Hermitian half → conjugate if the pass is inverse → factors → twiddle
///   store:  twiddle → factors → conjugate if the pass is inverse → scale → limit or Hermitian half → map → narrow, put
struct Access {
  Buffer buffer = Buffer::input;
  Precision precision = Precision::f32;
  Format format = Format::complex;
  int64_t offset = 0;
  /// Scalars from a real part to its imaginary part; empty when that lies in the buffer's second, planar array.
  std::optional<int64_t> imaginary_offset = 1;

  /// Only positions below this exist: a load takes the others as 0, and a store skips them.
  std::optional<int64_t> limit{};
  std::optional<HermitianHalf> hermitian{};
  std::optional<Map> map{};
  /// Multiplies by entry `position` of this table, or by its conjugate. Positions past its end hold 0 or are skipped.
  std::optional<Table> factors{};
  bool conjugate_factors = false;
  /// If not 0, multiplies by exp(-2πi a·b / twiddle_period), where a is the index along the pass's first axis and
  /// b = Σ i[d]·twiddle_weight[d] over its loops. a·b is below the period.
  int64_t twiddle_period = 0;

  bool operator==(const Access&) const = default;
};

/// Whether each value's imaginary part is the scalar after its real part.
constexpr bool is_interleaved(const Access& access) {
  return access.format != Format::real && access.imaginary_offset == 1;
}

/// An axis or a loop of a pass, with what one step along it adds.
struct Dimension {
  int64_t length = 1;
  /// In scalars.
  PerEnd<int64_t> stride{};
  /// To the position. Of the axes, only the first has weights.
  PerEnd<int64_t> weight{};
  /// For a twiddle, or in a convolution for the frequency of a DeferredSpectrum.
  int64_t twiddle_weight = 0;
  /// In entries of a convolution's spectrum.
  int64_t spectrum_stride = 0;

  bool operator==(const Dimension&) const = default;
};

inline int64_t least_stride(const Dimension& dimension) {
  return std::min(std::abs(dimension.stride[load_end]), std::abs(dimension.stride[store_end]));
}

/// The loop that goes on where `inner` stops: around 4 steps of stride 3, it has stride 12.
constexpr Dimension loop_around(Dimension inner, int64_t length) {
  for (int64_t* step : {&inner.stride[load_end], &inner.stride[store_end], &inner.weight[load_end],
                        &inner.weight[store_end], &inner.twiddle_weight, &inner.spectrum_stride})
    *step *= inner.length;
  inner.length = length;
  return inner;
}

/// What a pass does on chip. Every DFT is forward, and every length has only primes that the device has butterflies
/// for, but for one in the first axis that plan/rules/rader.cpp allows. M is the length of the first axis, and step()
/// the real step of math/real.hpp.
enum class Operation {
  /// A DFT along each axis.
  c2c,
  /// A DFT along the first axis; step(z) / 2 with z[M] = z[0], which gives M + 1 values; a DFT along the other axes.
  r2c,
  /// A DFT along the other axes; step(z) of M + 1 values, taking z[0] and z[M] as real, for k < M; a DFT along the
  /// first.
  c2r,
  /// One axis: a DFT, times entry `Σ i[d]·spectrum_stride[d]` of `spectrum`, an unnormalised inverse DFT.
  convolve,
  /// One axis: r2c, times M + 1 such entries, and c2r in the inverse direction.
  convolve_real,
};

constexpr bool convolves(Operation operation) {
  return operation == Operation::convolve || operation == Operation::convolve_real;
}
constexpr bool has_real_step(Operation operation) {
  return operation == Operation::r2c || operation == Operation::c2r || operation == Operation::convolve_real;
}

constexpr std::size_t max_pass_axes = 3;

/// Turns a c2c pass of one axis into sums of x[j]·exp(-2πi jk/period), whatever the length of that axis. Its ends have
/// limits, and only the first `terms` positions exist at one of them.
struct DirectSum {
  int64_t period;
  End few;
  int terms;
  /// A factor of the axis's length, from `terms` to `largest_digit`: so many values fill a thread's registers.
  static constexpr int largest_digit = 16;
  int digit;

  bool operator==(const DirectSum&) const = default;
};

/// Each combination of loop indices is independent of the others, and all that it loads is loaded before any of it is
/// stored, so a pass may write where it reads.
struct Pass {
  Operation operation = Operation::c2c;
  /// An inverse pass is the forward one between two conjugations, so that one kernel serves both.
  Direction direction = Direction::forward;
  std::vector<Dimension> axes{};
  /// Innermost first.
  std::vector<Dimension> loops{};
  PerEnd<Access> ends{};
  std::optional<Table> spectrum{};
  double scale = 1;
  std::optional<DirectSum> direct_sum{};

  bool operator==(const Pass&) const = default;
};

/// Null unless the pass multiplies by one.
inline const DeferredSpectrum* deferred_spectrum(const Pass& pass) {
  return pass.spectrum ? std::get_if<DeferredSpectrum>(&*pass.spectrum) : nullptr;
}

inline const Window* deferred_window(const Access& access) {
  const Window* window = access.map && access.map->window ? &std::get<Window>(*access.map->window) : nullptr;
  return window != nullptr && window->deferred ? window : nullptr;
}

/// Whether that end holds the Nyquist bin too, and so has M + 1 points along the first axis.
inline bool has_nyquist(const Pass& pass, End end) {
  return pass.operation == (end == load_end ? Operation::c2r : Operation::r2c);
}
inline int64_t points_at(const Pass& pass, End end) { return pass.axes[0].length + (has_nyquist(pass, end) ? 1 : 0); }

/// Whether no loop adds to the positions at that end, so that each DFT is a whole line.
inline bool has_whole_lines(const Pass& pass, End end) {
  return std::ranges::all_of(pass.loops, [end](const Dimension& loop) { return loop.weight[end] == 0; });
}

/// Whether every dimension has the same stride at both ends.
inline bool keeps_strides(const Pass& pass) {
  const auto keeps = [](const Dimension& dimension) {
    return dimension.stride[load_end] == dimension.stride[store_end];
  };
  return std::ranges::all_of(pass.axes, keeps) && std::ranges::all_of(pass.loops, keeps);
}

constexpr int value_bytes(Precision computed) { return 2 * scalar_bytes(computed); }

/// A back end may add how many indices of each loop share a tile, and at which ends the values stay in the cache.
std::string to_string(const Pass& pass, std::span<const int> tile = {}, PerEnd<bool> in_cache = {});

}  // namespace skipper
