// All that is decided about a plan before a device is touched.
#pragma once

#include <memory>
#include <vector>

#include "cpu/plan/direct.hpp"
#include "cpu/plan/sweeps.hpp"
#include "gpu/launch/takeover.hpp"
#include "gpu/plan/plan.hpp"

namespace skipper {

struct Design {
  Schedule schedule;
  /// It has one of these three. With the last, the schedule has no passes.
  std::vector<gpu::KernelPlan> kernels;
  std::vector<cpu::SweepPlan> sweeps;
  std::optional<cpu::DirectPlan> direct;
  gpu::Usage usage;
};

/// The latest are remembered, so a plan that was met before is not searched for again.
std::shared_ptr<const Design> design(const Problem& problem, const Machine& machine, const Extras& extras,
                                     const Tuning& tuning);

}  // namespace skipper
