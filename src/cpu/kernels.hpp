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
/// Of a row's stages that keep their values in pairs, which takes half the registers.
constexpr int largest_row_radix = 32;
/// A row of a MatrixProduct has up to so many vectors, which are summed in registers.
constexpr int most_matrix_vectors = 12;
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

/// The first stage of rows in a tile. Lanes hold neighbouring butterflies, and are transposed on the way out, so that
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
  /// For each output but the first, of the first vector of butterflies: a vector of real parts, and one of imaginary.
  const std::byte* twiddles;
  /// Complex values that turn those into each vector's.
  const void* turns;
  double sign;
  Prefetch* prefetch;
};

/// A stage of Stockham's autosort form, from one row in memory to another. Values move in groups that fill a vector of
/// pairs, or two of parts. Between stages, each butterfly of the head has whole groups for its outputs. Wherever groups
/// do not divide something, the last overlaps the one before it.
struct RowStage {
  /// From one input of a butterfly to the next.
  Bytes leg_bytes;
  /// Of a middle stage, the values that share their twiddles. The last stage's output has no gaps in runs of this size.
  Bytes run_bytes = 0;
  /// Of the last stage.
  Bytes output_leg_bytes = 0;
  /// For each output but the first, by group of butterflies in the head and by run after it. Conjugated if inverse.
  const std::byte* twiddles = nullptr;
  /// Input q > 0 is taken from wrap + q·stride. An inverse butterfly is the forward one with those inputs reversed.
  Bytes wrap = 0;
  Bytes stride = 0;
};
using RowKernel = void(const RowStage&, std::byte* from, std::byte* to, Prefetch*);

/// The head reads interleaved values, and the last stage writes them. Any may be null.
struct RowKernels {
  RowKernel* head;
  RowKernel* middle;
  RowKernel* last;
};

/// Contiguous rows that one kernel transforms whole.
struct ShortRows {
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
  void (*run)(const ShortRows&, std::byte* from, std::byte* to);
  /// Of the first of two stages. If it is the length, there is one, and each pair of a vector has a row.
  int radix;
};

/// A whole transform of up to the largest radix. It reads all before it writes.
struct LoneButterfly {
  Bytes from_stride;
  Bytes to_stride;
  /// Of a complex one.
  bool inverse;
};
using LoneKernel = void(const LoneButterfly&, const std::byte* from, std::byte* to);

struct LoneKernels {
  LoneKernel* c2c;
  LoneKernel* r2c;
  LoneKernel* c2r;
};

/// The product of two real matrices. A row is written once all of its terms are read.
struct MatrixProduct {
  /// For each row of the right matrix, where its factor lies in a row of the left.
  const int* terms;
  int term_count;
  int rows;
  Bytes left_stride;
  Bytes right_stride;
  Bytes to_stride;
  /// Of the product and the right matrix: at least a vector.
  Bytes row_bytes;
};
using MatrixKernel = void(const MatrixProduct&, const std::byte* left, const std::byte* right, std::byte* to);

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

/// Scalars or values by point and by lane.
struct Grid {
  std::byte* data;
  Bytes point_stride;
  Bytes lane_stride;
};

/// A Move of at least a vector of lanes, with the steps of a map. From the arrays to the tile: outer, twists, inner.
struct MappedMove {
  /// Real and imaginary. One that is null is loaded as 0, and is not stored.
  Grid parts[2];
  /// May be null.
  Grid twists;
  /// These multiply each part.
  double outer[2];
  double inner[2];
  Tile tile;
  int points;
  int lanes;
};

/// Here the values may be reals. There are at least as many rows as a vector holds values, and each is that long.
struct Transposition {
  Block from;
  std::byte* to;
  Bytes to_stride;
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
  /// 1 + RealStep::roots from k = 1, and one more: halved if it postprocesses, and conjugated if inverse.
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
  /// By radix. Null for one that would leave half of the lanes empty.
  void (*heads[largest_radix + 1])(const Head&);
  RowKernels in_parts[largest_row_radix + 1];
  RowKernels in_pairs[largest_row_radix + 1];
  /// By length. Null for most.
  ShortRowKernel short_rows[longest_short_row + 1];
  /// By length. Vectors of over 32 bytes have none.
  LoneKernels lone[largest_radix + 1];
  /// By the vectors of a row, and whether there is only one row.
  MatrixKernel* multiply_matrices[most_matrix_vectors + 1][2];
  void (*load)(const Move&);
  void (*store)(const Move&);
  void (*load_mapped)(const MappedMove&);
  void (*store_mapped)(const MappedMove&);
  /// Of reals, and of complex values.
  void (*transpose[2])(const Transposition&);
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
