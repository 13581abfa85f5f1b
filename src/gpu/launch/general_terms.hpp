// What the digits of a stage add to the addresses that a general kernel works out.
#pragma once

#include <array>

#include "gpu/plan/draft.hpp"
#include "gpu/plan/lowering.hpp"
#include "kernel/general/program.hpp"

namespace skipper::gpu {

/// What one step of a digit adds to each sum of kernel::MemoryTerm.
struct DigitWeights {
  enum Sum { place, entry, index, offset, position, twiddle_index, tiled, count };
  int extent;
  std::array<std::uint64_t, count> of;
};

/// The bit fields of kernel::MemoryTerm::tiled.
struct TiledFields {
  explicit TiledFields(std::span<const TiledDimension> dimensions);

  std::array<int, kernel::max_tiled_loops> shifts{};
  std::array<unsigned, kernel::max_tiled_loops> masks{};
  unsigned spare_bits = 0;
};

/// A stage of a pass, with a place in shared memory for each value, even where a specialised kernel needs none.
class PlacedStage {
 public:
  PlacedStage(const LoweredPass& lowered, std::size_t number);

  /// With the strides of that place as `read_stride`.
  kernel::Stage stage;
  /// The values of shared memory that it takes, if the specialised kernel has not allowed for them.
  int extra_values = 0;

  // The digits for each use, the rank in a cluster last.
  [[nodiscard]] std::vector<DigitWeights> in_tile() const;
  [[nodiscard]] std::vector<DigitWeights> at(End end) const;
  [[nodiscard]] std::vector<DigitWeights> in_spectrum() const;
  /// The lower part of the own digit counts among the others, and leaves one value for each block.
  [[nodiscard]] std::vector<DigitWeights> exchanged() const;

 private:
  template <class Weigh>
  std::vector<DigitWeights> weights(const kernel::Stage& of, Weigh weigh) const;

  std::vector<TiledDimension> dimensions_;
  TiledFields fields_;
  int cluster_blocks_;
  bool has_frequencies_;
};

/// Digits that count on where the one before stops share a term.
template <class Unsigned>
std::vector<kernel::MemoryTerm<Unsigned>> terms_of(std::span<const DigitWeights> digits);

unsigned reciprocal_of(int extent);

}  // namespace skipper::gpu
