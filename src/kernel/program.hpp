// A pass as the GPU sees it. Host and device share these structs.
//
// A tile is a small array whose dimensions are digits: each axis split by its radices, and each tiled loop whole.
// A stage transforms one digit in place, one butterfly for each combination of the other digits. The first stage reads
// device memory and the last writes it; between them the tile rests in shared memory.
//
// Values never change places. With 12 = 4 × 3, sample 3a + b rests at (a, b), and that place ends with frequency
// a + 4b: digit-reversed, until the last store gives the digits the weights 1 and 4. Each stage takes the other digits
// in whichever order makes its accesses coalesce.
#pragma once

#include "math/end.hpp"
#include "math/root.hpp"

namespace skipper::kernel {

constexpr int max_axes = 3;
constexpr int max_tiled_loops = 3;
/// The axes, in the first max_axes places, and then the loops, tiled ones first.
constexpr int max_dimensions = 40;
constexpr int max_digits = 12;
constexpr int largest_copy_radix = 8;
constexpr int largest_inner_sum = 16;

/// Program and Stage hold nothing but ints, which are written into a specialised kernel's text as they are.
using Flag = int;

struct Digit {
  int extent;
  /// In values, within shared memory.
  int read_stride;
  /// What one step adds to the index of the stage's twiddle.
  int twiddle_weight;
  int dimension;
  /// What one step adds to the index along that dimension.
  int weight;
  int write_stride;
  enum { whole, across_cluster, digit_reversed, permuted };
  /// Of a digit across a cluster, each block has `extent` values, in order of rank. A digit-reversed one is the whole
  /// first axis of a real pass, whose values lie where Program::spectrum_digits say. A permuted one is a prime whose
  /// value v lies Arguments::slots[v] strides along: see gpu/plan/rader.hpp.
  int kind;
};

struct Stage {
  /// The values of a butterfly. A real step has 2: the frequencies k and M - k.
  int radix;
  int butterflies;
  /// How many butterflies a thread loads before it starts on the first. It is not the problem's batch.
  int batch;
  /// Only moves its values. Its own digit is the upper part of one of the others.
  Flag copies;
  enum { none, postprocess, preprocess };
  int real_step;
  /// Transforms, multiplies by the spectrum, conjugates and transforms again, after which the values stay conjugated.
  /// A real step post-processes and pre-processes in place of the two transforms.
  Flag convolves;
  /// If not 0, the stage is the middle of Rader's correlation, and sample 0 lies so many of its own strides along. It
  /// transforms, multiplies by the spectrum, and transforms again.
  int zero_slot;
  Flag twiddles_before;
  Flag twiddles_after;
  /// Entry `twiddle_offset + j·twiddle_count + K` of Arguments::twiddles is twiddle K to the power 2^j.
  int twiddle_offset;
  int twiddle_count;
  /// Writes each value to the block of the cluster that has it from here on: see exchange_stage.hpp.
  Flag exchanges;
  /// In place of a butterfly, it has the inner or the outer sums of direct_sum.hpp.
  enum { no_sums, inner_sums, outer_sums };
  int sums;
  /// Its butterfly is that of rolled_prime.hpp.
  Flag rolls;
  /// One of its digits is a digit-reversed axis, or is permuted.
  Flag reverses_digits;
  Flag permutes;
  int digit_count;
  /// The digit that is transformed.
  Digit own;
  /// The others, the one that varies fastest from thread to thread first.
  Digit digits[max_digits];
};

/// Whether the stage transforms, multiplies by a spectrum, and transforms again.
SKIPPER_CONSTEXPR bool turns_round(const Stage& stage) { return stage.convolves || stage.zero_slot != 0; }

/// Where the parts of the schedule's Map start, exist and turn. Arrays of two are by part.
template <class Int>
struct MapBounds {
  Int first[2];
  Int begin[2];
  Int count[2];
  Int turn;
  Int turned_first;
};

/// The small numbers of a Map.
struct MapSteps {
  /// 0 if the part never exists.
  int step[2];
  Flag negated[2];
  int turned_step;
  Flag turn_negates;
  Flag turn_skips;
  Flag windows;
  Flag twists;
  /// Those of a whole line, with which the compiler settles most of the tests for each value.
  MapBounds<int> bounds;
  /// The stride if that is the unit, or else 0.
  int fixed_stride;
};

/// The steps at one end of the pass; Access in the schedule defines them.
struct Steps {
  /// Those of Precision with that of packed.hpp, and those of the schedule's Format.
  enum { f16, f32, f64, bf16, i8, u8, i16, u16, packed };
  int precision;
  enum { complex, real, real_pair };
  int format;
  /// The two parts are neighbours, so that one access moves both if they are aligned.
  Flag adjacent;
  Flag limits;
  Flag hermitian;
  /// The Hermitian half's period is above 1.
  Flag hermitian_rows;
  Flag multiplies;
  Flag conjugates_factors;
  Flag twiddles;
  /// No index along the first axis from here on exists, which lets the compiler drop work on padding.
  int index_bound;
  /// The first axis's weight as a constant, if it is 0, 1, or 2 for real pairs. Otherwise -1, and it is an argument.
  int fixed_weight;
  /// Nothing else adds to the position.
  Flag whole_line;
  /// Not wanted again soon, so the cache should prefer other data. Only `adjacent` parts heed it.
  Flag non_temporal;
  /// One dimension's stride may be a constant, which turns address arithmetic into immediate offsets.
  int fixed_dimension;
  int fixed_stride;
  Flag maps;
  MapSteps map;
};

/// As DeferredSpectrum in the schedule.
struct SpectrumSteps {
  Flag deferred;
  Flag real;
  Flag hermitian;
};

/// As DirectSum in the schedule. The period is 0 if the pass is none.
struct SumSteps {
  int period;
  int terms;
  Flag has_few_inputs;
};

struct Program {
  int threads;
  int cluster_blocks;
  int stage_count;
  int axis_count;
  int loop_count;
  /// The length of the first axis.
  int length;
  Flag convolves;
  /// As in gpu::TiledPass.
  Flag backwards;
  Flag prefetches;
  Flag unit_spectrum_stride;
  int spectrum_digit_count;
  SpectrumSteps spectrum;
  SumSteps sum;
  Steps steps[2];
  /// The first axis's digits, in the order in which they count in a frequency.
  Digit spectrum_digits[max_digits];
};

/// A dimension of the pass. Arrays of two are by End.
struct Range {
  long long stride[2];
  long long weight[2];
  long long twiddle_weight;
  long long spectrum_stride;
  long long length;
  int tile;
  /// n / tiles is (multiply_high(n, magic) + n) >> shift.
  unsigned tiles;
  unsigned magic;
  unsigned shift;
};

/// The rest of a Map.
template <class Real>
struct MapArguments {
  MapBounds<long long> bounds;
  long long stride;
  const Real* window;
  const Complex<Real>* twist;
};

template <class Real>
struct Memory {
  /// The real part of the element with all indices 0, and the scalars from any real part to its imaginary part.
  void* real;
  long long imaginary_offset;
  /// For a callback: the caller's pointer, the scalars from there to `real`, and its data.
  void* buffer;
  long long offset;
  void* data;
  const Complex<Real>* factors;
  long long limit;
  long long hermitian_length;
  long long hermitian_period;
  long long hermitian_stride;
  Period<Real> twiddle_period;
  /// Every value is aligned for a single access.
  Flag aligned;
  MapArguments<Real> map;
};

/// The rest of a DeferredSpectrum.
struct SpectrumArguments {
  long long hermitian_length;
  long long hermitian_stride;
  /// -1 conjugates it.
  int sign;
};

/// What can change without compiling. A kernel is handed only as many ranges as it has.
template <class Real, int dimensions = max_dimensions>
struct Arguments {
  Memory<Real> memory[2];
  const Complex<Real>* twiddles;
  const Complex<Real>* spectrum;
  const unsigned short* slots;
  /// -1 conjugates what is loaded and what is stored.
  Real sign;
  Real scale;
  unsigned tiles;
  /// How many tiles ahead a block prefetches.
  unsigned tiles_ahead;
  SpectrumArguments deferred;
  Range ranges[dimensions];
};

constexpr int max_relay_passes = 3;
constexpr int max_relay_loops = 4;

/// One pass of a relay.
struct RelayPass {
  unsigned tiles;
  unsigned chunk_tiles;
  unsigned round_tiles;
  /// By End, the size of the ring there; 0 if there is none.
  long long ring_scalars[2];
};

/// What a block of a relay has drawn. It lies in shared memory, after the tile.
struct alignas(16) Assignment {
  /// Past the last pass if the ticket has no tile.
  unsigned pass;
  unsigned chunk;
  unsigned tile;
};

/// A gpu::Relay as the kernel needs it. A round has `round_tickets`: the `round_tiles` of each pass.
struct RelaySchedule {
  /// Zero at the start.
  unsigned* counters;
  unsigned chunks;
  unsigned chunk_rounds;
  unsigned lag_rounds;
  unsigned ring_chunks;
  unsigned round_tickets;
  /// In bytes of shared memory, past every pass's tile.
  unsigned assignment_offset;
  RelayPass passes[max_relay_passes];
};

template <class Real>
struct RelayArguments {
  RelaySchedule schedule;
  Arguments<Real, max_axes + max_relay_loops> passes[max_relay_passes];
};

}  // namespace skipper::kernel
