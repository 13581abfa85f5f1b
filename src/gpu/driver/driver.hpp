// The CUDA and HIP back ends. Their libraries are opened at run time, so one build serves every machine.
#pragma once

#include "model/runtime.hpp"

namespace skipper::gpu {

/// The runtime of Backend::cuda or Backend::hip, whose devices are gpu::Device. It lives until the process ends.
/// Throws Cause::unsupported, saying what is missing and how to get it, if there is no driver or no device.
Runtime& runtime(Backend backend);

/// Frees the kernels, constants and scratch memory that no plan holds.
void drop_idle() noexcept;

}  // namespace skipper::gpu
