// The promised accuracy, with input, gaps and guard zones intact: on the CPU, in the emulator and on a GPU.
#include <fmt/core.h>

#include "api/kernels.hpp"
#include "emulator/emulator.hpp"
#include "input/random.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using tools::Case;
using tools::parse_cases;
using tools::random_cases;

std::vector<Case> cases_of(std::initializer_list<std::string> texts) {
  std::vector<Case> cases;
  for (const std::string& text : texts) std::ranges::copy(parse_cases(text), std::back_inserter(cases));
  return cases;
}

/// A source callback needs the compiler, so it would take a case out of the general kernels.
std::vector<Case> without_callbacks(std::vector<Case> cases) {
  for (Case& test : cases) test.load_callback = test.store_callback = false;
  return cases;
}

/// One for each rule of the planner and each step of a pass. Few, since each costs the emulator a compilation.
std::vector<Case> one_of_each() {
  return cases_of({
      "c2c f32 1024 batch=5",
      "c2c f64 360 batch=7 inverse in-place misaligned",
      "c2c f32 40000 own-work reversed",
      "c2c f32 64 batch=37 columns planar-in planar-out scale=0.1239",
      "c2c f64 1009 batch=2",
      "c2c f16 12x10x6 batch=3 offsets=5:2",
      "r2c f32 400 batch=3 load-callback store-callback",
      "r2c f64 15x21 in-place",
      "c2r f32 16x24 batch=2",
      "c2r f32 20011",
  });
}

std::vector<Case> long_lengths() {
  return cases_of({"c2c,r2c,c2r f64,f32,f16 65536 batch=2", "c2c,r2c,c2r f64,f32 44100 batch=3 in-place",
                   "c2c,r2c,c2r f64,f32 65537", "c2c f64,f32 41426 inverse", "r2c,c2r f32 59049 batch=2",
                   "c2c f64,f32 1048576", "c2c,r2c,c2r f32 256x256 batch=3", "c2c,r2c,c2r f64 48x50x54"});
}

class CpuAccuracy : public testing::Test {
  UsingRuntime cpu_{internal::runtime(Backend::cpu)};
};

TEST_F(CpuAccuracy, OneOfEach) { EXPECT_TRUE(all_pass(one_of_each())); }
TEST_F(CpuAccuracy, EveryComplexLengthTo4096) { EXPECT_TRUE(all_pass(parse_cases("c2c f64,f32 1..4096"))); }
TEST_F(CpuAccuracy, EveryRealLengthTo512) { EXPECT_TRUE(all_pass(parse_cases("r2c,c2r f64,f32,f16 1..512 batch=3"))); }
TEST_F(CpuAccuracy, LongLengths) { EXPECT_TRUE(all_pass(long_lengths())); }
TEST_F(CpuAccuracy, RandomProblems) { EXPECT_TRUE(all_pass(random_cases(1, 2000, 1 << 15))); }

class EmulatorAccuracy : public testing::TestWithParam<std::string> {
 protected:
  static testing::AssertionResult all_pass(const std::vector<Case>& cases, Planning planning) {
    const UsingRuntime emulated(emulator::runtime(internal::machine_for(GetParam())));
    return test::all_pass(cases, planning, fmt::format("skipper-emulated {}", GetParam()));
  }
};

INSTANTIATE_TEST_SUITE_P(Limits, EmulatorAccuracy, testing::Values("sm_90", "gfx942"),
                         [](const auto& test) { return test.param; });

TEST_P(EmulatorAccuracy, SpecialisedKernels) { EXPECT_TRUE(all_pass(one_of_each(), Planning::specialised)); }

TEST_P(EmulatorAccuracy, GeneralKernels) {
  EXPECT_TRUE(all_pass(without_callbacks(one_of_each()), Planning::quick));
  EXPECT_TRUE(all_pass(parse_cases("c2c,r2c,c2r f64,f32 1..64 batch=3"), Planning::quick));
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(2, 200, 1 << 14)), Planning::quick));
}

class GpuAccuracy : public testing::Test {
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

TEST_F(GpuAccuracy, OneOfEach) { EXPECT_TRUE(all_pass(one_of_each(), Planning::specialised)); }
TEST_F(GpuAccuracy, LongLengths) { EXPECT_TRUE(all_pass(long_lengths(), Planning::specialised)); }
TEST_F(GpuAccuracy, RandomProblems) { EXPECT_TRUE(all_pass(random_cases(3, 300, 1 << 20), Planning::specialised)); }

TEST_F(GpuAccuracy, SampleOfLengthsTo4096) {
  std::vector<Case> cases;
  for (int length = 1; length <= 4096; length += 1 + length / 6) {
    std::ranges::copy(parse_cases(fmt::format("c2c f64,f32 {} batch=3", length)), std::back_inserter(cases));
  }
  EXPECT_TRUE(all_pass(cases, Planning::specialised));
}

TEST_F(GpuAccuracy, GeneralKernels) {
  EXPECT_TRUE(all_pass(parse_cases("c2c,r2c,c2r f64,f32 1..256 batch=3"), Planning::quick));
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(4, 300, 1 << 18)), Planning::quick));
}

}  // namespace
}  // namespace skipper::test
