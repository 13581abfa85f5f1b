// The promised accuracy, with input, gaps and guard zones intact: on the CPU, in the emulator and on a GPU.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <numeric>

#include "api/kernels.hpp"
#include "api/tuner.hpp"
#include "base/operands.hpp"
#include "emulator/emulator.hpp"
#include "gpu/driver/driver.hpp"
#include "gpu/plan/plan.hpp"
#include "gpu/plan/rader.hpp"
#include "input/random.hpp"
#include "support/support.hpp"
#include "verify/samples.hpp"

namespace skipper::test {
namespace {

using namespace tools;

/// A source callback needs the compiler, so it would take a case out of the general kernels.
std::vector<Case> without_callbacks(std::vector<Case> cases) {
  for (Case& test : cases) test.load_callback = test.store_callback = false;
  return cases;
}

std::vector<Case> long_lengths() {
  return cases_of({"c2c,r2c,c2r f64,f32,f16 65536 batch=2", "c2c,r2c,c2r f64,f32 44100 batch=3 in-place",
                   "c2c,r2c,c2r f64,f32 65537", "c2c f64,f32 41426 inverse", "r2c,c2r f32 59049 batch=2",
                   "c2c,r2c,c2r f64,f32 1048576", "c2c,r2c,c2r f32 256x256 batch=3", "c2c,r2c,c2r f64 48x50x54"});
}

/// Every basis, at the lengths of `range`, which starts at 2 or above.
std::vector<Case> every_basis(const std::string& range) {
  std::vector<Case> cases;
  for (const char* basis : {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4", "r2hc", "hc2r", "dht"})
    std::ranges::copy(parse_cases(fmt::format("r2r f64,f32 {} batch=3 bases={}", range, basis)),
                      std::back_inserter(cases));
  return cases;
}

std::vector<Case> long_extensions() {
  std::vector<Case> cases = cases_of({
      "conv,rconv f64,f32 262144 in=131072 out=131072@1000",
      "conv,rconv f32 65537 batch=2 spectra",
      "conv,rconv f32,bf16 256x300 batch=2 in=128,150 out=128@64,150@75",
      "c2c,r2c f32 200000 in=150001@-75000 from=i8 windows=1",
      "c2c f32 16x16x16x16 batch=12 columns out=16@-8,16@-8,16@-8,16@-8",
      "r2r f64 48x50x54 bases=dst2,dct1,hc2r in-place",
  });
  for (const char* length : {"65536", "20011", "59049"})
    std::ranges::copy(every_basis(length), std::back_inserter(cases));
  return cases;
}

class CpuAccuracy : public testing::Test {
  UsingRuntime cpu_{internal::runtime(Backend::cpu)};
};

TEST_F(CpuAccuracy, OneOfEach) { EXPECT_TRUE(all_pass(one_of_each())); }
TEST_F(CpuAccuracy, EveryComplexLengthTo4096) { EXPECT_TRUE(all_pass(parse_cases("c2c f64,f32 1..4096"))); }
TEST_F(CpuAccuracy, EveryRealLengthTo512) { EXPECT_TRUE(all_pass(parse_cases("r2c,c2r f64,f32,f16 1..512 batch=3"))); }
TEST_F(CpuAccuracy, LongLengths) { EXPECT_TRUE(all_pass(long_lengths())); }
TEST_F(CpuAccuracy, RandomProblems) { EXPECT_TRUE(all_pass(random_cases(1, 2000, 1 << 15))); }
TEST_F(CpuAccuracy, OneOfEachExtension) { EXPECT_TRUE(all_pass(one_of_each_extension())); }
TEST_F(CpuAccuracy, EveryBasisAndLengthTo200) { EXPECT_TRUE(all_pass(every_basis("2..200"))); }
TEST_F(CpuAccuracy, EveryConvolutionTo300) { EXPECT_TRUE(all_pass(parse_cases("conv,rconv f64,f32 1..300 batch=3"))); }
TEST_F(CpuAccuracy, DeferredSpectra) { EXPECT_TRUE(all_pass(deferred_spectra())); }
TEST_F(CpuAccuracy, LongExtensions) { EXPECT_TRUE(all_pass(long_extensions())); }
TEST_F(CpuAccuracy, RandomExtensions) { EXPECT_TRUE(all_pass(random_cases(5, 2000, 1 << 14, Variety::extended))); }

class EmulatorAccuracy : public testing::TestWithParam<std::string> {
 protected:
  static testing::AssertionResult all_pass(const std::vector<Case>& cases, Planning planning) {
    const UsingRuntime emulated(emulator::runtime(machine_named(GetParam())));
    return test::all_pass(cases, planning, fmt::format("skipper-emulated {}", GetParam()));
  }
};

INSTANTIATE_TEST_SUITE_P(Limits, EmulatorAccuracy, testing::Values("sm_90", "gfx942", "miniature"),
                         [](const auto& test) { return test.param; });

TEST_P(EmulatorAccuracy, SpecialisedKernels) { EXPECT_TRUE(all_pass(one_of_each(), Planning::specialised)); }

TEST_P(EmulatorAccuracy, GeneralKernels) {
  EXPECT_TRUE(all_pass(without_callbacks(one_of_each()), Planning::quick));
  EXPECT_TRUE(all_pass(parse_cases("c2c,r2c,c2r f64,f32 1..64 batch=3"), Planning::quick));
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(2, 200, 1 << 14)), Planning::quick));
}

TEST_P(EmulatorAccuracy, SpecialisedKernelsOfExtensions) {
  EXPECT_TRUE(all_pass(one_of_each_extension(), Planning::specialised));
}

TEST_P(EmulatorAccuracy, BothKindsOfKernelOnLargePrimesAndLonePairs) {
  EXPECT_TRUE(
      all_pass(cases_of({"rconv f32 2 batch=5 from=i8", "rconv f16 2 out=1@2 in-place"}), Planning::specialised));
  EXPECT_TRUE(all_pass(
      cases_of({"c2c f32 1037 batch=2", "c2r f64 1178 batch=3", "r2c f32 47x19", "conv f32 74,629,2209 batch=3"}),
      Planning::specialised));
}

TEST_P(EmulatorAccuracy, EveryKindOfPrimeTo300) {
  EXPECT_TRUE(all_pass(parse_cases("c2c,r2c,c2r f64 65..300 batch=9"), Planning::quick));
}

TEST_P(EmulatorAccuracy, GeneralKernelsOfExtensions) {
  EXPECT_TRUE(all_pass(every_basis("2..12"), Planning::quick));
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(6, 200, 1 << 13, Variety::extended)), Planning::quick));
}

