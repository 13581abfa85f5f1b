// Callbacks that are not compiled into the kernels: function pointers, and callables on the CPU.
#pragma once

#include "api/scratch.hpp"
#include "gpu/device/device.hpp"
#include "model/executor.hpp"
#include "model/runtime.hpp"

namespace skipper {

/// What a staged execution needs of its plan.
struct StagedPlan {
  /// As the caller gave it.
  const Problem& problem;
  const Options& options;
  Backend backend;
  const Device& device;
  const Scratch& scratch;
  const Executor& executor;
};

/// Whether either side has such a callback.
bool needs_staging(const Options& options, const Execution& execution);

/// Gathers through the load callback into scratch memory laid out like the caller's, runs `call` there, and scatters
/// through the store callback. The transform is the plan's own, so identity callbacks change no bit.
void run_staged(const StagedPlan& plan, const Execution& execution, Call call);

namespace internal {

/// The kernel that gathers or scatters through a function pointer on AMD, whose code objects can call one another.
SKIPPER_EXPORT gpu::KernelSource callback_kernel(Precision precision);

}  // namespace internal

}  // namespace skipper
