// What the executor may expect of any GPU, emulated or real.
#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "emulator/emulator.hpp"
#include "gpu/device/cards.hpp"
#include "gpu/driver/driver.hpp"
#include "samples.hpp"

namespace skipper::test {
namespace {

constexpr gpu::Launch two_blocks{.blocks = 2, .threads = 64};
constexpr std::size_t two_blocks_bytes = 128 * sizeof(float);

class AnyGpu : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      runtime_ = GetParam() == "emulator" ? &emulator::runtime(gpu::machine_for("sm_90"))
                                          : &gpu::runtime(GetParam() == "cuda" ? Backend::cuda : Backend::hip);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Runtime& gpu() { return *runtime_; }

 private:
  Setting cache_{"ROCFFT_RTC_CACHE_PATH", ":memory:"};
  Runtime* runtime_ = nullptr;
};

INSTANTIATE_TEST_SUITE_P(Driver, AnyGpu, testing::Values("emulator", "cuda", "hip"),
                         [](const auto& test) { return test.param; });

TEST_P(AnyGpu, AgreesWithTheTableOfArchitectures) {
  const DeviceInfo info = gpu().info(gpu().current_device());
  EXPECT_EQ(info.machine, gpu().device()->machine());
  EXPECT_GT(info.memory_bytes, 0);
  EXPECT_LE(gpu().free_bytes(), info.memory_bytes);
  if (std::optional<Machine> listed = gpu::find_machine(info.architecture)) {
    listed->sm_count = info.machine.sm_count;
    listed->cache_bytes = info.machine.cache_bytes;
    EXPECT_EQ(*listed, info.machine);
  }
  EXPECT_TRUE(fails(Cause::invalid_argument, "no device", [&] { gpu().select_device(gpu().device_count()); }));
}

TEST_P(AnyGpu, GivesAKernelAllOfItsSharedMemory) {
  const int bytes = static_cast<int>(gpu().device()->machine().block_bytes);
  const std::string top = "shared[" + std::to_string(bytes / 4 - 1);
  const gpu::KernelSource reverse =
      sample(top + " - thread] = input[index]; block_barrier(); output[index] = " + top + " - 255 + thread];");
  const std::vector<float> output = run(gpu(), reverse, {.blocks = 3, .threads = 256, .shared_bytes = bytes});
  for (int index = 0; index < 768; ++index) ASSERT_EQ(output[index], index ^ 255);
}

TEST_P(AnyGpu, ExchangesAcrossClustersOfEverySize) {
  if (gpu().device()->machine().cluster_blocks == 1) GTEST_SKIP() << "this GPU has no clusters";
  const gpu::KernelSource swap = sample(R"(
    auto* place = reinterpret_cast<Complex<float>*>(shared) + thread;
    cluster_arrive(); cluster_wait();
    store_in_block((block ^ 1) % (threads / 8), place, {input[index], 1});
    cluster_arrive(); cluster_wait();
    output[index] = place->re * place->im;)");
  for (const int blocks : {2, 4, 8, 16}) {
    if (blocks == 16 && gpu().device()->machine().sm_threads < 2048) continue;
    const int threads = 8 * blocks;
    const std::vector<float> output = run(gpu(), swap, {32, threads, 8 * threads, blocks});
    for (int index = 0; index < 32 * threads; ++index) ASSERT_EQ(output[index], index ^ threads) << blocks;
  }
}

TEST_P(AnyGpu, KnowsTheTypesOfCallbacksAndHalves) {
  const gpu::KernelSource source = sample(
      "const float2 pair = twice(input, index); output[index] = to_float(to_half(pair.y + 2048));",
      "__device__ float2 twice(const float* data, size_t at) { return make_float2(data[at], 2 * data[at] + 0.5f); }");
  EXPECT_EQ(run(gpu(), source, two_blocks)[3], 2054);
}

TEST_P(AnyGpu, PassesOnTheCompilersMessage) {
  EXPECT_TRUE(fails(Cause::compilation, "no_such_name", [&] { return kernel_for(gpu(), sample("no_such_name();")); }));
}

TEST_P(AnyGpu, SharesConstantsByKey) {
  int made = 0;
  const auto contents = [&] { return ++made, bytes_of(counting(1000)); };
  const auto first = device_of(gpu())->constants("shared by key", contents);
  EXPECT_EQ(device_of(gpu())->constants("shared by key", contents), first);
  EXPECT_EQ(made, 1);
  EXPECT_EQ(download(gpu(), first.get(), 1000), counting(1000));
}

TEST_P(AnyGpu, CopiesAndFillsEveryKindOfMemory) {
  const std::vector<float> values = counting(6);
  for (const Memory kind : {Memory::device, Memory::managed, Memory::pinned_host}) {
    void* memory = gpu().allocate(8 * sizeof(float), kind);
    gpu().fill(memory, 0, 8 * sizeof(float), nullptr);
    gpu().synchronize_device();
    gpu().copy_rows(memory, 16, values.data(), 12, 8, 2, nullptr);
    EXPECT_EQ(download(gpu(), memory, 8), std::vector<float>({0, 1, 0, 0, 3, 4, 0, 0}));
    gpu().release(memory, kind);
  }
  EXPECT_TRUE(fails(Cause::out_of_memory, "", [&] { return gpu().allocate(std::size_t{1} << 44, Memory::device); }));
  EXPECT_TRUE(fails(Cause::out_of_memory, "", [&] { return gpu().device()->scratch(std::size_t{1} << 44, nullptr); }));
}

TEST_P(AnyGpu, OrdersStreamsByEvents) {
  void* first = gpu().create_stream(false);
  void* second = gpu().create_stream(true);
  void* start = gpu().create_event();
  void* filled = gpu().create_event();
  gpu().record_event(start, first);
  void* memory = gpu().allocate_on(first, 1 << 24);
  gpu().fill(memory, 0, 1 << 24, first);
  gpu().record_event(filled, first);
  gpu().wait_for_event(second, filled);
  EXPECT_EQ(download(gpu(), memory, 4, second), std::vector<float>(4));
  gpu().release_on(second, memory);
  gpu().synchronize_event(filled);
  EXPECT_GT(gpu().elapsed_milliseconds(start, filled), 0);
  for (void* event : {start, filled}) gpu().destroy_event(event);
  for (void* stream : {first, second}) gpu().destroy_stream(stream);
}

TEST_P(AnyGpu, PlansLaunchesAndEvictsWhileAGraphIsCaptured) {
  const Setting kernels("SKIPPER_IDLE_KERNELS", "0");
  const Setting tables("SKIPPER_IDLE_TABLE_BYTES", "0");
  void* output = gpu().allocate(two_blocks_bytes, Memory::device);
  gpu::Launch shape = two_blocks;
  shape.stream = gpu().create_stream(false);

  constexpr int global_mode = 0;
  gpu().begin_capture(shape.stream, global_mode);
  const auto device = device_of(gpu());
  static_cast<void>(kernel_for(gpu(), adding(21)));
  static_cast<void>(device->constants("dropped in capture", [] { return bytes_of(counting(4)); }));
  const auto kernel = kernel_for(gpu(), adding(20));
  const auto input = device->constants("made in capture", [] { return bytes_of(counting(128)); });
  {
    const auto between = device->scratch(two_blocks_bytes, shape.stream);
    launch(*kernel, shape, input.get(), between.get());
    launch(*kernel, shape, between.get(), output);
  }
  void* graph = gpu().end_capture(shape.stream);

  void* executable = gpu().instantiate_graph(graph);
  for (int replay = 0; replay < 2; ++replay) {
    gpu().fill(output, 0, two_blocks_bytes, shape.stream);
    gpu().launch_graph(executable, shape.stream);
    EXPECT_EQ(download(gpu(), output, 128, shape.stream), counting(128, 40));
  }
  gpu().destroy_executable_graph(executable);
  gpu().destroy_graph(graph);
  gpu().destroy_stream(shape.stream);
  gpu().release(output, Memory::device);
}

TEST_P(AnyGpu, FinishesLaunchesWhoseKernelAndConstantsAreDropped) {
  const Setting kernels("SKIPPER_IDLE_KERNELS", "0");
  const Setting tables("SKIPPER_IDLE_TABLE_BYTES", "0");
  const std::string rounds = GetParam() == "emulator" || std::getenv("FAKE_GPU_RUNS") ? "10" : "300000";
  const gpu::KernelSource slow = sample("for (int round = 0; round < " + rounds +
                                        "; ++round) output[index] = static_cast<const volatile float*>(input)[index];");
  gpu::Launch shape = two_blocks;
  shape.stream = gpu().create_stream(false);
  void* output = gpu().allocate(two_blocks_bytes, Memory::device);
  const auto device = device_of(gpu());
  const auto table = [&](float first) {
    return device->constants(std::to_string(first), [&] { return bytes_of(counting(128, first)); });
  };
  const auto in_flight = [&](float first) { launch(*kernel_for(gpu(), slow), shape, table(first).get(), output); };
  in_flight(7);
  const auto in_its_place = table(9);
  EXPECT_EQ(download(gpu(), output, 128, shape.stream), counting(128, 7));

  const auto kept = table(11);
  in_flight(11);
  const auto over_its_code = kernel_for(gpu(), adding(20));
  EXPECT_EQ(download(gpu(), output, 128, shape.stream), counting(128, 11));
  gpu().release(output, Memory::device);
  gpu().destroy_stream(shape.stream);
}

TEST_P(AnyGpu, KeepsTheScratchMemoryOfTwoStreamsApart) {
  const auto device = device_of(gpu());
  const auto kernel = kernel_for(gpu(), adding(20));
  void* streams[2];
  void* outputs[2];
  for (const int side : {0, 1}) {
    streams[side] = gpu().create_stream(false);
    outputs[side] = gpu().allocate(two_blocks_bytes, Memory::device);
  }
  for (int round = 0; round < 20; ++round) {
    const int side = round % 2;
    gpu::Launch shape = two_blocks;
    shape.stream = streams[side];
    const auto input =
        device->constants(fmt::format("round {}", round), [&] { return bytes_of(counting(128, round)); });
    const auto between = device->scratch(two_blocks_bytes, shape.stream);
    launch(*kernel, shape, input.get(), between.get());
    // Where work is put off, this stops the stream in the middle of its use.
    if (side == 0) gpu().synchronize_stream(shape.stream);
    launch(*kernel, shape, between.get(), outputs[side]);
  }
  for (const int side : {1, 0}) {
    EXPECT_EQ(download(gpu(), outputs[side], 128, streams[side]), counting(128, 58 + side));
    gpu().release(outputs[side], Memory::device);
    gpu().destroy_stream(streams[side]);
  }
}

TEST_P(AnyGpu, Serves64ThreadsThatNeverTouchedIt) {
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads;
    threads.reserve(64);
    for (int thread = 0; thread < 64; ++thread) {
      threads.emplace_back([&, number = 30 + thread % 2] {
        gpu::Launch shape = two_blocks;
        shape.stream = reinterpret_cast<void*>(2);  // hipStreamPerThread
        for (int round = 0; round < 10; ++round) right += run(gpu(), adding(number), shape) == counting(128, number);
      });
    }
  }
  EXPECT_EQ(right, 640);
}

}  // namespace
}  // namespace skipper::test
