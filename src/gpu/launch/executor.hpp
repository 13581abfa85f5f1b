// The GPU executor.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpu/device/device.hpp"
#include "gpu/plan/lowering.hpp"
#include "model/executor.hpp"

namespace skipper::gpu {

/// What specialised kernels need compiled, one for each launch, with the callbacks of `options` fused in.
std::vector<KernelSource> kernel_sources(const Schedule& schedule, std::span<const Lowered> lowered,
                                         const Options& options);

/// Throws as Device::kernels() does.
std::unique_ptr<Executor> make_specialised_executor(const Schedule& schedule, std::span<const Lowered> lowered,
                                                    const Device& device, const Options& options,
                                                    const TableSource& tables);

/// `reason` is what the executor will give for using them.
std::unique_ptr<Executor> make_general_executor(const Schedule& schedule, std::span<const Lowered> lowered,
                                                const Device& device, const std::string& reason,
                                                const TableSource& tables);

}  // namespace skipper::gpu
