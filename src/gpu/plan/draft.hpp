// The stages of a choice, before shared memory is laid out.
#pragma once

#include "gpu/plan/lowering.hpp"

namespace skipper::gpu {

constexpr int no_digit = -1;

struct DraftDigit : kernel::Digit {
  /// Which of Draft::digits this is; no_digit if it is digit_reversed or stands for nothing.
  int id = no_digit;
  /// If this is only the upper part of that digit, the extent of the rest.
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
  /// Those of Choice::order and then the tiled loops, weighted as digits of a sample's index.
  std::vector<DraftDigit> digits;
  /// A stage that reaches device memory has its digits in the order of their strides there.
  std::vector<DraftStage> stages;
};

Draft draft(const Pass& pass, const std::vector<Dimension>& dimensions, const Choice& choice);

/// Sets the shared-memory strides of all digits, and their order in the stages that are free to choose it, for few
/// bank conflicts in little padding. Returns the values that a block holds, and sets `bank_cycles` as in Lowered.
int lay_out(Draft& draft, const Pass& pass, Precision computed, const Machine& machine, double& bank_cycles);

}  // namespace skipper::gpu
