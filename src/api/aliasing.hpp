// Executions whose arrays share memory in ways that the schedule does not allow for.
#pragma once

#include <functional>
#include <memory>

#include "api/shortcut.hpp"
#include "model/executor.hpp"
#include "model/overlap.hpp"
#include "model/runtime.hpp"

namespace skipper {

/// Whether either part of `arrays` may share a byte with the array at `pointer`. Only a planar side has two parts.
bool may_meet(Arrays<void> arrays, const Footprint& footprint, const void* pointer, const Footprint& other);

/// What one plan can bear. A side with a callback is taken to lie where its strides say.
class Aliasing {
 public:
  /// The first pass of a relay does not run alone: the second starts before it has ended. A plan that `swaps`
  /// transposes a square in place if it is given one array.
  Aliasing(const Problem& problem, const Schedule& schedule, bool first_pass_runs_alone, bool swaps = false);

  /// Whether the schedule could write over input that it has yet to read.
  [[nodiscard]] bool spoils_input(const Call& call) const;
  /// With the arrays that it may take, which must not be planar.
  [[nodiscard]] internal::CheckedShortcut checked(Shortcut shortcut, Precision precision) const;
  /// Whether the caller's work buffer may reach into either side.
  [[nodiscard]] bool meets_work(const Call& call) const;
  /// Whether the call may store into that array.
  [[nodiscard]] bool may_write(const Call& call, const void* pointer, const Footprint& footprint) const;
  /// Throws Cause::invalid_argument if the parts of a planar output would be written over each other.
  void check_output(Arrays<void> output) const;

  [[nodiscard]] const Footprint& footprint(Side side) const { return sides_[static_cast<int>(side)]; }

 private:
  std::array<Footprint, 2> sides_;
  Footprint work_;
  bool in_place_;
  bool overwrites_input_;
  /// Out of place, it can be given one array twice.
  bool bears_one_array_;
  /// Real values may be copied as planar ones whose two arrays are the same.
  bool only_copies_;
};

namespace internal {

/// Enqueues a copy of the arrays, gaps and all, in memory from `take`, and points `arrays` to it. It lasts as long as
/// the result.
SKIPPER_EXPORT std::shared_ptr<void> move_aside(Arrays<void>& arrays, const Footprint& footprint,
                                                const std::function<std::shared_ptr<void>(std::size_t)>& take,
                                                Runtime& copier, void* stream);

}  // namespace internal

}  // namespace skipper
