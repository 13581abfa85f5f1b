#pragma once

#include <string>

#include "gpu/device/device.hpp"
#include "port/thread.hpp"

namespace skipper::emulator {

/// Runs a whole launch, one launch at a time in the process. Returns what went wrong, or nothing.
/// Cluster c runs its blocks and threads backwards if `backwards[c % 2]`; the clusters do if `backwards[0]`.
[[nodiscard]] std::string run_launch(const Entry& entry, const gpu::Launch& launch, const void* arguments,
                                     const bool (&backwards)[2]);

}  // namespace skipper::emulator
