// rocFFT's fields and hipFFT's descriptors, within one process.
#include <hip/hip_runtime_api.h>
#include <hipfft/hipfftMp.h>

#include <numeric>

#include "interfaces.hpp"

namespace skipper::test {
namespace {

using Index = std::vector<int64_t>;

/// Calls visit(device) with each device current in turn, and ends on device 0.
void on_each_device(const std::function<void(int)>& visit) {
  for (int device = internal::runtime().device_count() - 1; device >= 0; --device) {
    EXPECT_OK(hipSetDevice(device));
    visit(device);
  }
}

TEST(Fields, AnyTilingGoesToAnyOther) {
  for (const std::string kind : {"c2c f32 30 batch=5", "c2c f64 12x10 inverse", "r2c f64 12x10x9", "c2r f32 12x10x9"}) {
    for (const char* placement : {"", " in-place"}) {
      const Scenario scenario = slabs_on_devices(kind + placement, 4, 1, kind.ends_with("batch=5") ? 0 : 2);
      const RocfftPlan plan(scenario);
      EXPECT_TRUE(plan.computes()) << kind << placement;
    }
  }
}

TEST(Fields, ASideWithoutOneIsAnOrdinaryBuffer) {
  for (const Side side : {Side::input, Side::output}) {
    Scenario scenario = slabs_on_devices("r2c f64 12x10", 3, 1, 2);
    Distribution fields = scenario.bricks[0];
    const auto bricks = side == Side::input ? &Distribution::input : &Distribution::output;
    scenario.bricks[0].*bricks = {slab(extents_of(scenario.problem, side), 0, 1, 0)};
    (fields.*bricks).clear();
    EXPECT_TRUE(RocfftPlan(scenario, 0, nullptr, &fields).computes());
  }
}

TEST(Fields, EachDeviceHasItsOwnWorkBufferAndStream) {
  const Scenario scenario = slabs_on_devices("c2c f64 12x10x8", 3, 1, 1);
  const RocfftPlan plan(scenario);
  rocfft_execution_info info = nullptr;
  EXPECT_OK(rocfft_execution_info_create(&info));
  std::map<int, std::pair<void*, hipStream_t>> given;
  size_t bytes = 0;
  on_each_device([&](int device) {
    auto& [work, stream] = given[device];
    EXPECT_OK(rocfft_plan_get_work_buffer_size(plan.handle, &bytes));
    EXPECT_OK(hipMalloc(&work, bytes));
    EXPECT_OK(hipStreamCreate(&stream));
    EXPECT_OK(rocfft_execution_info_set_work_buffer(info, work, bytes));
    EXPECT_OK(rocfft_execution_info_set_stream(info, stream));
  });
  EXPECT_TRUE(plan.computes(info));
  EXPECT_OK(rocfft_execution_info_set_work_buffer(info, given[0].first, bytes - 1));
  test::computes(scenario, 0, [&](const auto& input, const auto& output) {
    EXPECT_TRUE(gives(rocfft_status_invalid_work_buffer, plan.execute(input, output, info), "device 0"));
  });
  on_each_device([&](int device) {
    EXPECT_OK(hipFree(given[device].first));
    EXPECT_OK(hipStreamDestroy(given[device].second));
  });
  rocfft_execution_info_destroy(info);
}

TEST(Fields, BadOnesAreRefused) {
  const auto refuses = [](int status, const char* words, const std::function<void(Brick&)>& spoil) {
    Scenario scenario = slabs_on_devices("c2c f32 8x6", 2, 1, 1);
    spoil(scenario.bricks[0].output[1]);
    return gives(status, RocfftPlan(scenario).status, words);
  };
  EXPECT_TRUE(refuses(rocfft_status_failure, "overlap", [](Brick& brick) { --brick.lower[1]; }));
  EXPECT_TRUE(refuses(rocfft_status_failure, "gap", [](Brick& brick) { ++brick.lower[1]; }));
  EXPECT_TRUE(refuses(rocfft_status_failure, "not a box", [](Brick& brick) { ++brick.upper[1]; }));
  EXPECT_TRUE(refuses(rocfft_status_invalid_arg_value, "device -1", [](Brick& brick) { brick.device = -1; }));

  constexpr int invalid = rocfft_status_invalid_arg_value;
  rocfft_plan_description description = nullptr;
  rocfft_field field = nullptr;
  rocfft_brick brick = nullptr;
  const size_t ones[] = {1, 1, 1, 1, 1};
  EXPECT_OK(rocfft_plan_description_create(&description));
  EXPECT_OK(rocfft_field_create(&field));
  EXPECT_TRUE(gives(invalid, rocfft_plan_description_add_infield(description, field), "no bricks"));
  EXPECT_TRUE(gives(invalid, rocfft_plan_description_add_outfield(description, nullptr), "field"));
  EXPECT_TRUE(gives(invalid, rocfft_field_add_brick(field, nullptr), "brick"));
  EXPECT_TRUE(gives(invalid, rocfft_brick_create(&brick, ones, nullptr, ones, 2, 0), "field_upper"));
  EXPECT_TRUE(gives(rocfft_status_invalid_dimensions, rocfft_brick_create(&brick, ones, ones, ones, 5, 0), "not 5"));
  EXPECT_TRUE(gives(invalid, rocfft_plan_description_set_comm(description, rocfft_comm_mpi, nullptr), "null"));
  EXPECT_OK(rocfft_plan_description_set_comm(description, rocfft_comm_none, nullptr));
  EXPECT_OK(rocfft_field_destroy(field));
  EXPECT_OK(rocfft_plan_description_destroy(description));
}

TEST(Processes, HaveNoBuiltInFormats) {
  hipfftHandle plan = nullptr;
  EXPECT_OK(hipfftCreate(&plan));
  EXPECT_EQ(hipfftXtSetSubformatDefault(plan, HIPFFT_XT_FORMAT_INPLACE, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED),
            HIPFFT_NOT_IMPLEMENTED);
  EXPECT_OK(hipfftDestroy(plan));
}

/// A handle for every device.
class Descriptors : public testing::Test {
 protected:
  void SetUp() override {
    if (gpus < 2) GTEST_SKIP() << "it takes two devices";
    renew();
  }
  void TearDown() override {
    for (hipLibXtDesc* descriptor : descriptors_) EXPECT_OK(hipfftXtFree(descriptor));
    hipfftDestroy(plan);
  }

