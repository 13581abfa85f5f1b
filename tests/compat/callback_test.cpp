// Function-pointer callbacks from each module that the back end can call, and JIT callbacks.
#include <fmt/core.h>

#include "api/kernels.hpp"
#include "api/staging.hpp"
#include "gpu/compiler/embedded.hpp"
#include "many.hpp"
#include "model/half.hpp"
#include "skipper/detail/device_callback.hpp"

namespace skipper::gpu {
std::span<const Embedded> linked_callbacks();
}

namespace skipper::test {
namespace {

class Pointers : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    // The emulated AMD device calls host functions as a real one calls its own.
    const bool calls_host_code = backend() == Backend::cpu || (!is_real_gpu() && backend() == Backend::hip);
    const bool calls_nvcc_code = is_real_gpu() && backend() == Backend::cuda;
    if (GetParam() == "host" ? !calls_host_code : !calls_nvcc_code) GTEST_SKIP() << "the back end cannot call these";
    if (!module_) GTEST_SKIP() << "this module was not built";
  }

  void* fetch(const std::string& name) {
    void* pointer = module_.find<void*(const char*)>("fetch")(name.c_str());
    EXPECT_NE(pointer, nullptr) << name;
    return pointer;
  }

  /// The callback of a family that fits one side of a problem.
  void* fetch(const std::string& family, const Problem& problem, Side side) {
    return fetch(fmt::format("{}_{}_{}_f{}", side == Side::input ? "load" : "store", family,
                             array_of(problem, side).real ? "real" : "complex", 8 * scalar_bytes(problem.precision)));
  }

  /// With the callbacks that a trial's text asks for.
  Info info_for(Trial& trial, hipStream_t stream = nullptr) {
    Info info = new_info(stream);
    void* load = *trial.load_data() ? fetch("scaled", trial.problem(), Side::input) : nullptr;
    void* store = *trial.store_data() ? fetch("scaled", trial.problem(), Side::output) : nullptr;
    EXPECT_OK(rocfft_execution_info_set_load_callback(info, &load, trial.load_data(), 0));
    EXPECT_OK(rocfft_execution_info_set_store_callback(info, &store, trial.store_data(), 0));
    return info;
  }

  template <class Real>
  void expect_no_bit_to_change(const std::string& text, Side side) {
    const Problem problem = parse_problem(text);
    const RocfftPlan plan = rocfft_plan_for(text);
    std::vector<Real> values(2 * problem.axes[0].length);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::sin(Real(i * i));
    const DeviceArray<Real> input(values), plain(values), called(values);
    void *in = input.data(), *plain_out = plain.data(), *called_out = called.data();
    const Stream stream = new_stream();
    const Info info = new_info(stream);
    ASSERT_OK(rocfft_execute(plan, &in, &plain_out, info));
    void* callback = fetch("same", problem, side);
    ASSERT_OK((side == Side::input ? rocfft_execution_info_set_load_callback
                                   : rocfft_execution_info_set_store_callback)(info, &callback, nullptr, 0));
    ASSERT_OK(rocfft_execute(plan, &in, &called_out, info));
    EXPECT_NE(plain.read(), values);
    EXPECT_EQ(std::memcmp(called.read().data(), plain.read().data(), values.size() * sizeof(Real)), 0) << text;
  }

  // By its path, since under a sanitizer dlopen does not follow the program's own search path.
  const tools::Library module_{built("lib/libcallbacks_" + GetParam() + ".so")};
};

INSTANTIATE_TEST_SUITE_P(Callbacks, Pointers, testing::Values("host", "nvcc", "nvcc_rdc"),
                         [](const auto& test) { return test.param; });

TEST_P(Pointers, ThatDoNothingChangeNoBit) {
  for (const Side side : {Side::input, Side::output}) {
    expect_no_bit_to_change<float>("c2c f32 256", side);
    expect_no_bit_to_change<double>("c2c f64 512", side);
    expect_no_bit_to_change<float>("r2c f32 1024", side);
    expect_no_bit_to_change<double>("r2c f64 2048", side);
  }
}