// Few, since each kernel costs a compilation. So every machine draws problems of its own.
TEST_P(EmulatorAccuracy, RandomSpecialisedKernels) {
  const auto seed = std::accumulate(GetParam().begin(), GetParam().end(), std::uint64_t{0});
  EXPECT_TRUE(all_pass(random_cases(seed, 20, 1 << 16, Variety::basic), Planning::specialised));
  EXPECT_TRUE(all_pass(random_cases(seed + 1, 16, 1 << 15, Variety::extended), Planning::specialised));
}

/// Whether the miniature GPU's plan of each case has `mark` in its explanation, and passes.
testing::AssertionResult pass_in_miniature(const char* mark, const Tuning& tuning, const std::vector<Case>& cases,
                                           const Machine& machine = miniature_gpu()) {
  const UsingRuntime emulated(emulator::runtime(machine));
  const std::string file = fmt::format("{}skipper-{}-tuning.txt", testing::TempDir(), getpid());
  setenv("SKIPPER_TUNING_FILE", file.c_str(), 1);
  for (const Case& test : cases) internal::Tuner::keep(test.problem, tuning);
  testing::AssertionResult passed =
      all_pass(cases, Planning::specialised, "SKIPPER_TUNING_FILE=" + file + " skipper-emulated miniature");
  if (!passed) return passed;
  for (const Case& test : cases) {
    Options options = tools::operands_of(test);
    options.planning = Planning::specialised;
    const Plan plan(test.problem, options);
    const std::string explanation = plan.explain();
    if (plan.planning() != Planning::specialised)
      return testing::AssertionFailure() << "general kernels are in the plan of " << explanation;
    if (explanation.find(mark) == std::string::npos)
      return testing::AssertionFailure() << "'" << mark << "' is not in the plan of " << explanation;
  }
  std::filesystem::remove(file);
  return passed;
}

