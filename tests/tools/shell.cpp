#include "shell.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>

#include "input/case.hpp"
#include "support/fresh_process.hpp"

namespace skipper::tools {

std::vector<std::string> Result::fields_after(const std::string& start, const char* separators) const {
  for (const std::string_view line : split(output, "\n")) {
    if (!line.starts_with(start)) continue;
    const auto fields = split(line.substr(start.size()), separators);
    return {fields.begin(), fields.end()};
  }
  return {};
}

Result run(const std::string& command) {
  setenv("PROGRAMS", test::built("bin").c_str(), 1);
  const std::string script = fmt::format(R"(PATH="$PROGRAMS:$PATH"; folder=$(mktemp -d) && cd "$folder" || exit
    trap 'rm -r "$folder"' EXIT; ({}) 2>&1)",
                                         command);
  std::FILE* pipe = popen(script.c_str(), "r");
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  const int status = pclose(pipe);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, output};
}

Result expect_run(const std::string& command, int status, std::initializer_list<const char*> words) {
  Result result = run(command);
  EXPECT_EQ(result.status, status) << command << "\n" << result.output;
  for (const char* word : words) EXPECT_PRED_FORMAT2(testing::IsSubstring, word, result.output) << command;
  return result;
}

bool has_fake_cuda() { return std::filesystem::exists(test::built("fakes/libfake_cuda.so")); }

}  // namespace skipper::tools
