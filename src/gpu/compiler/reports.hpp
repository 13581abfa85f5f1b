// What the driver tells logs and tools.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skipper::gpu {

using CompileHook = void (*)(std::string_view name, std::string_view text);

/// What one thread of a compiled kernel needs.
struct KernelUsage {
  int registers = 0;
  int spill_bytes = 0;
  /// Spills, and arrays that could not be kept in registers.
  int stack_bytes = 0;
};

struct CacheReport {
  /// The file that new kernels go to. If it is empty they stay in memory, and `reason` says why.
  std::string path;
  std::string reason;
  std::int64_t kernels = 0;
  std::int64_t bytes = 0;
  std::int64_t capacity_bytes = 0;
};

}  // namespace skipper::gpu