const Tuning for_clusters{.relays = Tuning::Relays::never};
const Tuning for_relays{.cluster_blocks = 1, .relays = Tuning::Relays::always};

gpu::TiledSchedule miniature_schedule(const Case& test, const Tuning& tuning) {
  return gpu::plan(test.problem, miniature_gpu(),
                   {test.load_callback, test.store_callback, test.windows, test.spectra, test.output_windows,
                    tools::deferred_of(test)},
                   tuning);
}

bool has_cluster(const Case& test) {
  return std::ranges::any_of(miniature_schedule(test, for_clusters).passes,
                             [](const gpu::TiledPass& pass) { return pass.cluster_blocks > 1; });
}

bool has_relay(const Case& test) { return !miniature_schedule(test, for_relays).relays.empty(); }

/// Whether the case has a relay of that many passes, with `rings` rings in work memory that hold too few chunks for
/// the whole problem, so that a block must wait for its place.
bool wraps_rings(const Case& test, std::size_t passes, int rings) {
  const gpu::TiledSchedule schedule = miniature_schedule(test, for_relays);
  return std::ranges::any_of(schedule.relays, [&](const gpu::Relay& relay) {
    const auto storing = std::span(schedule.passes).subspan(relay.first_pass, relay.passes() - 1);
    const auto stores_in_ring = [](const gpu::TiledPass& pass) { return pass.ends[store_end].buffer == Buffer::work; };
    return relay.passes() == passes && relay.ring_chunks < relay.chunks &&
           std::ranges::count_if(storing, stores_in_ring) == rings;
  });
}

/// The first `count` of a long draw that are `wanted`.
std::vector<Case> random_cases_with(bool (*wanted)(const Case&), std::uint64_t seed, std::size_t count,
                                    std::int64_t most_elements, Variety variety) {
  std::vector<Case> cases;
  for (const Case& test : random_cases(seed, 5000, most_elements, variety)) {
    if (cases.size() < count && wanted(test)) cases.push_back(test);
  }
  EXPECT_EQ(cases.size(), count);
  return cases;
}

TEST(MiniatureAccuracy, Clusters) {
  EXPECT_TRUE(pass_in_miniature(cluster_mark, for_clusters,
                                cases_of({
                                    "c2c f64 4096 batch=2 inverse in-place",
                                    "c2c f16 64x64 batch=3 planar-out",
                                    "c2c f32 16x16x16 batch=2 misaligned",
                                    "r2c f64 128x26 batch=14 overwrite store-callback",
                                    "c2r f32 384x12 batch=5",
                                    "c2r f32 156x28 in-place",
                                    "r2c f64 64x5x14 batch=20 load-callback",
                                    "conv f32 8192 batch=2 in=4096 out=4096@100",
                                })));
}

TEST(MiniatureAccuracy, Relays) {
  const std::vector<Case> cases = cases_of({
      "c2c f64 80x80 batch=8 in-place reversed",
      "c2r f32 32768 batch=6 own-work",
      "c2c f32 10007 batch=8",
      "conv f32 128x160 batch=4 spectra",
  });
  EXPECT_TRUE(wraps_rings(cases[1], 2, 1));
  EXPECT_TRUE(wraps_rings(cases[2], 3, 2));
  EXPECT_TRUE(pass_in_miniature(relay_mark, for_relays, cases));
}

