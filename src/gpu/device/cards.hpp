// GPUs by the name of their instruction set, so that plans can be made for a card that is not there.
#pragma once

#include <optional>
#include <string_view>

#include "model/machine.hpp"
#include "skipper/plan.hpp"

namespace skipper::gpu {

/// What every whole card with clusters can launch. Some can launch twice as many.
constexpr int portable_cluster_blocks = 8;

/// The kernels take their arguments as `__grid_constant__`, which earlier cards lack.
constexpr int lowest_compute_capability = 70;

/// A card's limits, with the rates of its architecture and with what our kernels can do on it.
Machine gpu_machine(std::string_view architecture, Machine limits);

/// The largest common card of an architecture.
std::optional<Machine> find_machine(std::string_view architecture);

/// Throws Cause::invalid_argument, listing the known names and `other_names`, if there is none.
Machine machine_for(std::string_view architecture, std::string_view other_names = "");

/// What hiprtc compiles for in place of a card, if callbacks are to be linked in.
constexpr std::string_view spirv_target = "amdgcnspirv";

inline Backend backend_of(std::string_view architecture) {
  return architecture.starts_with("gfx") || architecture == spirv_target ? Backend::hip : Backend::cuda;
}

/// 90 for "sm_90" and "compute_90".
int compute_capability(std::string_view architecture);

}  // namespace skipper::gpu
