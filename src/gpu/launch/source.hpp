#pragma once

#include "gpu/device/device.hpp"
#include "gpu/plan/plan.hpp"

namespace skipper::gpu {

/// The text of each specialised kernel: its programs as constants, any callbacks, and a call.
/// The callbacks in `options` stand in front of the accesses to the input and the output.
std::vector<KernelSource> kernel_sources(std::span<const KernelPlan> plans, const Options& options);

}  // namespace skipper::gpu