TEST(MiniatureAccuracy, RelaysOfColumnsAndOfAThirdDigit) {
  Machine machine = miniature_gpu();
  machine.cache_bytes = 2 << 20;
  EXPECT_TRUE(pass_in_miniature(
      relay_mark, for_relays,
      cases_of({"c2c f32 840 batch=330 columns", "c2r f32 900 batch=666 columns", "c2c f32 524288 inverse"}), machine));
}

bool has_rader(const Case& test) {
  return std::ranges::any_of(miniature_schedule(test, {}).passes, [&](const gpu::TiledPass& pass) {
    return gpu::rader_prime(pass, computed(test.problem.precision)) != 0;
  });
}

TEST(MiniatureAccuracy, Rader) {
  EXPECT_TRUE(pass_in_miniature("Rader", {},
                                cases_of({"c2c f32 257 batch=19", "c2c f64 222 batch=21 columns inverse",
                                          "r2c,c2r f64 74 batch=50", "r2c,c2r f32 67 batch=50 in-place"})));
  EXPECT_TRUE(pass_in_miniature("Rader", {}, random_cases_with(has_rader, 14, 12, 1 << 15, Variety::all)));
}

bool shares_axis(const Case& test) {
  const std::vector<gpu::TiledPass> passes = miniature_schedule(test, {}).passes;
  // One pass has a digit of the axis beside other axes, and the other twiddles.
  const auto share = [](const Pass& with_rows, const Access& twiddled, const Pass& columns) {
    return with_rows.axes.size() > 1 &&
           twiddled.twiddle_period == with_rows.axes.back().length * columns.axes[0].length;
  };
  return std::ranges::adjacent_find(passes, [&](const Pass& a, const Pass& b) {
           return share(a, b.ends[load_end], b) || share(b, a.ends[store_end], a);
         }) != passes.end();
}

TEST(MiniatureAccuracy, DirectSums) {
  const UsingRuntime emulated(emulator::runtime(miniature_gpu()));
  for (const Case& test : direct_sums()) {
    const auto sums = [](const gpu::TiledPass& pass) { return pass.direct_sum.has_value(); };
    EXPECT_TRUE(std::ranges::any_of(miniature_schedule(test, {}).passes, sums)) << to_string(test);
  }
  EXPECT_TRUE(all_pass(direct_sums(), Planning::specialised, "skipper-emulated miniature"));
}

TEST(MiniatureAccuracy, DeferredSpectra) {
  const UsingRuntime emulated(emulator::runtime(miniature_gpu()));
  EXPECT_TRUE(all_pass(deferred_spectra(), Planning::specialised, "skipper-emulated miniature"));
  const Case channels = tools::parse_case(
      "rconv f32 axes=65536:1:1 loops=768:32768:32768,4:25165824:25165824 in=32768 out=32768 spectra deferred");
  EXPECT_EQ(
      gpu::plan(channels.problem, machine_named("sm_90"), {.deferred = tools::deferred_of(channels)}, {}).relays.size(),
      1);
}

TEST(MiniatureAccuracy, SharedAxes) {
  for (const Variety variety : {Variety::basic, Variety::extended})
    EXPECT_TRUE(pass_in_miniature("twiddle", {}, random_cases_with(shares_axis, 15, 6, 1 << 17, variety)));
  const UsingRuntime emulated(emulator::runtime(miniature_gpu()));
  EXPECT_TRUE(
      all_pass(without_callbacks(random_cases_with(shares_axis, 16, 60, 1 << 17, Variety::all)), Planning::quick));
}

TEST(MiniatureAccuracy, PackedWorkMemory) {
  EXPECT_TRUE(pass_in_miniature("work [16 bits", {.cluster_blocks = 1},
                                cases_of({"c2c f16 65536 batch=3 scale=0.001", "r2c,c2r f16 200x256 batch=7",
                                          "c2c f16 10007 in-place own-work misaligned"})));
}

TEST(MiniatureAccuracy, RandomSpecialisedClusters) {
  for (const Variety variety : {Variety::basic, Variety::extended})
    EXPECT_TRUE(
        pass_in_miniature(cluster_mark, for_clusters, random_cases_with(has_cluster, 12, 10, 1 << 15, variety)));
}

