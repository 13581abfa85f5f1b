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

/// One end of a stage: point p of a butterfly's leg q lies at data + p·point_stride + q·leg_stride.
struct Legs {
  std::byte* data;
  Bytes point_stride;
  Bytes leg_stride;
};

/// A stage of decimation in frequency. Between stages, a slot holds real and imaginary parts in separate vectors.
struct Stage {
  Legs in;
  Legs out;
  const Butterfly* butterflies;
  int count;
  int lanes;
  const void* twiddles;
  /// -1 conjugates the input of the first stage and the output of the last.
  double sign;
  double scale;
  /// If not null, as many points as the stage has, to fetch into the cache while it computes.
  Columns ahead;
};

/// The first stage of one contiguous row. Lanes hold neighbouring butterflies, and are transposed on the way out, so
/// that butterfly j leaves its outputs in the lanes of point j of the tile.
struct Head {
  std::byte* row;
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
  /// If not null, a row to fetch into the cache.
  std::byte* ahead;
};

/// Contiguous rows of one butterfly each, which are transposed, transformed and transposed back in registers.
struct ShortRows {
  std::byte* from;
  std::byte* to;
  Bytes from_stride;
  Bytes to_stride;
  int count;
  double sign;
  double scale;
  /// If not 0, how far ahead to fetch both arrays into the cache.
  Bytes ahead;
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

/// mix() of schedule.hpp over points 0 to `length`: halved if it untangles, and between conjugations if `inverse`.
struct Mix {
  int length;
  /// -i·exp(-πi k / length), for k up to length / 2.
  const std::byte* roots;
  bool untangles;
  bool inverse;
};

struct Kernels {
  /// Of the instruction set.
  const char* name;
  /// Transforms to a vector. Stages, products and mixes take a multiple of this many lanes.
  int lanes;
  int registers;
  /// By radix, whether it is the first stage, and whether it is the last.
  void (*stages[largest_radix + 1][2][2])(const Stage&);
  /// By radix, and whether it has turns. Null for a radix that would leave half of the lanes empty.
  void (*heads[largest_radix + 1][2])(const Head&);
  /// By length. Null for one that does not fill a vector.
  void (*short_rows[largest_radix + 1])(const ShortRows&);
  void (*load)(const Move&);
  void (*store)(const Move&);
  void (*multiply)(const Product&);
  void (*mix_tile)(const Mix&, const Tile&, int lanes);
  /// For a length of at least `lanes`. The rows are apart, and both have room for length + 1 values.
  void (*mix_row)(const Mix&, std::byte* from, std::byte* to);
  /// Which of `lanes` neighbours each lane holds between stages.
  int (*neighbour_in_lane)(int lane);
};

}  // namespace skipper::cpu