  void renew() {
    hipfftDestroy(plan);
    std::vector<int> devices(gpus);
    std::iota(devices.begin(), devices.end(), 0);
    EXPECT_OK(hipfftCreate(&plan));
    EXPECT_OK(hipfftXtSetGPUs(plan, gpus, devices.data()));
  }

  hipfftResult make(const Problem& problem) {
    constexpr hipfftType types[][2] = {{HIPFFT_C2C, HIPFFT_Z2Z}, {HIPFFT_R2C, HIPFFT_D2Z}, {HIPFFT_C2R, HIPFFT_Z2D}};
    std::vector<int> lengths;
    for (const Axis& axis : problem.axes) lengths.push_back(static_cast<int>(axis.length));
    renew();
    return hipfftMakePlanMany(plan, std::ssize(lengths), lengths.data(), nullptr, 1, 0, nullptr, 1, 0,
                              types[static_cast<int>(problem.kind)][problem.precision == Precision::f64],
                              problem.loops[0].length, work_bytes.data());
  }

  hipLibXtDesc* allocate(hipfftXtSubFormat format) {
    EXPECT_OK(hipfftXtMalloc(plan, &descriptors_.emplace_back(), format));
    return descriptors_.back();
  }

  /// Through the function for the problem's type.
  hipfftResult execute(const Problem& problem, hipLibXtDesc* input, hipLibXtDesc* output) const {
    const bool single = problem.precision == Precision::f32;
    if (problem.kind == Kind::r2c)
      return (single ? hipfftXtExecDescriptorR2C : hipfftXtExecDescriptorD2Z)(plan, input, output);
    if (problem.kind == Kind::c2r)
      return (single ? hipfftXtExecDescriptorC2R : hipfftXtExecDescriptorZ2D)(plan, input, output);
    const int direction = problem.direction == Direction::forward ? HIPFFT_FORWARD : HIPFFT_BACKWARD;
    return (single ? hipfftXtExecDescriptorC2C : hipfftXtExecDescriptorZ2Z)(plan, input, output, direction);
  }

