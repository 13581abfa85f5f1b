// Problems that a CPU does without a schedule: passes cost more to start than the smallest transforms take, and a copy
// has no use for tiles.
#pragma once

#include <optional>
#include <string>

#include "cpu/kernels.hpp"
#include "model/machine.hpp"
#include "model/pass.hpp"
#include "plan/extras.hpp"

namespace skipper::cpu {

constexpr int longest_matrix_axis = 64;

struct DirectPlan {
  enum class Way {
    /// One transform of one short axis, or a few real ones.
    butterfly,
    /// Products with the matrix of each of up to two short axes.
    matrices,
    /// No axis is longer than 1.
    copy,
  };

  Way way;
  const Kernels* kernels;
  /// Without axes and loops of length 1. The axes are slowest first in the output, and the loops fastest first.
  Problem problem;
  /// Whether it is a copy that transposes squares where they lie, if it is given one array.
  bool swaps = false;
};

/// Empty for most problems. Throws as validate() does.
std::optional<DirectPlan> plan_direct(const Problem& problem, const Machine& machine, const Extras& extras);

/// "avx2, matrices of 8 and 8"
std::string to_string(const DirectPlan& plan);

/// The loops of a direct plan as a pass has them, so at least one.
Pass loops_of(const Problem& problem);

/// From one element of that side to the next within an array.
Bytes element_bytes(const Problem& problem, Side side);

}  // namespace skipper::cpu
