// What libskipper exports to `skipper tune`, for the current GPU. It is not installed, and promises nothing.
#pragma once

#include <string>
#include <vector>

#include "model/tuning.hpp"
#include "skipper/plan.hpp"

namespace skipper::internal {

struct SKIPPER_EXPORT Tuner {
  /// Tunings that give different schedules, the default first.
  static std::vector<Tuning> schedules(const Problem& problem);

  /// For each pass of the schedule that `tuning` gives, the names of the kernels that are worth trying.
  static std::vector<std::vector<std::string>> kernels(const Problem& problem, const Tuning& tuning);

  /// A specialised plan that ignores the tuning file.
  static Plan plan(const Problem& problem, const Tuning& tuning);

  /// As store_tuning() does.
  static std::string keep(const Problem& problem, const Tuning& tuning);
};

}  // namespace skipper::internal