TEST_P(Pointers, ReadConstantsAndAreCalledOnceAtEachStridedOffset) {
  std::vector<std::string> problems{"c2c f32 axes=5:40:2,12:3:11 loops=3:1:150 offsets=7:2 scale=0.5",
                                    "r2c f32 6x10 batch=2 in-place", "c2r f16 30 batch=3"};
  if (!is_emulated()) {
    problems.insert(problems.end(),
                    {"c2c f64 300x400 in-place inverse", "c2c f32 20011 batch=2 misaligned", "c2c f16 1",
                     "c2c f64 16 batch=5 in-place offsets=0:3", "r2c f64 35 batch=4 columns", "c2r f64 9x4x6 in-place",
                     "c2r f32 300x400", "c2r f32 262144 in-place"});
  }
  for (const std::string& problem : problems) {
    const RocfftPlan plan = rocfft_plan_for(problem);
    for (const char* callbacks : {" load-callback", " store-callback", " load-callback store-callback"}) {
      Trial trial(problem + callbacks);
      ASSERT_OK(trial.execute(plan, info_for(trial)));
      EXPECT_TRUE(trial.is_right());
    }
  }
}

TEST_P(Pointers, WidenIntegersThatNothingElseReads) {
  const auto expect_spike = [&](hipfftType type, const char* name, hipfftXtCallbackType role, int bins, Complex first) {
    const Handle plan = Many{.n = {2048}, .type = type}.plan();
    void* callback = fetch(name);
    ASSERT_OK(hipfftXtSetCallback(plan, &callback, role, nullptr));
    const DeviceArray<short> input(type == HIPFFT_R2C ? 2048 : 4096, 1);
    const DeviceArray<Complex> output(bins);
    ASSERT_OK(hipfftXtExec(plan, input.data(), output.data(), HIPFFT_FORWARD));
    EXPECT_TRUE(are_near(output.read(), spike(bins, first), 1e-3));
  };
  expect_spike(HIPFFT_R2C, "load_short_real", HIPFFT_CB_LD_REAL, 1025, 2048);
  if (!is_emulated()) expect_spike(HIPFFT_C2C, "load_short_complex", HIPFFT_CB_LD_COMPLEX, 2048, {2048, 2048});
}

TEST_P(Pointers, AreCopiedWhenSetAndRunFromAnyThreadUntilCleared) {
  const Handle plan = Many{.n = {24}, .type = HIPFFT_R2C}.plan();
  const DeviceArray<float> input(24, 1);
  const DeviceArray<Complex> output(13);
  void* callback = fetch("store_twice");
  ASSERT_OK(hipfftXtSetCallback(plan, &callback, HIPFFT_CB_ST_COMPLEX, nullptr));
  callback = nullptr;
  on_another_thread([&] { EXPECT_OK(hipfftXtExec(plan, input.data(), output.data(), HIPFFT_FORWARD)); });
  EXPECT_TRUE(are_near(output.read(), spike<Complex>(13, 48), 1e-5));
  ASSERT_OK(hipfftXtClearCallback(plan, HIPFFT_CB_ST_COMPLEX));
  EXPECT_TRUE(computes(plan, "r2c f32 24"));
}

TEST_P(Pointers, AreCapturedInAGraph) {
  SKIP_WITHOUT_GPU();
  const std::string text = "r2c f32 24 load-callback store-callback";
  const RocfftPlan plan = rocfft_plan_for(text);
  const Stream stream = new_stream();
  Trial trial(text);
  const Info info = info_for(trial, stream);
  capture_and_launch(stream, [&] { EXPECT_OK(trial.execute(plan, info)); }, [&] { return trial.is_untouched(); });
  EXPECT_TRUE(trial.is_right());
}