  /// Scatters a whole array, transforms it, and gathers it. With `reorder`, it first leaves the shuffled format.
  testing::AssertionResult round_trip(const std::string& text, hipfftXtSubFormat format, bool reorder = false) {
    Scenario scenario = slabs_on_devices(text, 1, 0, 0);
    const Problem& problem = scenario.problem;
    for (const Side side : {Side::input, Side::output}) {
      Brick& whole = side == Side::input ? scenario.bricks[0].input[0] : scenario.bricks[0].output[0];
      for (const Extent& extent : array_of(problem, side).extents) whole.strides.push_back(extent.stride);
      std::ranges::rotate(whole.strides, whole.strides.end() - 1);
    }
    EXPECT_OK(make(problem));
    return computes(
               scenario, 0,
               [&](const auto& input, const auto& output) {
                 hipLibXtDesc* const from = allocate(format);
                 hipLibXtDesc* to = format == HIPFFT_XT_FORMAT_INPUT ? allocate(HIPFFT_XT_FORMAT_OUTPUT) : from;
                 EXPECT_OK(hipfftXtMemcpy(plan, from, const_cast<void*>(input[0].data), HIPFFT_COPY_HOST_TO_DEVICE));
                 EXPECT_OK(execute(problem, from, to));
                 if (reorder) {
                   to = allocate(HIPFFT_XT_FORMAT_INPLACE);
                   EXPECT_OK(hipfftXtMemcpy(plan, to, from, HIPFFT_COPY_DEVICE_TO_DEVICE));
                 }
                 EXPECT_OK(hipfftXtMemcpy(plan, output[0].data, to, HIPFFT_COPY_DEVICE_TO_HOST));
               })
           << "\n"
           << text;
  }

  const int gpus = internal::runtime().device_count();
  std::vector<size_t> work_bytes = std::vector<size_t>(gpus);
  hipfftHandle plan = nullptr;

