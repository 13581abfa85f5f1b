// Files that the build puts into the library.
#pragma once

#include <span>
#include <string_view>

namespace skipper::gpu {

struct Embedded {
  const char* name;
  /// A zero byte follows them.
  std::string_view contents;
};

/// The text of src/math and src/kernel, by path from src.
std::span<const Embedded> kernel_headers();

/// kernel/general.cu, compiled, by architecture.
std::span<const Embedded> general_code();

}  // namespace skipper::gpu
