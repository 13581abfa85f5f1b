// Runs the programs as a user does.
#pragma once

#include <string>
#include <vector>

namespace skipper::tools {

struct Result {
  int status;
  std::string output;

  /// The fields of the first line that begins with `start`, after it.
  [[nodiscard]] std::vector<std::string> fields_after(const std::string& start, const char* separators = " ") const;
};

/// A shell command in an empty folder of its own, with our programs, which are in $PROGRAMS, first on the path.
/// Standard error is in the output too.
Result run(const std::string& command);

Result expect_run(const std::string& command, int status, std::initializer_list<const char*> words);

/// Whether the build has the fake CUDA driver and compiler, which plan quickly and compute nothing.
bool has_fake_cuda();

/// Before a command, selects them, with a kernel cache and a tuning file in the command's folder.
inline const std::string on_fake_cuda = R"(fake="$PROGRAMS/../fakes/libfake_cuda.so"
  export SKIPPER_BACKEND=cuda SKIPPER_CUDA_DRIVER="$fake" SKIPPER_CUDA_COMPILER="$fake" XDG_CACHE_HOME="$PWD"
  unset ROCFFT_RTC_CACHE_PATH SKIPPER_TUNING_FILE
)";

}  // namespace skipper::tools

#define SKIP_WITHOUT_FAKE_CUDA() \
  if (!skipper::tools::has_fake_cuda()) GTEST_SKIP() << "the fake driver needs the CUDA toolkit's headers to build"