 private:
  std::vector<hipLibXtDesc*> descriptors_;
};

TEST_F(Descriptors, ARealCubeRunsInPlace) {
  EXPECT_TRUE(round_trip("r2c f64 8x8x8 in-place", HIPFFT_XT_FORMAT_INPLACE));
}

TEST_F(Descriptors, EveryTypeRunsInEveryFormat) {
  for (const std::string type : {"c2c f32", "c2c f64", "r2c f32", "r2c f64", "c2r f32", "c2r f64"}) {
    for (const char* shape : {" 30 batch=2", " 10x9 batch=11"}) {
      EXPECT_TRUE(round_trip(type + shape, HIPFFT_XT_FORMAT_INPUT));
      EXPECT_TRUE(round_trip(type + shape + " in-place", HIPFFT_XT_FORMAT_INPLACE));
    }
    EXPECT_TRUE(round_trip(type + " 11x10x9 in-place", HIPFFT_XT_FORMAT_INPLACE));
    EXPECT_TRUE(round_trip(type + " 11x10x9 in-place", HIPFFT_XT_FORMAT_INPLACE, true));
    EXPECT_TRUE(round_trip(type + " 11x10x9 in-place", HIPFFT_XT_FORMAT_INPLACE_SHUFFLED));
    const auto start = type.starts_with("c2r") ? HIPFFT_XT_FORMAT_INPLACE_SHUFFLED : HIPFFT_XT_FORMAT_INPLACE;
    EXPECT_TRUE(round_trip(type + " 11x20 in-place", start));
  }
  EXPECT_TRUE(round_trip("c2c f32 11x20 inverse in-place", HIPFFT_XT_FORMAT_INPLACE_SHUFFLED));
}

TEST_F(Descriptors, PiecesAreSlabsOfTheFirstAxisAndThenOfTheSecond) {
  const Scenario scenario = slabs_on_devices("c2c f64 11x10x9 in-place", gpus, 1, 2);
  EXPECT_OK(make(scenario.problem));
  std::vector<void*> areas(gpus);
  on_each_device([&](int g) { EXPECT_OK(hipMalloc(&areas[g], work_bytes[g])); });
  EXPECT_EQ(hipfftSetWorkArea(plan, areas[0]), HIPFFT_INVALID_PLAN);
  EXPECT_OK(hipfftXtSetWorkArea(plan, areas.data()));
  EXPECT_TRUE(computes(scenario, 0, [&](const auto& /*input*/, const auto& output) {
    hipLibXtDesc data = *allocate(HIPFFT_XT_FORMAT_INPLACE);
    hipXtDesc pieces = *data.descriptor;
    for (int g = 0; g < gpus; ++g) pieces.data[g] = output[g].data;
    data.descriptor = &pieces;
    EXPECT_OK(hipfftXtExecDescriptor(plan, &data, &data, HIPFFT_FORWARD));
    EXPECT_EQ(data.subFormat, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED);
  }));
  on_each_device([&](int g) { EXPECT_OK(hipFree(areas[g])); });
}

// So it is from hipFFT 1.0.26 on, as in cuFFT. Earlier releases gave the last device all that was left over.
TEST_F(Descriptors, TheFirstDevicesTakeOneMoreOfAnUnevenBatch) {
  EXPECT_OK(make(packed(Kind::c2c, Precision::f32, {8}, 3 * gpus + 1)));
  const hipXtDesc& pieces = *allocate(HIPFFT_XT_FORMAT_INPUT)->descriptor;
  for (int g = 0; g < gpus; ++g) EXPECT_EQ(pieces.size[g], (g == 0 ? 4 : 3) * 8 * sizeof(hipfftComplex));
}

TEST_F(Descriptors, MisuseIsRefused) {
  int devices[] = {0, 0, gpus};
  EXPECT_TRUE(gives(HIPFFT_INVALID_VALUE, hipfftXtSetGPUs(plan, 2, devices), "twice"));
  EXPECT_TRUE(gives(HIPFFT_INVALID_VALUE, hipfftXtSetGPUs(plan, 2, devices + 1), "no device"));
  EXPECT_TRUE(gives(HIPFFT_NOT_IMPLEMENTED, make(parse_problem("c2c f32 64")), "1D"));
  EXPECT_TRUE(gives(HIPFFT_NOT_SUPPORTED, make(parse_problem("c2c f32 1x64")), "cannot be split"));

  EXPECT_OK(make(parse_problem("r2c f32 16x16")));
  hipLibXtDesc* data = nullptr;
  EXPECT_EQ(hipfftXtSetGPUs(plan, 1, devices), HIPFFT_INVALID_PLAN);
  EXPECT_EQ(hipfftXtMalloc(plan, &data, HIPFFT_XT_FORMAT_INPUT), HIPFFT_NOT_SUPPORTED);
  EXPECT_EQ(hipfftXtMalloc(plan, &data, HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED), HIPFFT_NOT_IMPLEMENTED);
  EXPECT_EQ(hipfftXtMalloc(plan, &data, HIPFFT_FORMAT_UNDEFINED), HIPFFT_INVALID_VALUE);
  data = allocate(HIPFFT_XT_FORMAT_INPLACE);
  hipLibXtDesc* const shuffled = allocate(HIPFFT_XT_FORMAT_INPLACE_SHUFFLED);
  EXPECT_TRUE(gives(HIPFFT_INVALID_PLAN, hipfftXtExec(plan, data, data, HIPFFT_FORWARD), "descriptors"));
  EXPECT_EQ(hipfftXtExecDescriptorD2Z(plan, data, data), HIPFFT_INVALID_PLAN);
  EXPECT_EQ(hipfftXtExecDescriptorR2C(plan, data, nullptr), HIPFFT_INVALID_VALUE);
  EXPECT_EQ(hipfftXtExecDescriptorR2C(plan, data, shuffled), HIPFFT_INVALID_VALUE);
  EXPECT_EQ(hipfftXtExecDescriptorR2C(plan, shuffled, shuffled), HIPFFT_NOT_SUPPORTED);
  EXPECT_EQ(hipfftXtMemcpy(plan, shuffled, data, HIPFFT_COPY_DEVICE_TO_DEVICE), HIPFFT_NOT_SUPPORTED);
  EXPECT_EQ(hipfftXtMemcpy(plan, data, data, HIPFFT_COPY_HOST_TO_DEVICE), HIPFFT_INVALID_VALUE);

  EXPECT_OK(make(parse_problem("r2c f32 32x32")));
  EXPECT_TRUE(gives(HIPFFT_INVALID_PLAN, hipfftXtExecDescriptorR2C(plan, data, data), "must have"));
}

}  // namespace
}  // namespace skipper::test
