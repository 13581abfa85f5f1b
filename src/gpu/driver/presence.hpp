// Which vendors' GPUs a program can see, by calls that every release of their drivers has.
#pragma once

#include <array>

#include "gpu/device/library.hpp"

namespace skipper::gpu {

/// CUDA and HIP, starting with the one whose libraries the program loaded first, or with CUDA if it has neither's.
std::array<Backend, 2> backends_in_load_order();

/// Starts the driver. Throws Absent if there is none or it sees no GPU, and Cause::unsupported if it fails to start.
int count_devices(Backend backend);

}  // namespace skipper::gpu
