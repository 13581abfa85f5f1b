// Compiles in a process of its own, the program of apart_main.cpp. A compiler in the caller's process could crash it,
// change its locale, or still be at work when exit() destroys the compiler's own statics.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/device/device.hpp"

namespace skipper::gpu {

struct Reply {
  /// `unable` says nothing of the source: there is no such program, or it found no compiler.
  enum Outcome : std::int32_t { compiled, failed, unable };
  Outcome outcome;
  /// The code, or the reason.
  std::string text;
};

/// What the program writes before the text.
struct ReplyHeading {
  Reply::Outcome outcome;
  std::int32_t process;
  std::uint64_t bytes;
};

/// This process's environment, and the compiler that it has loaded, if any.
std::vector<std::string> environment_for_compiler(std::string_view architecture);

Reply compile_apart(const KernelSource& source, const std::string& architecture, std::vector<std::string> environment);

/// Where the program should be: in the folder `skipper` beside the library.
std::string compiler_program();

/// All that `socket` gives until its other end stops writing.
std::string receive_all(int socket);
bool send_all(int socket, std::string_view bytes);

}  // namespace skipper::gpu
