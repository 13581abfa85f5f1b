#pragma once

#include "gpu/device.hpp"
#include "gpu/lowering.hpp"

namespace skipper::gpu {

/// The text of a pass's specialised kernel: its program as a constant, any callbacks, and a call of the template.
/// The callbacks in `options` stand in front of the pass's accesses to the input and the output.
KernelSource kernel_source(const Pass& pass, const Lowered& lowered, Precision computed, const Options& options);

}  // namespace skipper::gpu
