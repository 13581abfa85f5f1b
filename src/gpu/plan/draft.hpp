// The stages of a kernel, before shared memory is laid out.
#pragma once

#include "gpu/plan/choice.hpp"
#include "gpu/plan/rader.hpp"

namespace skipper::gpu {

struct TiledDimension : Dimension {
  int tile = 1;
};

/// The pass's axes and loops as a kernel numbers them: loops from kernel::max_axes on, in the order in which
/// blocks count through them. The tiled ones are among the first kernel::max_tiled_loops.
std::vector<TiledDimension> kernel_dimensions(const TiledPass& pass);

/// Whether its stages are those of a forward pass, transposed.
inline bool runs_backwards(const Pass& pass) {
  return pass.operation == Operation::c2r || (pass.direct_sum && pass.direct_sum->few == load_end);
}

constexpr int no_digit = -1;

struct DraftDigit : kernel::Digit {
  /// Which of Draft::digits this is; no_digit if it is a digit-reversed axis or stands for nothing.
  int id = no_digit;
  /// If this is only a part of that digit, the places of it that one step passes.
  int lower_extent = 1;
};

struct DraftStage {
  /// All but the digits.
  kernel::Stage stage{};
  DraftDigit own{};
  std::vector<DraftDigit> digits{};
  /// The digit that the blocks of the cluster share out during this stage.
  int cluster_digit = no_digit;
};

struct Draft {
  Draft(const TiledPass& pass, const KernelChoice& choice);

  std::vector<TiledDimension> dimensions;
  std::optional<RaderLayout> rader;
  /// Those of KernelChoice::order and then the tiled loops, weighted as digits of a sample's index.
  std::vector<DraftDigit> digits;
  /// A stage that reaches device memory has its digits in the order of their strides there.
  std::vector<DraftStage> stages;

  [[nodiscard]] const DraftStage& stage_at(End end) const { return end == load_end ? stages.front() : stages.back(); }
  /// How far a step of the digit goes in device memory.
  [[nodiscard]] int64_t stride_of(const kernel::Digit& digit, End end) const {
    return std::abs(digit.weight * dimensions[digit.dimension].stride[end]);
  }
};

/// Sets the shared-memory strides of all digits, and their order in the stages that are free to choose it, for few
/// bank conflicts in little padding. Returns the values that a block holds, and sets `bank_cycles` as in LoweredPass.
int pad_tile(Draft& draft, const TiledPass& pass, Precision computed, const Machine& machine, double& bank_cycles);

}  // namespace skipper::gpu
