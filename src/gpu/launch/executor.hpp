// The GPU executor.
#pragma once

#include <memory>

#include "gpu/device/device.hpp"
#include "gpu/plan/plan.hpp"
#include "model/executor.hpp"

namespace skipper::gpu {

/// Specialised kernels have the callbacks of `options` fused in. Throws as the device's kernels() or general_kernel()
/// does. `table_bytes` is what its tables will take.
std::unique_ptr<Executor> make_executor(std::span<const KernelPlan> plans, std::size_t table_bytes,
                                        const Device& device, const Options& options, const TableSource& tables);

}  // namespace skipper::gpu
