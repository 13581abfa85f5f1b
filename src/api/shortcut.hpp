// The way round a plan's checks, for small transforms on the CPU, which take less time than those.
#pragma once

#include <cstdint>

#include "model/executor.hpp"

namespace skipper::internal {

struct CheckedShortcut {
  /// Most plans have none, and then it takes no arrays.
  Shortcut run{};
  /// The low bits that no scalar's address has.
  std::uintptr_t misalignment = 0;
  /// The sides lie apart if the output is at most `below` bytes after the input, or at least `above`.
  std::int64_t below = INT64_MIN;
  std::int64_t above = INT64_MAX;
  bool takes_one_array = false;

  /// If not, the arrays need more than a glance, and the long way copes or says what is wrong.
  [[nodiscard]] bool takes(const void* input, const void* output) const {
    const auto from = reinterpret_cast<std::uintptr_t>(input);
    const auto to = reinterpret_cast<std::uintptr_t>(output);
    const auto distance = static_cast<std::int64_t>(to - from);
    return (distance <= below || distance >= above || (distance == 0 && takes_one_array)) && from != 0 && to != 0 &&
           ((from | to) & misalignment) == 0;
  }
};

/// It lasts as long as the plan.
SKIPPER_EXPORT const CheckedShortcut& shortcut_of(const Plan& plan);

}  // namespace skipper::internal
