#pragma once

#include "gpu/device/device.hpp"
#include "port/thread.hpp"

namespace skipper::emulator {

/// Loads the kernel for good, from a cache in the build folder if it is there. Throws Cause::compilation.
const Entry& compile_for_host(const gpu::KernelSource& source);

}  // namespace skipper::emulator
