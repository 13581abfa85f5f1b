// A pass as a general kernel reads it. Host and device share these structs.
//
// It has the digits, shared memory and arithmetic of the specialised kernel, and so its bits. But one stage of that
// kernel may be several here, so that no code is needed for each pair of a radix and a step:
//
//   specialised:   load, radix 16  |  radix 16, spectrum, radix 16  |  radix 16, store
//   general:       load; radix 16  |  radix 16; spectrum; radix 16  |  radix 16; store         "|" is a barrier
#pragma once

#include "kernel/program.hpp"

namespace skipper::kernel {

/// Larger primes share the loops of prime.hpp, in which a thread makes this many pairs of outputs.
constexpr int largest_unrolled_prime = 13;
constexpr int prime_outputs = 4;

/// The shared memory that every tile leaves for a general kernel's program.
constexpr int general_program_bytes = 3 << 10;

/// A kernel's registers go by its largest butterfly, so there is more than one kernel.
struct GeneralKind {
  int real_bytes;
  int largest_radix;
  int threads;
  /// What NVIDIA's compiler may give each of so many threads.
  int registers;
  /// The values that a thread can hold while a cluster exchanges them.
  int exchanged_values;
  bool has_rare_ends;
};

/// Of those that can run a pass, the first is the fastest.
constexpr GeneralKind general_kinds[] = {
    {4, 16, 1024, 64, 16, false}, {4, 32, 512, 128, 40, true}, {8, 16, 512, 128, 24, true}};

/// All that depends on a butterfly's number n is a sum over its digits. With n = a + 4b, the sum 3a + 20b is also
/// 3n + 8·⌊n/4⌋, which takes no remainder. So a term holds what one quotient adds to each sum, modulo 2^32.
struct alignas(16) Term {
  /// Gives the next quotient: 2^32 / extent, rounded up.
  unsigned reciprocal;
  /// In shared memory.
  unsigned place;
  /// In the twiddles, or in the block that a cluster's exchange writes to.
  unsigned entry;
  /// Along the first axis.
  unsigned index;
};

/// For a stage that reaches the data or a spectrum in device memory.
template <class Unsigned>
struct MemoryTerm : Term {
  Unsigned offset;
  Unsigned position;
  Unsigned twiddle_index;
  /// The indices along the tiled loops, as bit fields.
  unsigned tiled;
};

/// The code that an end of a pass needs. A plain end may twiddle, and a stepped one has any step but a map. Unless it
/// is rare, an end has 32-bit offsets, and values in f16 or the precision of the arithmetic.
enum class EndCode { plain, stepped, mapped, rare };

/// Those of Steps, as bits. One register then holds them all.
enum StepBit : unsigned {
  is_real = 1,
  is_complex = 2,
  is_half = 4,
  is_non_temporal = 8,
  is_hermitian = 16,
  has_hermitian_rows = 32,
  has_limit = 64,
  has_factors = 128,
  has_twiddle = 256,
  has_map = 512,
  has_twist = 1024,
  ends_convolution = 2048,
  is_packed = 4096,
  /// GeneralArray::whole, which the kernel adds.
  is_whole = 8192,
};

/// It is followed by a GeneralEnd if it loads or stores, then by its terms, and then by the next stage.
struct alignas(16) GeneralStage {
  enum Task {
    butterflies_of_radix,
    load,
    store,
    real_in_tile,
    prime,
    twiddle,
    spectrum,
    rader,
    exchange,
    deferred_spectrum,
    inner_sums,
    outer_sums
  };
  Task task;
  int radix;
  /// Stages with the same digits need no barrier between them.
  enum Next { next_stage, barrier, end };
  Next next;
  int bytes;

  int butterflies;
  int term_count;
  /// Digit::digit_reversed or Digit::permuted, if it has such a digit. The value of a permuted one is the sum of
  /// Term::index, and at an end that of Term::entry.
  int irregular_kind;
  /// Of the own digit, in shared memory.
  int stride;

  /// Where the stage's twiddles start. For a prime, its PrimeRoots, and for inner sums, their roots.
  const void* table;
  int twiddle_count;
  enum Twiddles { never, before, after };
  Twiddles twiddles;

  /// As in Stage. A load or store may have a real step.
  int real_step;
  Flag convolves;
  /// From one value of a butterfly to the next; for a real step, from one frequency. For Rader, the places to sample 0.
  long long spectrum_step;
};

template <class Real>
struct alignas(16) GeneralEnd {
  /// What one index along the own digit's dimension adds.
  long long stride;
  long long weight;
  long long twiddle_weight;
  /// The own digit's.
  int dimension;
  int index_step;
  /// The bit field of MemoryTerm::tiled for that dimension. The mask is 0 for an axis.
  int tiled_shift;
  unsigned tiled_mask;
  EndCode code;
  Real scale;
  /// -1 conjugates them.
  Real factors_sign;
  unsigned steps;
  int precision;
  MapSteps map;
  /// Without what changes from call to call. Its limit is always set, and allows for a Hermitian half without rows.
  Memory<Real> memory;
};

/// A pass's stages follow it.
struct alignas(16) GeneralPass {
  /// Program::spectrum_digits, as terms.
  struct alignas(8) {
    unsigned reciprocal;
    unsigned place;
  } spectrum_digits[max_digits];
  int spectrum_digit_count;
  int axis_count;
  int length;
  SpectrumSteps spectrum;
  SpectrumArguments deferred;
  /// What GeneralStage::spectrum_step adds to the frequency of a deferred spectrum.
  long long frequency_step;
  SumSteps sum;
  Flag sums_real_values;
  /// As in Arguments. A slot's stride is 0 if there are none, and the modulus is 0 if the prime is the only digit.
  const unsigned short* slots;
  unsigned slot_stride;
  unsigned slot_modulus;
  /// Each bit field of MemoryTerm::tiled has a spare bit above it, which a subtraction borrows if the index is too
  /// large.
  unsigned spare_bits;
};

/// The caller's memory at one end of a pass, or a tile's part of it.
struct GeneralArray {
  char* real;
  long long bytes_to_imaginary;
  /// One access moves both parts of a value.
  Flag whole;
  short scalar_bytes;
  /// As in Arguments.
  short sign;
  const void* window;
};

/// What one thread of a block works out for all. It lies in shared memory after the tile, and the program after it.
struct alignas(16) GeneralBlock {
  Assignment assignment;
  GeneralArray arrays[2];
  long long position[2];
  long long twiddle_index;
  /// The tile's first entry.
  const void* spectrum;
  /// The last indices that exist along the tiled loops, with the spare bits set.
  unsigned last_tiled;
  int rank;
};

struct alignas(16) ProgramWord {
  unsigned bits[4];
};

/// How a block finds its program and its tile, in one pass.
struct GeneralTiling {
  GeneralArray arrays[2];
  const void* spectrum;
  int spectrum_entry_bytes;
  /// A GeneralPass with its stages, and after those words a Range for each loop.
  const ProgramWord* program;
  int program_words;
  int loop_count;
  int cluster_blocks;
  int tiled_shifts[max_tiled_loops];
  unsigned spare_bits;
};

struct GeneralArguments {
  unsigned pass_count;
  /// Without a relay, only `assignment_offset` is set.
  RelaySchedule schedule;
  GeneralTiling passes[max_relay_passes];
};

}  // namespace skipper::kernel
