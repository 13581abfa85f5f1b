// NVRTC and hiprtc. Neither needs a GPU.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gpu/compiler/reports.hpp"
#include "gpu/device/device.hpp"

namespace skipper::gpu {

struct Compiled {
  /// What a module is loaded from.
  std::string code;
  std::string log;
};

/// A cubin for "sm_90", or PTX if NVRTC is older than that; PTX for "compute_90"; a code object for "gfx942";
/// SPIR-V for "amdgcnspirv".
/// Throws Cause::compilation with the compiler's message, or Cause::unsupported if there is no compiler.
Compiled compile(const KernelSource& source, std::string_view architecture);

KernelUsage kernel_usage(const KernelSource& source, std::string_view architecture);

/// Throws Cause::unsupported if there is none, or none for `architecture` if that is given.
std::string describe_compiler(Backend backend, std::string_view architecture = "");

/// Counts it, and calls the hook. compile() does so itself.
void note_compilation(const KernelSource& source);
void set_compile_hook(CompileHook hook) noexcept;
std::uint64_t compilation_count() noexcept;

}  // namespace skipper::gpu
