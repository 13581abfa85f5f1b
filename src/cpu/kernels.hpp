// The inner loops, which are built once for each instruction set and precision.
//
// They work on a tile: a matrix of interleaved complex values with a slot for each point of the axis, and in each slot
// a lane for each transform. Strides are in bytes. This header has no functions, because the linker would keep one copy
// of each, built for any of the instruction sets.
#pragma once

#include <cstddef>

namespace skipper::cpu {

using Bytes = std::ptrdiff_t;

constexpr int largest_radix = 16;
/// Of the stages that keep their values in pairs, which takes half the registers.
constexpr int largest_paired_radix = 32;
constexpr int longest_short_row = 128;
/// Primes between the largest radix and this have a stage of loops. Past it, a convolution is less work.
constexpr int largest_prime = 61;
/// That stage sums this many pairs of outputs at once, which fills 16 registers.
constexpr int prime_outputs = 3;

struct Tile {
  std::byte* data;
  Bytes slot_bytes;
  /// The slot of each point.
  const int* slots;
};

/// The points at which a butterfly has its first input and output, and the index of its first twiddle.
struct Butterfly {
  int from;
  int to;
  int twiddle;
};

/// Interleaved values in an array, with lanes as neighbours.
struct Columns {
  std::byte* data = nullptr;
  Bytes point_stride = 0;
};

/// Two ranges of memory that kernels fetch into the cache in turn, a little with each piece of their work. A core waits
/// once a dozen lines are on their way, so only an even pace hides the time that they take.
struct Prefetch {
  std::byte* at;
  std::byte* end;
  std::byte* then;
  std::byte* then_end;
  /// Lines for each KiB that a kernel computes.
  int pace;
  bool into_nearest_cache;
};

/// One end of a stage: point p of a butterfly's leg q lies at data + p·point_stride + q·leg_stride.
struct Legs {
  std::byte* data;
  Bytes point_stride;
  Bytes leg_stride;
};

/// What the stage of loops is told, where the others are compiled for it.
struct Prime {
  int radix;
  bool first;
  bool last;
  /// exp(-2πi n·k / radix) for n and k from 1 to radix / 2: by group of prime_outputs k, then by n, then by k.
  const void* roots;
};

/// A stage of decimation in frequency. Between stages, a slot holds real and imaginary parts in separate vectors.
struct Stage {
  Legs in;
  Legs out;
  const Butterfly* butterflies;
  int count;
  int lanes;
  /// The last stage leaves this gap in its output after each run of lanes.
  int run_lanes;
  Bytes run_gap;
  const void* twiddles;
  /// -1 conjugates the input of the first stage and the output of the last.
  double sign;
  double scale;
  /// If not null, as many points as the stage has, to fetch into the cache while it computes.
  Columns ahead;
  /// Here and below, it may be null.
  Prefetch* prefetch;
  Prime prime;
};

/// The first stage of contiguous rows. Lanes hold neighbouring butterflies, and are transposed on the way out, so that
/// butterfly j leaves its outputs in the lanes of point j of the tile. Each row has the next whole vectors of lanes.
struct Head {
  std::byte* row;
  Bytes row_stride;
  int rows;
  /// At least a vector of them. The last vector overlaps the one before it if it has to.
  int butterflies;
  /// Those to do, from a multiple of the lanes.
  int begin;
  int end;
  Tile tile;
  /// For each vector of butterflies and each output but the first: a vector of real parts, and one of imaginary parts.
  const std::byte* twiddles;
  /// If not null, `twiddles` has only the first vector's, and these complex values turn them into each vector's.
  const void* turns;
  double sign;
  Prefetch* prefetch;
};

/// A head and stages whose vectors hold pairs throughout. They have half as many lanes, which more lengths can fill.
/// A row's last vector of lanes overlaps the one before it if it has to. The head's twiddles are pairs, already
/// conjugated if need be. The last stage writes an array and does not scale. Any may be null.
struct PairedKernels {
  void (*head)(const Head&);
  void (*middle)(const Stage&);
  void (*last)(const Stage&);
};

/// Contiguous rows that one kernel transforms whole.
struct ShortRows {
  std::byte* from;
  std::byte* to;
  Bytes from_stride;
  Bytes to_stride;
  int count;
  bool inverse;
  /// For each vector of first butterflies and each output but the first: pairs of (re, re), and pairs of (-im, im).
  const std::byte* twiddles;
  /// If not 0, how many rows ahead to fetch both arrays into the cache.
  int ahead;
};

struct ShortRowKernel {
  void (*run)(const ShortRows&);
  /// Of the first of two stages. If it is the length, there is one, and each pair of a vector has a row.
  int radix;
};

/// Contiguous rows of interleaved values.
struct Block {
  std::byte* data;
  Bytes stride;
  int rows;
  int length;
};

/// A rectangle of points and lanes to copy between an array and a tile.
struct Move {
  /// A part that is null is loaded as 0, and is not stored.
  std::byte* real;
  std::byte* imaginary;
  Bytes point_stride;
  Bytes lane_stride;
  Tile tile;
  int points;
  int lanes;
  /// A load clears the lanes from `lanes` up to here.
  int padded_lanes;
  bool half_precision = false;
  /// These multiply the values in the tile, after a load or before a store.
  signed char real_factor = 1;
  signed char imaginary_factor = 1;
};

/// to = from · lane_factors[point][lane] · point_factors[point], with either of the two left out if it is null.
struct Product {
  Tile from;
  Tile to;
  int points;
  int lanes;
  const std::byte* lane_factors = nullptr;
  Bytes lane_factor_stride = 0;
  const std::byte* point_factors = nullptr;
  Bytes point_factor_stride = 0;
  bool conjugate_factors;
};

/// to = from · factors, along rows of any length, in place or not.
struct RowProduct {
  Block from;
  std::byte* to;
  Bytes to_stride;
  const std::byte* factors;
  Bytes factor_stride;
  bool conjugate_factors;
  Prefetch* prefetch;
};

/// real_step() of math/real.hpp over points 0 to `length`: halved if it postprocesses, and between conjugations if
/// `inverse`.
struct RealStep {
  int length;
  /// -i·exp(-πi k / length), for k up to length / 2.
  const std::byte* roots;
  bool postprocesses;
  bool inverse;
};

/// The same, for rows of at least `lanes` values, in place or not. The half spectrum has one more.
struct RowRealStep {
  Block from;
  std::byte* to;
  Bytes to_stride;
  /// (1 + RealStep::roots) / 2 from k = 1, and one more.
  const std::byte* weights;
  bool postprocesses;
  bool inverse;
  Prefetch* prefetch;
};

struct Kernels {
  /// Of the instruction set.
  const char* name;
  /// Transforms to a vector. Stages, products and real steps take a multiple of this many lanes.
  int lanes;
  int registers;
  /// By radix, whether it is the first stage, and whether it is the last.
  void (*stages[largest_radix + 1][2][2])(const Stage&);
  void (*prime_stage)(const Stage&);
  /// By radix, and whether it has turns. Null for a radix that would leave half of the lanes empty.
  void (*heads[largest_radix + 1][2])(const Head&);
  /// By radix.
  PairedKernels paired[largest_paired_radix + 1];
  /// By length. Null for most.
  ShortRowKernel short_rows[longest_short_row + 1];
  void (*load)(const Move&);
  void (*store)(const Move&);
  void (*multiply)(const Product&);
  void (*multiply_rows)(const RowProduct&);
  void (*real_step_tile)(const RealStep&, const Tile&, int lanes);
  void (*real_step_rows)(const RowRealStep&);
  void (*scale_rows)(const Block&, double scale);
  /// A copy that neither fetches nor keeps the whole cache lines of `to`. finish_streams() must follow.
  void (*stream)(std::byte* to, const std::byte* from, Bytes bytes, Prefetch*);
  void (*finish_streams)();
  /// Which of `lanes` neighbours each lane holds between stages.
  int (*neighbour_in_lane)(int lane);
};

}  // namespace skipper::cpu
