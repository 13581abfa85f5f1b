// Streams, threads, devices and contexts.
#include <latch>
#include <thread>

#include "many.hpp"

namespace skipper::test {
namespace {

TEST(Threads, OnePlanRunsOnTwoStreamsAtOnceWithAndWithoutWorkBuffers) {
  const std::string text = "c2c f32 196597";
  const RocfftPlan plan = rocfft_plan_for(text);
  size_t bytes = 0;
  ASSERT_OK(rocfft_plan_get_work_buffer_size(plan, &bytes));
  const int runs = is_real_gpu() ? 200 : is_fake() ? 2 : 20;
  for (const size_t given : {bytes, size_t{0}}) {
    tools::in_parallel(2, 2, [&](std::size_t thread) {
      const Stream stream = new_stream();
      const Info info = new_info(stream);
      const DeviceArray<char> work(bytes);
      ASSERT_OK(rocfft_execution_info_set_work_buffer(info, work.data(), given));
      // The threads' data must differ, or shared work memory would go unseen.
      const DeviceArray<Complex> input(196597, thread + 1.0f), output(196597);
      void *in = input.data(), *out = output.data();
      for (int run = 0; run < runs; ++run) {
        ASSERT_OK(rocfft_execute(plan, &in, &out, info));
        if (run % 10 != 1) continue;
        ASSERT_TRUE(are_near(output.read(), spike<Complex>(196597, 196597 * (thread + 1.0f)), 0.5));
      }
    });
  }
  EXPECT_TRUE(computes(plan, text));
}

TEST(Threads, SixtyFourPlanAndExecuteAtOnce) {
  constexpr int threads = 64;
  constexpr size_t bytes = 128 * 128 * sizeof(Complex);
  std::latch start(threads);
  std::vector<std::jthread> team(threads);
  for (std::jthread& thread : team) {
    thread = std::jthread([&] {
      Trial trial("c2c f32 128x128");
      start.arrive_and_wait();
      const Handle plan = Many{.n = {128, 128}, .input = {{128, 128}, 1, 1}, .output = {{128, 128}, 1, 1}}.plan();
      ASSERT_OK(hipfftSetStream(plan, hipStreamPerThread));
      for (int run = 0; run < (is_fake() ? 2 : 100); ++run) {
        void* result = nullptr;
        ASSERT_OK(hipMallocAsync(&result, bytes, hipStreamPerThread));
        ASSERT_OK(hipfftXtExec(plan, *trial.input(), result, HIPFFT_FORWARD));
        ASSERT_OK(hipMemcpyAsync(*trial.output(), result, bytes, hipMemcpyDeviceToDevice, hipStreamPerThread));
        ASSERT_OK(hipFreeAsync(result, hipStreamPerThread));
      }
      ASSERT_OK(hipStreamSynchronize(hipStreamPerThread));
      EXPECT_TRUE(trial.is_right());
    });
  }
}

int device_count() {
  int count = 0;
  EXPECT_OK(hipGetDeviceCount(&count));
  return count;
}

int current_device() {
  int device = -1;
  EXPECT_OK(hipGetDevice(&device));
  return device;
}

TEST(Threads, EachStepMayBeTakenByAnother) {
  const int device = device_count() - 1;
  ASSERT_OK(hipSetDevice(device));
  {
    const Stream stream = new_stream();
    Trial trial("c2c f32 1024");
    hipfftHandle plan = nullptr;
    on_another_thread([&] {
      EXPECT_OK(hipSetDevice(device));
      EXPECT_OK(hipfftPlan1d(&plan, 1024, HIPFFT_C2C, 1));
    });
    on_another_thread([&] { EXPECT_OK(hipfftSetStream(plan, stream)); });
    on_another_thread([&] { EXPECT_OK(trial.execute(plan)); });
    on_another_thread([&] {
      EXPECT_OK(hipfftDestroy(plan));
      EXPECT_EQ(current_device(), 0);
    });
    EXPECT_TRUE(trial.is_right());
  }
  EXPECT_OK(hipSetDevice(0));
}

TEST(Devices, EachHasItsOwnPlanAndTheCurrentOneNeverChanges) {
  std::vector<RocfftPlan> plans;
  for (int device = 0; device < device_count(); ++device) {
    ASSERT_OK(hipSetDevice(device));
    plans.push_back(rocfft_plan_for("r2c f32 32"));
  }
  for (int device = device_count() - 1; device >= 0; --device) {
    ASSERT_OK(hipSetDevice(device));
    EXPECT_TRUE(computes(plans[device], "r2c f32 32"));
    EXPECT_EQ(current_device(), device);
  }
  plans.clear();
  EXPECT_EQ(current_device(), 0);
}

TEST(Devices, TheCallersOwnContextAndKernelsSurvivePlans) {
  if (!is_real_gpu() || backend() != Backend::cuda) GTEST_SKIP() << "this needs an NVIDIA GPU";
  in_fresh_process([] {
    const tools::Library cuda({"libcuda.so.1"});
    const auto call = [&]<class... Argument>(const char* name, Argument... arguments) {
      return cuda.find<int(Argument...)>(name)(arguments...);
    };
    void *context = nullptr, *module = nullptr, *kernel = nullptr, *current = nullptr;
    ASSERT_EQ(call("cuCtxCreate_v2", &context, 0, 0), 0);
    ASSERT_EQ(
        call("cuModuleLoadData", &module, ".version 7.0\n.target sm_70\n.address_size 64\n.entry idle() { ret; }"), 0);
    ASSERT_EQ(call("cuModuleGetFunction", &kernel, module, "idle"), 0);
    for (int round = 0; round < 2; ++round) {
      EXPECT_TRUE(computes(Many{.n = {128, 128}}.plan(), "c2c f32 128x128 in-place"));
      EXPECT_EQ(call("cuLaunchKernel", kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr), 0);
      EXPECT_EQ(call("cuCtxSynchronize"), 0);
      EXPECT_EQ(call("cuCtxGetCurrent", &current), 0);
      EXPECT_EQ(current, context);
    }
  });
}

}  // namespace
}  // namespace skipper::test
