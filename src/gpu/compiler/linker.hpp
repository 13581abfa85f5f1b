// Links callbacks that come as intermediate code into a kernel. Failures are Cause::compilation.
#pragma once

#include <filesystem>
#include <string>

#include "gpu/compiler/compiler.hpp"

namespace skipper::gpu {

struct LtoTarget {
  /// nvJitLink must be of the same release as this NVRTC.
  std::filesystem::path compiler;
  int major_version;
  int capability;
  /// A cubin rather than PTX.
  bool native;
};

Compiled link_lto(const KernelSource& source, const std::string& kernel, const LtoTarget& target);

/// Throws Cause::unsupported if the HIP runtime cannot link SPIR-V.
void require_spirv_linker();

/// For the current HIP device.
std::string link_spirv(const KernelSource& source, const std::string& kernel);

}  // namespace skipper::gpu
