// The tools notice when a plan has fallen back on the other kind of GPU kernel.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "api/kernels.hpp"
#include "shell.hpp"

namespace skipper::tools {
namespace {

/// The start of a command for the emulator, whose compiler refuses the kernels that include `header` with $REFUSAL.
/// The compiler's name is the same at each run, so that the emulator finds the other kernels in its cache.
std::string refusing(const std::string& header, const std::string& program = "skipper-emulated sm_90") {
  return fmt::format(R"(cat > no-{0} <<'END'
#!/bin/sh
for word; do
  case $word in *.cpp) if grep -q "kernel/{0}" "$word"; then echo "${{REFUSAL:-not today}}" >&2; exit 1; fi; esac
done
exec c++ "$@"
END
    chmod +x no-{0}; export PATH="$PWD:$PATH" CXX=no-{0}; {1} )",
                     header, program);
}

constexpr const char* got_general = "specialised kernels were asked for, but the plan has general ones";
constexpr const char* got_specialised = "general kernels were asked for, but the plan has specialised ones";

TEST(KernelKind, ASpecialisedKernelThatDoesNotCompileFailsEveryCommand) {
  for (const char* command : {"verify", "verify --planning specialised", "bench --alone", "bench --alone --native",
                              "bench --quick", "bench --plans", "tune --file tuning.txt", "bench --alone --tsv -"}) {
    expect_run(refusing("specialised") + command + " c2c f32 4", 1, {got_general, "not today"});
  }
  for (const std::string front : {"rocfft-bench", "hipfft-bench"})
    expect_run(refusing("specialised", "fronts-emulated") + front + " --length 4", 1, {"FAILED: ", got_general});
  expect_run(refusing("specialised") + "bench --window c2c f32 4", 1, {"FAILED", "not today"});
  expect_run(refusing("specialised") + "verify --planning quick c2c f32 4", 0, {"1 passed"});
}

TEST(KernelKind, MissingGeneralKernelsFailQuickPlanning) {
  for (const char* command : {"verify --planning quick", "bench --alone --planning quick", "bench --quick"})
    expect_run(refusing("general") + command + " c2c f32 4", 1, {got_specialised});
  expect_run(refusing("general") + "bench --plans --planning quick c2c f32 4", 1, {got_specialised});
}

TEST(KernelKind, AFusedCallbackTakesSpecialisedKernelsAndSaysSo) {
  expect_run("skipper-emulated sm_90 verify --planning quick c2c f32 4 load-callback", 0,
             {"1 passed", "a fused callback needs them"});
}

TEST(KernelKind, OnlyAutomaticPlanningDoesWithoutACompiler) {
  const std::string off = "export SKIPPER_CUDA_COMPILER=none; ";
  const std::string absent = off + "export REFUSAL='NVRTC is turned off by SKIPPER_CUDA_COMPILER=none'; ";
  for (const std::string command : {"verify -q", "bench --groups 1 --alone", "bench --groups 1 --alone --native"}) {
    expect_run(absent + refusing("specialised") + command + " c2c f32 4", 0, {"general kernels were used", "=none"});
    expect_run(absent + refusing("specialised") + command + " --planning specialised c2c f32 4", 1, {got_general});
    expect_run(off + refusing("specialised") + command + " c2c f32 4", 1, {got_general});
  }
}

TEST(KernelKind, TheDriversOwnReasonsAreUnderstood) {
  SKIP_WITHOUT_FAKE_CUDA();
  if (internal::general_kernel_architectures(Backend::cuda).empty()) GTEST_SKIP() << "there are no general kernels";
  const std::string off = on_fake_cuda + "export SKIPPER_CUDA_COMPILER=none; ";
  expect_run(off + "skipper bench --plans c2c f32 8", 0, {"general kernels were used: NVRTC is turned off"});
  expect_run(off + "skipper bench --plans --planning specialised c2c f32 8", 1, {got_general, "NVRTC is turned off"});
}

}  // namespace
}  // namespace skipper::tools
