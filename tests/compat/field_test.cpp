// Layouts, lengths and data that other FFT libraries have got wrong.
#include <fmt/core.h>
#include <malloc.h>

#include <numeric>

#include "base/values.hpp"
#include "many.hpp"

namespace skipper::test {
namespace {

template <class In, class Out>
std::vector<Out> transformed(hipfftHandle plan, const std::vector<In>& values, std::size_t output_size) {
  const DeviceArray<In> input(values);
  const DeviceArray<Out> output(output_size, NAN);
  EXPECT_OK(hipfftXtExec(plan, input.data(), output.data(), HIPFFT_FORWARD));
  return output.read();
}

TEST(Field, ColumnsOfEveryLength) {
  for (const int length : {2048, 4096, 8192}) {
    for (const char* mode : {"", " in-place"})
      EXPECT_TRUE(rocfft_computes(fmt::format("c2c f64 {} batch=2 columns{}", length, mode)));
  }
}

TEST(Field, TheBatchInnermost) {
  const Many::Side side{{16, 32, 64}, 2, 1};
  EXPECT_TRUE(computes(Many{{16, 32, 64}, side, side, HIPFFT_Z2Z, 2}.plan(), "c2c f64 16x32x64 batch=2 columns"));
  EXPECT_TRUE(rocfft_computes("c2c f32 axes=4:16:16,4:4:4 loops=4:1:1 inverse"));
  EXPECT_TRUE(rocfft_computes("c2c f64 8191 batch=3 columns scale=0.5"));
}

TEST(Field, PaddedDistancesAndOddOuterStrides) {
  EXPECT_TRUE(rocfft_computes("c2c f64 axes=8191:1:1 loops=3:8191:8200 scale=0.5"));
  EXPECT_TRUE(rocfft_computes("r2c f32 axes=3:9:5,8:1:1"));
}

TEST(Field, EveryPairOfAxisOrders) {
  std::array in{1, 4, 16}, out{1, 4, 16};
  do {
    do {
      EXPECT_TRUE(rocfft_computes(fmt::format("c2c f32 axes=4:{}:{},4:{}:{},4:{}:{} loops=2:64:64", in[0], out[0],
                                              in[1], out[1], in[2], out[2])));
    } while (std::ranges::next_permutation(out).found);
  } while (std::ranges::next_permutation(in).found);
}

TEST(Field, ALayoutWhoseSidesDoNotCoincide) {
  const Handle plan = Many{{4}, {{4}, 2, 8}, {{3}, 3, 9}, HIPFFT_R2C, 2}.plan();
  const auto spread = transformed<float, Complex>(plan, {2, 0, 3, 0, -1, 0, 4, 0, 7, 0, -21, 0, 11, 0, 1}, 16);
  std::vector<Complex> bins;
  for (std::size_t i = 0; i < spread.size(); i += 3) bins.push_back(spread[i]);
  EXPECT_TRUE(are_near(bins, {8, {3, 1}, -6, -2, {-4, 22}, 38}, 1e-5));
  EXPECT_TRUE(computes(Many{{8}, {{8}, 1, 8}, {{5}, 1, 5}, HIPFFT_R2C, 3}.plan(), "r2c f32 8 batch=3"));
}

TEST(Field, ARampOnASmallCube) {
  std::vector<Complex> ramp(64), spectrum = spike<Complex>(64, 288);
  for (int i = 0; i < 64; ++i) ramp[i] = (i >> 4) + (i >> 2 & 3) + (i & 3);
  for (const int stride : {1, 4, 16}) {
    for (const int bin : {1, 2, 3}) spectrum[bin * stride] = Complex(-32, 32 * (2 - bin));
  }
  const DeviceArray<Complex> first(ramp), second(64, NAN);
  void *x = first.data(), *y = second.data();
  ASSERT_OK(rocfft_execute(rocfft_plan_for("c2c f32 4x4x4"), &x, &y, nullptr));
  EXPECT_TRUE(are_near(second.read(), spectrum, 1e-4));
  ASSERT_OK(rocfft_execute(rocfft_plan_for("c2c f32 4x4x4 inverse"), &y, &x, nullptr));
  for (Complex& value : ramp) value *= 64;
  EXPECT_TRUE(are_near(first.read(), ramp, 1e-4));
}

TEST(Field, ARealCubeOf98) {
  EXPECT_TRUE(computes(Many{.n = {98, 98, 98}, .type = HIPFFT_R2C}.plan(), "r2c f32 98x98x98"));
}

TEST(Field, Lengths11And13BesideAnAxisOfLength1) {
  for (const int n : {11, 13}) {
    const auto plan = [&](hipfftType type) { return Many{.n = {1, n}, .type = type, .batch = 3}.plan(); };
    EXPECT_TRUE(computes(plan(HIPFFT_Z2Z), fmt::format("c2c f64 {} batch=3", n)));
    EXPECT_TRUE(computes(plan(HIPFFT_Z2Z), fmt::format("c2c f64 {} batch=3 in-place", n)));
    EXPECT_TRUE(computes(plan(HIPFFT_D2Z), fmt::format("r2c f64 {} batch=3", n)));
    EXPECT_TRUE(computes(plan(HIPFFT_Z2D), fmt::format("c2r f64 {} batch=3", n)));
  }
  std::vector<DoubleComplex> ramp(11);
  for (int j = 0; j < 11; ++j) ramp[j].imag(j);
  const auto bins = transformed<DoubleComplex, DoubleComplex>(Many{.n = {1, 11}, .type = HIPFFT_Z2Z}.plan(), ramp, 11);
  EXPECT_TRUE(are_near<DoubleComplex>({bins[0], bins[1]}, {{0, 55}, {-18.7313, -5.5}}, 1e-4));
}

TEST(Field, AxesOfLength1) {
  for (const char* text : {"c2c f32 1", "c2c f32 1x1x1 batch=3 in-place", "r2c f32 5x1", "c2r f64 1x6x1 in-place"}) {
    EXPECT_TRUE(rocfft_computes(text));
  }
}

TEST(Field, BatchesAroundTheLimitOfAGrid) {
  for (const int batch : {65535, 65536, 65537}) {
    EXPECT_TRUE(
        computes(Many{.n = {7}, .type = HIPFFT_R2C, .batch = batch}.plan(), fmt::format("r2c f32 7 batch={}", batch)));
  }
}

TEST(Field, RealTransformsKeepTheirInput) {
  EXPECT_TRUE(computes(Many{.n = {8, 8}, .type = HIPFFT_D2Z, .batch = 4}.plan(), "r2c f64 8x8 batch=4"));
  EXPECT_TRUE(computes(Many{.n = {8, 8}, .type = HIPFFT_Z2D, .batch = 4}.plan(), "c2r f64 8x8 batch=4"));
  EXPECT_TRUE(rocfft_computes("r2c f32 16"));
  EXPECT_TRUE(rocfft_computes("c2r f32 16"));
}

TEST(Field, TheImaginaryPartsOfTheEndBinsChangeNoBit) {
  for (const int n : {8, 8192, 16384}) {
    const Handle plan = Many{.n = {n}, .type = HIPFFT_C2R}.plan();
    std::vector<Complex> bins = spike<Complex>(n / 2 + 1, {1, 100});
    bins.back() = {0, 100};
    EXPECT_EQ((transformed<Complex, float>(plan, bins, n)),
              (transformed<Complex, float>(plan, spike<Complex>(n / 2 + 1, 1), n)));
    EXPECT_TRUE(are_near(transformed<Complex, float>(plan, bins, n), std::vector<float>(n, 1), 1e-6));
  }
}

TEST(Field, ASpectrumThatIsNotHermitianGivesWhatFftwDoes) {
  const auto values = transformed<Complex, float>(Many{.n = {4, 4}, .type = HIPFFT_C2R}.plan(),
                                                  {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1}, 16);
  EXPECT_TRUE(are_near(values, {58, 2, 10, 2, -24, -8, 0, 8, 6, -10, -10, -10, -24, 8, 0, -8}, 1e-5));
}

TEST(Field, PointersAlignedOnlyForAScalar) {
  EXPECT_TRUE(computes(Many{.n = {35, 35, 35}, .type = HIPFFT_D2Z}.plan(), "r2c f64 35x35x35 misaligned"));
  EXPECT_TRUE(computes(Many{.n = {100}, .type = HIPFFT_D2Z}.plan(), "r2c f64 100 misaligned"));
}

TEST(Field, HalfOverflowsOnlyInTheBinThatMustAndNotAtAllWhenScaled) {
  std::vector<Float16> values(64 * 64 * 64);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Float16>(tools::sample(i) + 0.5);
  const DeviceArray<Float16> input(values), output(64 * 64 * 33 * 2);
  void *in = input.data(), *out = output.data();
  for (const double scale : {1.0, 0x1p-18}) {
    ASSERT_OK(rocfft_execute(rocfft_plan_for(fmt::format("r2c f16 64x64x64 scale={}", scale)), &in, &out, nullptr));
    const std::vector<Float16> bins = output.read();
    const auto first = static_cast<float>(bins[0]);
    EXPECT_TRUE(scale == 1 ? first == INFINITY : std::abs(first - 0.5) < 0.005) << first;
    EXPECT_TRUE(std::all_of(bins.begin() + 1, bins.end(),
                            [](Float16 part) { return std::isfinite(static_cast<float>(part)); }));
  }
}

TEST(Field, AWorkBufferMustHaveEveryByte) {
  // A CPU can hold one such row in its cache, and then needs no work memory for it.
  const std::string text = "c2r f64 2x196597";
  const RocfftPlan plan = rocfft_plan_for(text);
  size_t bytes = 0;
  ASSERT_OK(rocfft_plan_get_work_buffer_size(plan, &bytes));
  ASSERT_GT(bytes, 0);
  const DeviceArray<char> work(bytes);
  const Info info = new_info();
  Trial trial(text);
  ASSERT_OK(rocfft_execution_info_set_work_buffer(info, work.data(), bytes - 1));
  EXPECT_TRUE(gives(rocfft_status_invalid_work_buffer, trial.execute(plan, info), std::to_string(bytes)));
  EXPECT_TRUE(trial.is_untouched());
  ASSERT_OK(rocfft_execution_info_set_work_buffer(info, work.data(), bytes));
  ASSERT_OK(trial.execute(plan, info));
  EXPECT_TRUE(trial.is_right());
  EXPECT_TRUE(computes(plan, text));
}

TEST(Field, ManyPlansLiveAtOnce) {
  std::vector<std::pair<Handle, std::string>> plans;
  for (const auto& [type, kind] : {std::pair{HIPFFT_R2C, "r2c"}, {HIPFFT_C2R, "c2r"}, {HIPFFT_C2C, "c2c"}}) {
    for (const int n : {2, 8, 400, 512, 1024, 1200, 2048}) {
      for (const int batch : {3, 4, 512}) {
        plans.emplace_back(Many{.n = {n}, .type = type, .batch = batch}.plan(),
                           fmt::format("{} f32 {} batch={}", kind, n, batch));
      }
    }
  }
  for (const auto& [plan, text] : plans) EXPECT_TRUE(computes(plan, text));
}

TEST(Field, MemoryLevelsOffOverManyDistinctPlans) {
  in_fresh_process([] {
    setenv("SKIPPER_IDLE_KERNELS", "8", 1);
    setenv("SKIPPER_IDLE_TABLE_BYTES", "1000000", 1);
    setenv("ROCFFT_RTC_CACHE_WRITE_DISABLE", "1", 1);
    const int lengths = backend() == Backend::cpu ? 6000 : 200;
    const DeviceArray<float> first(16 + 2 * lengths, 0), second(16 + 2 * lengths, 0);
    void *in = first.data(), *out = second.data();
    const auto bytes_in_use = [] {
      size_t free_bytes = 0, total_bytes = 0;
      EXPECT_OK(hipMemGetInfo(&free_bytes, &total_bytes));
      return mallinfo2().uordblks + mallinfo2().hblkhd + (is_real_gpu() ? total_bytes - free_bytes : 0);
    };
    size_t early = 0;
    for (int k = lengths - 1; k >= 0; --k) {
      const std::string text = fmt::format("{} f32 {}", k % 2 == 0 ? "r2c" : "c2r", 16 + 2 * k);
      ASSERT_OK(rocfft_execute(rocfft_plan_for(text), &in, &out, nullptr));
      if (k == lengths * 3 / 4) early = bytes_in_use();
    }
    EXPECT_LT(bytes_in_use(), early + (backend() == Backend::cpu ? 1 << 20 : 16 << 20));
  });
}

TEST(Compilations, AWarmPlanNeedsNoneEvenWithoutSetup) {
  SKIP_WITHOUT_GPU();
  const size_t before = compilations();
  for (int round = 0; round < 100; ++round) ASSERT_TRUE(rocfft_computes("c2c f64 21 batch=8 in-place"));
  EXPECT_LE(compilations(), before + 1);
  for (const int n : {4000, 4096, 8192}) {
    const std::string text = fmt::format("c2c f32 {0}x{0} in-place", n);
    rocfft_plan_for(text);
    const size_t cold = compilations();
    rocfft_plan_for(text);
    EXPECT_EQ(compilations(), cold);
    if (is_emulated()) break;
  }
}

TEST(Compilations, AHipfftHandleNeedsNoMoreThanOneRocfftPlan) {
  SKIP_WITHOUT_GPU();
  for (int n = 20; n < 20 + 4 * 640; n += 4 * (is_emulated() ? 317 : 23)) {
    for (const auto& [type, kind] : {std::pair{HIPFFT_D2Z, "r2c"}, {HIPFFT_Z2D, "c2r"}}) {
      const std::string text = fmt::format("{} f64 {} batch=4", kind, n);
      const RocfftPlan plan = rocfft_plan_for(text);
      const size_t native = compilations();
      EXPECT_TRUE(computes(Many{.n = {n}, .type = type, .batch = 4}.plan(), text));
      EXPECT_EQ(compilations(), native) << text;
    }
  }
}

}  // namespace
}  // namespace skipper::test
