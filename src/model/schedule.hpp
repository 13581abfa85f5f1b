// What the planner produces and the executors run.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/factors.hpp"
#include "model/geometry.hpp"

namespace skipper {

/// Complex constants that a pass multiplies by.
struct Table {
  enum class Kind {
    /// exp(-πi n²/length) for n < length.
    chirp,
    /// The DFT, over the product M of `factors`, of the conjugate chirp wrapped around 0, divided by M.
    /// With factors a, b, c, frequency i + a·j + ab·k is stored at (i·b + j)·c + k.
    chirp_spectrum,
    /// exp(-2πi (a·n + b) / c) for n < length, where `factors` are a, b and c.
    twist,
    /// The caller's window for axis number `length`, two factors to an entry.
    window,
    /// The caller's spectrum over the product of the lengths, in `length` entries. `factors` are the digits of an
    /// entry's number, lowest first, each as its extent, its dimension of the problem and its weight along that.
    filter,
    /// 1 + i, `length` times. Unlike a root of unity and a factor of √2, it is exact.
    hartley,
  };
  Kind kind;
  int64_t length;
  std::vector<int64_t> factors{};

  auto operator<=>(const Table&) const = default;
};

enum class Buffer { input, output, work };

enum class Format {
  /// Interleaved or planar: Access::imaginary_offset tells which.
  complex,
  /// One real scalar. A load makes the imaginary part 0; a store drops it.
  real,
  /// Two elements of a real array as the parts of one value.
  real_pair,
};

/// The half spectrum of a real sequence, reached from a pass that runs over whole rows of frequencies.
/// A row holds the positions that are equal modulo `period`; the pass has only rows 0 to period / 2. A row is its own
/// mirror image if 2·position ≡ 0 (mod period), which is always so when the period is 1. Position p is in the upper
/// half if 2p > length, and its mirror image lies (length - 2p)·stride scalars from where p would.
///
///                       own mirror image                                  other rows
///   store, upper half   skipped                                           conjugate, to the mirror image
///   load, upper half    0                                                 conjugate, from the mirror image
///   load, lower half    doubled; but p = 0 and 2p = length are taken      as it is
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

/// Puts the parts of each value at other elements than its position p says, once a fold has mirrored that.
///
/// A part belongs to index j = first + step·p, which from `turn` on becomes turned_first + turned_step·j. It exists
/// if j is then in [begin, end), and lies (j - p)·stride scalars from where the real part would without map or mirror.
/// In a complex array both parts have the index of the first, and the imaginary one keeps its offset.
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
///   load:   fetch and widen → map → limit or fold → conjugate if the pass is inverse → factors → twiddle
///   store:  twiddle → factors → conjugate if the pass is inverse → scale → limit or fold → map → narrow and put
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
  /// b = Σ i[d]·twiddle_weight[d] over its loops. a·b is below the period. Only passes with one axis have a twiddle.
  int64_t twiddle_period = 0;
  /// The values are handed over within a Relay.
  bool in_cache = false;

  bool operator==(const Access&) const = default;
};

/// An axis or a loop of a pass. Strides are in scalars. Of the axes, only the first has weights.
struct Dimension {
  int64_t length = 1;
  int64_t load_stride = 0;
  int64_t store_stride = 0;
  int64_t load_weight = 0;
  int64_t store_weight = 0;
  int64_t twiddle_weight = 0;
  /// In entries of a convolution's spectrum.
  int64_t spectrum_stride = 0;
  /// On a GPU, how many indices of this loop share a tile. A CPU picks its own tiles.
  int tile = 1;

  bool operator==(const Dimension&) const = default;
};