TEST_P(Pointers, FromTwoFilesAreToldApartOrRefused) {
  void* twins[] = {module_.find<void*()>("fetch_first_twin")(), module_.find<void*()>("fetch_second_twin")()};
  EXPECT_TRUE(twins[0] != twins[1] || GetParam() == "nvcc");
  const RocfftPlan plan = rocfft_plan_for("r2c f16 8 in-place");
  for (const int twin : {0, 1}) {
    const DeviceArray<Float16> data(10, 0);
    void* buffer = data.data();
    const Info info = new_info();
    ASSERT_OK(rocfft_execution_info_set_load_callback(info, twins + twin, nullptr, 0));
    const rocfft_status status = rocfft_execute(plan, &buffer, nullptr, info);
    EXPECT_TRUE(twins[0] == twins[1] ? gives(rocfft_status_invalid_arg_value, status, "ambiguous") : gives(0, status));
    EXPECT_EQ(static_cast<float>(data.read()[0]), twins[0] == twins[1] ? 0 : 8 * (twin + 1));
  }
}

TEST(Registry, RefusesPointersThatAreUnknownUnfitOrAmbiguous) {
  if (backend() == Backend::hip) GTEST_SKIP() << "AMD's pointers need no registry";
  static int launches, first_file, second_file, function;
  const auto launch = [](const detail::Walk&, void*) -> const char* {
    return ++launches == 2 ? "out of luck" : nullptr;
  };
  const Handle plan = Many{.n = {64}}.plan();
  Trial trial("c2c f32 64");
  void* pointer = &function;
  ASSERT_OK(hipfftXtSetCallback(plan, &pointer, HIPFFT_CB_ST_COMPLEX, nullptr));
  detail::register_callback({pointer, &first_file, 4, true, launch});
  detail::register_callback({pointer, &second_file, 8, false, launch});
  if (backend() == Backend::cpu) {
    EXPECT_TRUE(gives(HIPFFT_EXEC_FAILED, trial.execute(plan), "cannot call a __device__ function"));
    return;
  }
  EXPECT_TRUE(gives(HIPFFT_INVALID_VALUE, trial.execute(plan), "not a known store callback for 8-byte"));
  for (int fetches = 0; fetches < 2; ++fetches) detail::register_callback({pointer, &first_file, 8, true, launch});
  EXPECT_OK(trial.execute(plan));
  EXPECT_TRUE(gives(HIPFFT_EXEC_FAILED, trial.execute(plan), "out of luck"));
  detail::register_callback({pointer, &second_file, 8, true, launch});
  EXPECT_TRUE(gives(HIPFFT_INVALID_VALUE, trial.execute(plan), "ambiguous"));
  EXPECT_EQ(launches, 2);
  EXPECT_TRUE(trial.is_untouched());
}

TEST(Callables, ThrowToTheCallerFromAnyThread) {
  const HostLoad load = [](const void*, std::size_t offset) -> std::complex<double> {
    if (offset == 200000) throw std::out_of_range("past the end of the recording");
    return 1;
  };
  const Plan plan(packed(Kind::c2c, Precision::f32, {256}, 1024), {.backend = Backend::cpu, .load = load});
  std::vector<Complex> output(256 * 1024);
  EXPECT_THROW(plan.execute(&load, output.data()), std::out_of_range);
  EXPECT_EQ(output, std::vector<Complex>(256 * 1024));
}

TEST(Jit, CodeThatCannotBeLinkedIsRefusedWhenPlanning) {
  const char noise[] = "neither LTO-IR nor SPIR-V";
  const size_t length = 8;
  const Description description = new_description();
  ASSERT_OK(rocfft_plan_description_set_load_callback(description, "load", noise, sizeof noise, 0));
  RocfftPlan plan;
  EXPECT_EQ(rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                               rocfft_precision_single, 1, &length, 1, description),
            rocfft_status_failure);
  const Handle handle = new_handle();
  ASSERT_OK(hipfftXtSetJITCallback(handle, "load", noise, sizeof noise, HIPFFT_CB_LD_COMPLEX, nullptr));
  EXPECT_EQ(hipfftMakePlan1d(handle, 8, HIPFFT_C2C, 1, nullptr),
            is_real_gpu() || is_fake() ? HIPFFT_INVALID_VALUE : HIPFFT_NOT_SUPPORTED);
}