TEST(MiniatureAccuracy, RandomSpecialisedRelays) {
  for (const Variety variety : {Variety::basic, Variety::extended})
    EXPECT_TRUE(pass_in_miniature(relay_mark, for_relays, random_cases_with(has_relay, 13, 8, 1 << 18, variety)));
}

TEST(MiniatureAccuracy, SeveralSplitAxes) {
  Machine machine = miniature_gpu();
  machine.block_bytes = kernel::general_program_bytes + 512;
  const UsingRuntime emulated(emulator::runtime(machine));
  EXPECT_TRUE(all_pass(cases_of({
                           "c2c,r2c,c2r f64 72x80 batch=2",
                           "c2c,r2c,c2r f64 45x75 in-place",
                           "c2c f64 36x40x42 inverse",
                           "c2r f64 36x40x6",
                           "c2c f64 1100x36 planar-out",
                           "c2c f32 70x66 batch=3 columns reversed",
                           "c2c f64 34x64",
                           "c2c f64 64x48 in=0,40@3 out=50@-7,0",
                           "c2c f64 64x48 in=40@3,0 windows=0,1",
                       }),
                       Planning::quick));
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(11, 100, 1 << 13, Variety::all)), Planning::quick));
}

TEST(MiniatureAccuracy, HalfComplexBetweenTrips) {
  EXPECT_TRUE(pass_in_miniature("map", {.relays = Tuning::Relays::never},
                                cases_of({"r2c,c2r f32 32768", "r2c,c2r f64 19683 batch=2 in-place"})));
  Machine machine = miniature_gpu();
  machine.block_bytes = kernel::general_program_bytes + 512;
  const UsingRuntime emulated(emulator::runtime(machine));
  for (const char* layout : {"", "in-place", "columns", "misaligned", "overwrite", "offsets=6:3"}) {
    for (const char* lengths : {"240", "225", "3x4096", "3375", "2x4620"})
      EXPECT_TRUE(all_pass(parse_cases(fmt::format("r2c,c2r f64 {} batch=3 {}", lengths, layout)), Planning::quick));
  }
}

class GpuAccuracy : public testing::Test {
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

TEST_F(GpuAccuracy, OneOfEach) { EXPECT_TRUE(all_pass(one_of_each(), Planning::specialised)); }
TEST_F(GpuAccuracy, LongLengths) { EXPECT_TRUE(all_pass(long_lengths(), Planning::specialised)); }
TEST_F(GpuAccuracy, MethodsOfLargeProblems) {
  EXPECT_TRUE(all_pass(methods_of_large_problems(), Planning::specialised));
}
TEST_F(GpuAccuracy, RandomProblems) { EXPECT_TRUE(all_pass(random_cases(3, 300, 1 << 20), Planning::specialised)); }

TEST_F(GpuAccuracy, SampleOfLengthsTo4096) {
  std::vector<Case> cases;
  for (int length = 1; length <= 4096; length += 1 + length / 6) {
    std::ranges::copy(parse_cases(fmt::format("c2c f64,f32 {} batch=3", length)), std::back_inserter(cases));
  }
  EXPECT_TRUE(all_pass(cases, Planning::specialised));
}

TEST_F(GpuAccuracy, ShortLengthsOnGeneralKernels) {
  EXPECT_TRUE(all_pass(parse_cases("c2c,r2c,c2r f64,f32 1..256 batch=3"), Planning::quick));
}

TEST_F(GpuAccuracy, GeneralKernels) {
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(4, 300, 1 << 18)), Planning::quick));
}

TEST_F(GpuAccuracy, OneOfEachExtension) { EXPECT_TRUE(all_pass(one_of_each_extension(), Planning::specialised)); }

TEST_F(GpuAccuracy, Extensions) {
  EXPECT_TRUE(all_pass(every_basis("999..1000"), Planning::specialised));
  EXPECT_TRUE(all_pass(long_extensions(), Planning::specialised));
}

