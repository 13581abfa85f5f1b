#pragma once

#include "gpu/device/device.hpp"
#include "gpu/plan/lowering.hpp"

namespace skipper::gpu {

/// The text of the specialised kernel for one pass or a relay: each program as a constant, any callbacks, and a call.
/// The callbacks in `options` stand in front of the accesses to the input and the output.
KernelSource kernel_source(std::span<const Pass> passes, std::span<const Lowered> lowered, Precision computed,
                           const Options& options);

}  // namespace skipper::gpu