TEST(Jit, LinksSpirv) {
  if (backend() != Backend::hip || !is_fake()) GTEST_SKIP() << "this needs the fake HIP runtime, which links text";
  const std::string code = R"(fake spirv
    extern "C" float2 twice(float2* in, size_t at, void*, void*) { return {2 * in[at].x, 2 * in[at].y}; })";
  const Handle plan = new_handle();
  ASSERT_OK(hipfftXtSetJITCallback(plan, "twice", code.data(), code.size(), HIPFFT_CB_LD_COMPLEX, nullptr));
  ASSERT_OK(hipfftMakePlan1d(plan, 16, HIPFFT_C2C, 1, nullptr));
  EXPECT_TRUE(computes(plan, "c2c f32 16 scale=2"));
}

TEST(Jit, LinksLtoIrThroughBothInterfaces) {
  if (!is_real_gpu() || backend() != Backend::cuda) GTEST_SKIP() << "this needs an NVIDIA GPU";
  if (gpu::linked_callbacks().empty()) GTEST_SKIP() << "the tests were built without nvcc";
  const std::string_view code = gpu::linked_callbacks()[0].contents;
  for (const int length : {1024, 1 << 20}) {
    const std::string text = fmt::format("r2c f32 {} batch=3 load-callback store-callback", length);
    const Description description = new_description();
    ASSERT_OK(rocfft_plan_description_set_load_callback(description, "load_real", code.data(), code.size(), 0));
    ASSERT_OK(rocfft_plan_description_set_store_callback(description, "store_complex", code.data(), code.size(), 0));
    Trial native(text);
    const Info info = new_info();
    ASSERT_OK(rocfft_execution_info_set_load_callback_data(info, native.load_data(), 1));
    ASSERT_OK(rocfft_execution_info_set_store_callback_data(info, native.store_data(), 1));
    ASSERT_OK(native.execute(rocfft_plan_for(text, description), info));
    EXPECT_TRUE(native.is_right());

    Trial trial(fmt::format("r2c f32 {} batch=3 in-place store-callback", length));
    const Handle plan = new_handle();
    ASSERT_OK(hipfftXtSetJITCallback(plan, "store_complex", code.data(), code.size(), HIPFFT_CB_ST_COMPLEX,
                                     trial.store_data()));
    ASSERT_OK(hipfftMakePlan1d(plan, length, HIPFFT_R2C, 3, nullptr));
    ASSERT_OK(trial.execute(plan));
    EXPECT_TRUE(trial.is_right());
  }
  Trial trial("r2c f32 64 batch=3 load-callback");
  const Handle by_default = new_handle();
  ASSERT_OK(
      hipfftXtSetJITCallback(by_default, nullptr, code.data(), code.size(), HIPFFT_CB_LD_REAL, trial.load_data()));
  ASSERT_OK(hipfftMakePlan1d(by_default, 64, HIPFFT_R2C, 3, nullptr));
  ASSERT_OK(trial.execute(by_default));
  EXPECT_TRUE(trial.is_right());

  const Handle plan = new_handle();
  ASSERT_OK(hipfftXtSetJITCallback(plan, "absent", code.data(), code.size(), HIPFFT_CB_LD_REAL, nullptr));
  EXPECT_TRUE(gives(HIPFFT_INVALID_VALUE, hipfftMakePlan1d(plan, 8, HIPFFT_R2C, 1, nullptr), "absent"));
}

}  // namespace
}  // namespace skipper::test