TEST_F(GpuAccuracy, DirectSumsAndDeferredSpectra) {
  EXPECT_TRUE(all_pass(direct_sums(), Planning::specialised));
  EXPECT_TRUE(all_pass(deferred_spectra(), Planning::specialised));
}

TEST_F(GpuAccuracy, RandomExtensions) {
  EXPECT_TRUE(all_pass(random_cases(7, 200, 1 << 20, Variety::extended), Planning::specialised));
  EXPECT_TRUE(all_pass(without_callbacks(random_cases(8, 300, 1 << 18, Variety::extended)), Planning::quick));
}

TEST(GreenContext, GetsPlansThatItsFewSmsCanLaunch) {
  Runtime& runtime = internal::runtime();
  if (runtime.backend() != Backend::cuda || runtime.info(0).machine.cluster_blocks == 1)
    GTEST_SKIP() << "this needs an NVIDIA GPU";
  const tools::Library cuda({"libcuda.so.1"});
  const auto call = [&]<class... Argument>(const char* name, Argument... arguments) {
    ASSERT_EQ(cuda.find<int(Argument...)>(name)(arguments...), 0) << name;
  };
  constexpr unsigned ignore_groups = 1, with_default_stream = 1;
  for (const auto& [sms, flags] : {std::pair{2U, ignore_groups}, {8U, 0U}, {32U, ignore_groups}}) {
    alignas(8) char card[256]{}, part[256]{};
    unsigned parts = 1;
    void *description = nullptr, *green = nullptr, *context = nullptr;
    runtime.select_device(0);
    call("cuDeviceGetDevResource", 0, +card, 1);
    call("cuDevSmResourceSplitByCount", +part, &parts, +card, nullptr, flags, sms);
    call("cuDevResourceGenerateDesc", &description, +part, 1U);
    call("cuGreenCtxCreate", &green, description, 0, with_default_stream);
    call("cuCtxFromGreenCtx", &context, green);
    call("cuCtxSetCurrent", context);
    const Machine machine = runtime.device()->machine();
    fmt::print("{} SMs, clusters of {}\n", machine.sm_count, machine.cluster_blocks);
    EXPECT_EQ(machine.sm_count, sms);
    // Other threads would have the whole card.
    for (const Outcome& outcome :
         outcomes_of(cases_of({"c2c f32 65536,131072 batch=20", "c2c f64 256x256 batch=9"}), {.jobs = 1}))
      EXPECT_EQ(outcome.verdict, Outcome::Verdict::passed) << outcome.reason;
    EXPECT_EQ(runtime.device()->machine(), machine);
    internal::reset_kernel_cache();
    runtime.select_device(0);
    call("cuGreenCtxDestroy", green);
  }
}

/// Plans for an earlier card's limits, through PTX.
class EarlierCard : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    Runtime& real = internal::runtime();
    if (real.backend() != Backend::cuda) GTEST_SKIP() << "this needs an NVIDIA GPU";
    if (real.info(0).machine.block_bytes < machine_named(GetParam()).block_bytes)
      GTEST_SKIP() << "this card is smaller";
    // Plans that are kept may outlive the test.
    posing_.emplace(*gpu::runtime_posing_as(GetParam()).release());
    ASSERT_EQ(internal::runtime().device()->machine(), machine_named(GetParam()));
  }

 private:
  std::optional<UsingRuntime> posing_;
};

INSTANTIATE_TEST_SUITE_P(Limits, EarlierCard, testing::Values("sm_80", "sm_86"),
                         [](const auto& test) { return test.param; });

TEST_P(EarlierCard, Accuracy) {
  for (const auto& cases : {one_of_each(), one_of_each_extension(), direct_sums(), deferred_spectra(), long_lengths(),
                            methods_of_large_problems(), random_cases(9, 100, 1 << 20, Variety::all)})
    EXPECT_TRUE(all_pass(cases, Planning::specialised));
}

}  // namespace
}  // namespace skipper::test