/// What a pass does on chip. Every DFT is forward, and every length has only primes that the Machine has butterflies
/// for. With M the length of the first axis, W = exp(-πi/M), and k from 0 to M:
///   mix(z)[k] = (z[k] + conj z[M-k]) - i·W^k·(z[k] - conj z[M-k])
enum class Operation {
  /// A DFT along each axis.
  c2c,
  /// A DFT along the first axis; mix(z) / 2 with z[M] = z[0], which gives M + 1 values; a DFT along the other axes.
  r2c,
  /// A DFT along the other axes; mix(z) of M + 1 values, taking z[0] and z[M] as real, for k < M; a DFT along the
  /// first.
  c2r,
  /// One axis: a DFT, times entry `Σ i[d]·spectrum_stride[d]` of `spectrum`, an unnormalised inverse DFT.
  convolve,
  /// One axis: untangle, times M + 1 such entries, and the inverse of tangle.
  convolve_real,
};

constexpr bool convolves(Operation operation) { return operation >= Operation::convolve; }
constexpr bool has_real_step(Operation operation) {
  return operation != Operation::c2c && operation != Operation::convolve;
}

/// One trip through memory. Each combination of loop indices is independent of the others, and all that it loads
/// is loaded before any of it is stored, so a pass may write where it reads.
struct Pass {
  Operation operation = Operation::c2c;
  /// An inverse pass is the forward one between two conjugations, so that one kernel serves both.
  Direction direction = Direction::forward;
  /// One to three. A CPU gets one.
  std::vector<Dimension> axes{};
  /// At least one.
  std::vector<Dimension> loops{};
  Access load{};
  Access store{};
  std::optional<Table> spectrum{};
  double scale = 1;
  /// GPU blocks that hold one tile between them.
  int cluster_blocks = 1;
  /// Its tiles and kernel are those of a large batch, whatever the length of its outermost loop.
  bool any_batch = false;

  bool operator==(const Pass&) const = default;
};

/// The values of a tile.
inline int64_t tile_values(const Pass& pass) {
  int64_t values = 1;
  for (const Dimension& axis : pass.axes) values *= axis.length;
  for (const Dimension& loop : pass.loops) values *= loop.tile;
  return values;
}

inline int64_t tiles_of(const Pass& pass) {
  int64_t tiles = 1;
  for (const Dimension& loop : pass.loops) tiles *= divide_up(loop.length, loop.tile);
  return tiles;
}

constexpr int value_bytes(Precision computed) { return 2 * scalar_bytes(computed); }
inline int64_t tile_bytes(const Pass& pass, Precision computed) { return tile_values(pass) * value_bytes(computed); }

constexpr std::size_t max_relay_passes = 3;

/// Consecutive passes that one GPU launch runs chunk by chunk, so that they meet in the cache. A chunk is a range of
/// each pass's outermost loop. What is handed over in work memory goes round a ring: chunk c lies where chunk
/// c mod `ring_chunks` would.
struct Relay {
  std::size_t first_pass = 0;
  /// For each pass, how many indices of its outermost loop make a chunk: a multiple of that loop's tile.
  std::vector<int64_t> chunk_indices{};
  int64_t chunks = 0;
  int64_t chunk_bytes = 0;
  /// The passes take turns in rounds, this many to a chunk, each `lag_rounds` behind the one before.
  int64_t chunk_rounds = 0;
  int64_t lag_rounds = 0;
  int64_t ring_chunks = 0;
  /// In bytes of work memory: a count of tickets, and one of finished tiles for each pass and chunk.
  int64_t counters_offset = 0;

  [[nodiscard]] std::size_t passes() const { return chunk_indices.size(); }
  [[nodiscard]] int64_t counter_bytes() const { return 4 * (1 + std::ssize(chunk_indices) * chunks); }
};

/// Passes to run in order. Only the first reads the caller's input as it was given, and the last writes the result.
struct Schedule {
  /// Of the arithmetic and the tables.
  Precision precision = Precision::f32;
  std::vector<Pass> passes{};
  std::vector<Relay> relays{};
  std::size_t work_bytes = 0;
};

std::string to_string(const Pass& pass);

}  // namespace skipper
