#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <iostream>

namespace skipper::test {

/// Runs `body`, and exits in the ordinary way, with status 1 if an expectation failed.
[[noreturn]] inline void run_and_exit(const std::function<void()>& body) {
  body();
  // The parent shows what a child writes to standard error, and nothing else.
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
  std::exit(result.Failed() ? 1 : 0);
}

/// Runs `body` in a process that has not used the library.
inline void in_fresh_process(const std::function<void()>& body) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(0), "");
}

/// The path of a file in the build folder.
inline std::string built(const std::string& file) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / file;
}

}  // namespace skipper::test
