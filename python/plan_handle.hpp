#pragma once

#include <malloc.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

#include "api/idle.hpp"

namespace skipper::python {

/// A plan that is either kept for as long as this lives, or `cached`: dropped when memory is short, and made again.
class PlanHandle {
 public:
  PlanHandle(Problem problem, Options options, bool cached) : deferred_(options.deferred) {
    if (cached) {
      const std::size_t idle_before = internal::idle_bytes();
      cached_.emplace(std::move(problem), std::move(options));
      // Older plans gave way. Their tables lay between small blocks that stay, so free() has kept the pages.
      if (internal::idle_bytes() < idle_before) malloc_trim(0);
    } else {
      kept_ = std::make_shared<Plan>(problem, options);
    }
    work_bytes_ = plan()->work_bytes();
  }

  [[nodiscard]] std::shared_ptr<const Plan> plan() const { return kept_ ? kept_ : cached_->plan(); }

  /// That of the first plan. One that is made again may differ, if the tuning file has changed.
  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }

  /// An execution that gives the one operand that the plan defers.
  [[nodiscard]] Execution with_operand(const void* operand) const {
    return {.spectrum = deferred_.spectrum ? operand : nullptr,
            .windows = std::vector(deferred_.windows.size(), operand),
            .output_windows = std::vector(deferred_.output_windows.size(), operand)};
  }

 private:
  Deferred deferred_;
  std::shared_ptr<const Plan> kept_;
  std::optional<internal::CachedPlan> cached_;
  std::size_t work_bytes_ = 0;
};

}  // namespace skipper::python
