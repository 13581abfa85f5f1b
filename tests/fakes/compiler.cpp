#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>
#include <cstring>
#include <fstream>

#include "emulator/host_compiler.hpp"
#include "fakes/driver.hpp"
#include "gpu/device/cards.hpp"

namespace skipper::fake {
namespace {

constexpr std::size_t least_code_bytes = 4000;

std::string kernel_name(const std::string& text) {
  const std::size_t end = text.rfind("(SKIPPER_ARGUMENTS");
  if (end == std::string::npos) return "";
  const std::size_t begin = text.rfind(' ', end) + 1;
  return text.substr(begin, end - begin);
}

/// Returns whether the compilation may succeed.
bool pause_in_background(const std::string& text) {
  const char* folder = std::getenv("FAKE_COMPILER_FOLDER");
  if (!folder || std::strcmp(program_invocation_short_name, "compile") != 0 || chdir(folder) != 0) return true;
  std::setlocale(LC_ALL, "C.UTF-8");
  std::ofstream("started", std::ios::app)
      << fmt::format("{} {} {}\n", kernel_name(text), getpid(), getpriority(PRIO_PROCESS, 0));
  while (access("gate", F_OK) != 0) usleep(1000);
  const char* fault = std::getenv("FAKE_COMPILER_FAULT");
  if (fault && std::strcmp(fault, "crash") == 0) kill(getpid(), SIGKILL);
  return !fault;
}

}  // namespace

Program* create_program(const char* text) {
  const InCall marked;
  ++state().programs;
  std::string_view kernel = text;
  // Without what is added for hiprtc, the emulator may have compiled it already.
  if (kernel.starts_with("#pragma clang")) {
    kernel.remove_prefix(kernel.find('\n', kernel.find("#line")) + 1);
    kernel.remove_suffix(1);
  }
  return new Program{std::string(kernel)};
}

void destroy_program(Program* program) { --state().programs, delete program; }

bool compile(Program& program, std::string_view target_option, int count, const char* const* options) try {
  const InCall marked;
  if (!pause_in_background(program.text) || program.text.find("#error") != std::string::npos) return false;
  const std::span words(options, count);
  const auto option =
      std::ranges::find_if(words, [&](std::string_view word) { return word.starts_with(target_option); });
  if (option == words.end()) return false;
  const std::string_view target = *option + target_option.size();
  constexpr std::string_view sum = "input[index] + ";
  const std::size_t addend = program.text.find(sum);
  program.code = fmt::format("fake {} {} {}\n", state().release.load(),
                             addend == std::string::npos ? 0 : std::atoi(&program.text[addend + sum.size()]), target);
  if (runs_kernels()) program.code += program.text;
  program.code.resize(std::max(program.code.size() + 1, least_code_bytes));
  if (runs_kernels() && target != gpu::spirv_target)
    emulator::compile_for_host({kernel_name(program.text), program.text});
  return true;
} catch (const std::exception& error) {
  program.log = error.what();
  return false;
}

}  // namespace skipper::fake
