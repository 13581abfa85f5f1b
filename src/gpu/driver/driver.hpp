// The CUDA and HIP back ends. Their libraries are opened at run time, so one build serves every machine.
#pragma once

#include <memory>
#include <string_view>

#include "model/runtime.hpp"

namespace skipper::gpu {

/// The runtime of Backend::cuda or Backend::hip, whose devices are gpu::Device. It lives until the process ends.
/// Throws Cause::unsupported, saying what is missing and how to get it, if there is no usable driver or no device.
Runtime& runtime(Backend backend);

/// For tests: CUDA's runtime with the limits of an earlier card, such as "sm_80", whose kernels it runs through PTX.
std::unique_ptr<Runtime> runtime_posing_as(std::string_view architecture);

/// The runtime of the GPUs that the program's pointers will be for, or null if it can see none. The vendor whose
/// libraries the program has loaded comes first, and otherwise CUDA. Throws Cause::unsupported if that vendor's GPUs
/// may be there but cannot be used, since the CPU or the other vendor would be handed their pointers.
Runtime* default_runtime();

}  // namespace skipper::gpu
