// Contexts, devices and threads stay the caller's.
#include <dlfcn.h>

#include <latch>
#include <thread>

#include "../fftw/libraries.hpp"
#include "faults.hpp"

namespace skipper::test {
namespace {

void* current_context() {
  void* context = nullptr;
  cuda("cuCtxGetCurrent", &context);
  return context;
}

/// A new thread has no context, and leaves none behind.
template <class Action>
void on_a_new_thread(const Action& action) {
  std::thread([&] { EXPECT_NO_THROW(action()); }).join();
}

/// What a plan holds.
struct Held {
  std::shared_ptr<gpu::Device> device = device_of(gpu());
  std::shared_ptr<const gpu::Kernel> kernel = kernel_for(gpu(), adding(5));
  std::shared_ptr<const void> input = device->constants("held", [] { return bytes_of(counting(32)); });
};

class Contexts : public Faults {
 protected:
  void SetUp() override {
    Faults::SetUp();
    if (!IsSkipped() && gpu().backend() != Backend::cuda) GTEST_SKIP() << "only CUDA has contexts";
  }

 private:
  Setting kernels_{"SKIPPER_IDLE_KERNELS", "0"};
  Setting tables_{"SKIPPER_IDLE_TABLE_BYTES", "0"};
};

TEST_F(Contexts, AThreadWithoutOneIsLeftWithoutOne) {
  on_a_new_thread([] {
    EXPECT_TRUE(adds(1));
    EXPECT_EQ(current_context(), nullptr);
    const auto by_default = gpu().device();
    gpu().select_device(0);
    EXPECT_NE(current_context(), nullptr);
    EXPECT_EQ(gpu().device(), by_default);
  });
}

TEST_F(Contexts, AVisitToAnotherDeviceLeavesNoTrace) {
  const int last = gpu().device_count() - 1;
  on_a_new_thread([&] {
    void* stream = nullptr;
    gpu().on_device(last, [&] {
      EXPECT_EQ(gpu().current_device(), last);
      if (last != 0) gpu().reach_peer(0);
      stream = gpu().create_stream(false);
    });
    EXPECT_EQ(gpu().device_of(stream), last);
    EXPECT_EQ(gpu().device_of(nullptr), 0);
    gpu().on_device(last, [&] { gpu().destroy_stream(stream); });
    EXPECT_EQ(current_context(), nullptr);
  });
}

TEST_F(Contexts, APlanRunsOnItsOwnDeviceFromAnyThread) {
  const int last = gpu().device_count() - 1;
  std::optional<Held> held;
  void* output = nullptr;
  on_a_new_thread([&] {
    gpu().select_device(last);
    held.emplace();
    output = gpu().allocate(128, Memory::device);
  });
  on_a_new_thread([&] {
    launch(*held->kernel, {.threads = 32}, held->input.get(), output);
    EXPECT_EQ(current_context(), nullptr);
    gpu().select_device(0);
    static_cast<void>(held->device->scratch(128, nullptr));
    held.reset();
    EXPECT_EQ(gpu().current_device(), 0);
    gpu().select_device(last);
    EXPECT_EQ(download(gpu(), output, 32), counting(32, 5));
    gpu().release(output, Memory::device);
  });
}

TEST_F(Contexts, TheCallersOwnIsUsedAndMayBeDestroyedBeforeThePlan) {
  on_a_new_thread([] {
    const auto primary = gpu().device();
    for (int round = 0; round < 3; ++round) {
      void* context = nullptr;
      cuda("cuCtxCreate_v2", &context, 0U, 0);
      const Held held;
      EXPECT_NE(held.device, primary);
      EXPECT_TRUE(adds(1) && adds(1));
      EXPECT_EQ(current_context(), context);
      cuda("cuCtxDestroy_v2", context);
    }
    EXPECT_TRUE(adds(1));
  });
}

TEST_F(Contexts, PlansCanBeMadeAndDroppedAfterADeviceReset) {
  on_a_new_thread([] {
    const int last = gpu().device_count() - 1;
    gpu().select_device(last);
    std::optional<Held> from_before(std::in_place);
    EXPECT_TRUE(adds(5));
    gpu().synchronize_device();
    cuda("cuDevicePrimaryCtxReset_v2", last);
    EXPECT_TRUE(adds(5));
    EXPECT_NE(gpu().device(), from_before->device);
    EXPECT_EQ(gpu().current_device(), last);
    from_before.reset();
    EXPECT_TRUE(adds(5));
  });
}

TEST_F(Faults, ThreadsThatAskAtOnceShareOneCompilation) {
  const Setting unread("ROCFFT_RTC_CACHE_READ_DISABLE", "1");
  const gpu::KernelSource sources[] = {adding(1), adding(2), adding(3), adding(2)};
  std::latch ready(64);
  const auto ask = [&] {
    ready.arrive_and_wait();
    const auto kernels = device_of(gpu())->kernels(sources);
    EXPECT_EQ(kernels[1], kernels[3]);
    EXPECT_TRUE(adds(3));
    EXPECT_TRUE(fails(Cause::compilation, "did not compile", [] { return kernel_for(gpu(), sample("\n#error\n")); }));
  };
  static std::atomic<int> sums_compiled;
  sums_compiled = 0;
  internal::set_compile_hook([](std::string_view name, std::string_view text) {
    sums_compiled += name == "sample" && text.find("#error") == std::string_view::npos;
  });
  {
    std::vector<std::jthread> threads(64);
    for (std::jthread& thread : threads) thread = std::jthread(ask);
  }
  internal::set_compile_hook(nullptr);
  EXPECT_EQ(sums_compiled, 3);
}

TEST_F(FakeFaults, NothingSpoilsACapture) {
  const Setting kernels("SKIPPER_IDLE_KERNELS", "0");
  const Setting tables("SKIPPER_IDLE_TABLE_BYTES", "0");
  void* stream = gpu().create_stream(false);
  gpu().begin_capture(stream, 0);
  static_cast<void>(Held().device->scratch(100, stream));
  static_cast<void>(Held().device->scratch(100, nullptr));
  internal::reset_kernel_cache();
  gpu().destroy_graph(gpu().end_capture(stream));
  gpu().destroy_stream(stream);
  EXPECT_EQ(fake->misuses, 0);
}

TEST_F(CudaFaults, AnFftwPlanOnAnotherDeviceLeavesTheCallersOwnContextCurrent) {
  const auto fftw = Fftw<float>::ours();
  on_a_new_thread([&] {
    void* context = nullptr;
    cuda("cuCtxCreate_v2", &context, 0U, 0);
    fftwf_complex never_touched[8];
    const fftwf_plan plan = FFTW(fftw, plan_dft_1d)(8, never_touched, never_touched, FFTW_FORWARD, FFTW_ESTIMATE);
    EXPECT_EQ(current_context(), context);
    const long launches = fake->launches;
    FFTW(fftw, execute)(plan);
    EXPECT_GT(fake->launches, launches);
    EXPECT_EQ(current_context(), context);
    FFTW(fftw, destroy_plan)(plan);
    cuda("cuCtxDestroy_v2", context);
  });
}

TEST_F(CudaFaults, StructuresAndNumbersAreThoseOfTheHeaders) {
  EXPECT_EQ(gpu().device()->machine(), internal::machine_for("sm_90"));
  EXPECT_EQ(gpu().info(1).name, "Fake 1");
  EXPECT_EQ(run(gpu(), adding(1), {32, 4, 227 << 10, 16}), counting(128, 1));
  EXPECT_EQ(fake->cluster_blocks, 16);
  std::vector<float> rows(8);
  gpu().copy_rows(rows.data(), 16, counting(6).data(), 12, 8, 2, nullptr);
  EXPECT_EQ(rows, std::vector<float>({0, 1, 0, 0, 3, 4, 0, 0}));
}

TEST_F(CudaFaults, ACompilerOlderThanTheCardGivesPtx) {
  EXPECT_TRUE(adds(1));
  EXPECT_FALSE(fake->loaded_ptx);
  fake->newest_capability = 89;
  EXPECT_TRUE(adds(2));
  EXPECT_TRUE(fake->loaded_ptx);
  fake->newest_capability = 90;
}

}  // namespace
}  // namespace skipper::test
