// The calls of skipper::Plan, and the tuning file that plans follow.
#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "api/kernels.hpp"
#include "emulator/emulator.hpp"
#include "refusal.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using Values = std::vector<std::complex<double>>;

const Options on_the_cpu{.backend = Backend::cpu};

TEST(Plans, RunForwardAndReversedAfterTheOriginalIsGone) {
  std::optional<Plan> forward(std::in_place, parse_problem("c2c f64 4"), on_the_cpu);
  const Plan inverse = forward->reversed();
  const Values impulse{0, 1, 0, 0};
  Values wave(4);
  forward->execute(impulse.data(), wave.data());
  EXPECT_EQ(wave, (Values{1, {0, -1}, -1, {0, 1}}));
  forward.reset();
  inverse.execute(impulse.data(), wave.data());
  EXPECT_EQ(wave, (Values{1, {0, 1}, -1, {0, -1}}));
  EXPECT_EQ(inverse.problem(), parse_problem("c2c f64 4 inverse"));
  const Plan real(parse_problem("r2c f64 4"), on_the_cpu);
  EXPECT_TRUE(is_refused([&] { std::ignore = real.reversed(); }, Cause::invalid_argument, "c2c"));
}

TEST(Plans, RefuseABadCallBeforeTouchingAnything) {
  const Problem problem = parse_problem("c2r f64 8x8");
  const Plan plan(problem, on_the_cpu);
  ASSERT_GT(plan.work_bytes(), 0);
  EXPECT_EQ(plan.work_bytes(), work_bytes(problem, on_the_cpu));
  const Values ones(64, 1);
  Values output = ones;
  Values work = ones;
  EXPECT_TRUE(
      is_refused([&] { plan.execute(nullptr, output.data()); }, Cause::invalid_argument, "input pointer is null"));
  EXPECT_TRUE(is_refused([&] { plan.execute(ones.data(), reinterpret_cast<char*>(output.data()) + 4); },
                         Cause::invalid_argument, "not aligned"));
  EXPECT_TRUE(is_refused([&] { plan.execute(ones.data(), output.data(), {.work = work.data(), .work_bytes = 16}); },
                         Cause::short_work_buffer, "has 16 bytes"));
  const Plan in_place(parse_problem("c2c f64 8 in-place"), on_the_cpu);
  EXPECT_TRUE(is_refused([&] { in_place.execute(ones.data(), output.data()); }, Cause::invalid_argument, "differ"));
  const Plan planar(parse_problem("c2c f64 8 planar-out"), on_the_cpu);
  EXPECT_TRUE(is_refused([&] { planar.execute(ones.data(), output.data()); }, Cause::invalid_argument, "imaginary"));
  EXPECT_EQ(output, ones);
  EXPECT_EQ(work, ones);
}

// This text stands for the files that users have: it must not change.
TEST(TuningFile, OfVersion1IsFollowedPastWhatIsNotUnderstood) {
  Runtime& gpu = emulator::runtime(machine_named("sm_90"));
  const UsingRuntime using_gpu(gpu);
  const std::string path = testing::TempDir() + "skipper-tuning-of-version-1.txt";
  std::ofstream(path) << fmt::format(
      "skipper tuning 1\n{0}\tc2c f32 4096 batch=2 in-place\tblock=65536\nnot a line\n"
      "{0}\tc2c f32 4096 batch=2 in-place\tblock=16384 cluster=1 relays=never later=1 kernel=gone\n"
      "Another GPU\tc2c f32 4096 batch=3 in-place\tblock=16384 cluster=1",
      gpu.device()->name());
  setenv("SKIPPER_TUNING_FILE", path.c_str(), 1);
  internal::reset_kernel_cache();
  // 16 KiB cannot hold the row, and two passes in place need work memory.
  EXPECT_EQ(work_bytes(parse_problem("c2c f32 4096 batch=2 in-place inverse")), 2 * 4096 * 8);
  EXPECT_EQ(work_bytes(parse_problem("c2c f32 4096 batch=3 in-place")), 0);
  EXPECT_TRUE(all_pass(tools::parse_cases("c2c f32 4096 batch=2 in-place")));
  unsetenv("SKIPPER_TUNING_FILE");
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace skipper::test
