// The emulator is worth something only if it catches faulty kernels.
#include "emulator/emulator.hpp"

#include <cmath>

#include "gpu/driver/architecture.hpp"
#include "samples.hpp"

namespace skipper::test {
namespace {

using emulator::Order;

constexpr gpu::Launch one_block{.threads = 64, .shared_bytes = 256};
constexpr gpu::Launch one_cluster{.blocks = 2, .threads = 64, .shared_bytes = 512, .cluster_blocks = 2};

class Emulator : public testing::Test {
 protected:
  void TearDown() override { emulator::set_order(Order::alternating); }

  testing::AssertionResult faults(const std::string& words, const std::string& body, const gpu::Launch& shape) {
    return fails(Cause::device, words, [&] { return run(gpu, sample(body), shape); });
  }

  Runtime& gpu = emulator::runtime(gpu::machine_for("sm_90"));
};

TEST_F(Emulator, CatchesARemovedBarrierWhicheverWayTheDataFlows) {
  for (const std::string neighbour : {"thread ? thread - 1 : 0", "thread < 63 ? thread + 1 : 63"}) {
    const auto shift = [&](const std::string& barrier) {
      return run(gpu, sample("shared[thread] = input[index];" + barrier + "output[index] = shared[" + neighbour + "];"),
                 one_block);
    };
    const std::vector<float> right = shift("block_barrier();");
    EXPECT_EQ(std::abs(right[10] - 10), 1);
    EXPECT_EQ(shift("block_barrier();"), right);
    // Successive launches run in opposite orders, and only one of them happens to be safe.
    EXPECT_NE(shift("") == right, shift("") == right);
  }
}

TEST_F(Emulator, RunsThreadsInTheOrderAskedFor) {
  const gpu::KernelSource last_writer = sample("shared[0] = thread; block_barrier(); output[index] = shared[0];");
  emulator::set_order(Order::ascending);
  EXPECT_EQ(run(gpu, last_writer, one_block)[0], 63);
  emulator::set_order(Order::descending);
  EXPECT_EQ(run(gpu, last_writer, one_block)[0], 0);
}

TEST_F(Emulator, PoisonsFreshMemory) {
  const std::vector<float> output = run(gpu, sample("if (thread == 0) output[0] = shared[5];"), one_block);
  EXPECT_TRUE(std::isnan(output[0]));
  EXPECT_TRUE(std::isnan(output[1]));
}

TEST_F(Emulator, ReportsDivergentBarriers) {
  EXPECT_TRUE(faults("never reach", "if (thread < 32) block_barrier();", one_block));
  EXPECT_TRUE(faults("never reach", "if (thread < 32) block_barrier();\nelse block_barrier();", one_block));
  EXPECT_TRUE(faults("never reach", "if (block == 0) { cluster_arrive(); cluster_wait(); }", one_cluster));
  EXPECT_TRUE(faults("without arriving", "cluster_wait();", one_cluster));
}

TEST_F(Emulator, ReportsStrayAccesses) {
  EXPECT_TRUE(faults("thread 63 of block 0 reached outside", "output[index] = shared[thread + 1];", one_block));
  EXPECT_TRUE(faults("outside shared memory", "shared[int(thread) - 1] = 0;", one_block));
  EXPECT_TRUE(faults("reached outside", "output[index + 1] = 0;", one_block));
  EXPECT_TRUE(faults("reached outside", "const_cast<float*>(input)[index] = 0;", one_block));
  EXPECT_TRUE(faults("misaligned", "*reinterpret_cast<Complex<float>*>(output + 1) = {1, 2};", one_block));
  EXPECT_EQ(run(gpu, adding(1), one_block), counting(64, 1));
}

TEST_F(Emulator, ReportsStoresInBlocksThatMayNotBeRunning) {
  const std::string store = "store_in_block(block ^ 1, reinterpret_cast<Complex<float>*>(shared) + thread, {1, 2});";
  EXPECT_TRUE(faults("may not have started", store, one_cluster));
  EXPECT_TRUE(faults("may have finished", "cluster_arrive(); cluster_wait();" + store, one_cluster));
}

TEST_F(Emulator, EnforcesTheLimitsOfTheMachineAndTheKernel) {
  const std::string body = "output[index] = 0;";
  EXPECT_TRUE(faults("257 threads", body, {.threads = 257}));
  EXPECT_TRUE(faults("shared memory", body, {.shared_bytes = 228 << 10}));
  EXPECT_TRUE(faults("whole clusters", body, {.blocks = 3, .cluster_blocks = 2}));
  Runtime& amd = emulator::runtime(gpu::machine_for("gfx90a"));
  EXPECT_EQ(amd.backend(), Backend::hip);
  EXPECT_TRUE(fails(Cause::device, "a cluster", [&] { return run(amd, sample(body), one_cluster); }));
}

TEST_F(Emulator, FreesWhatIsDropped) {
  const std::size_t before = emulator::live_allocations();
  void* memory = gpu.allocate(100, Memory::device);
  run(gpu, adding(1), one_block);
  EXPECT_EQ(emulator::live_allocations(), before + 1);
  gpu.release(memory, Memory::device);
  EXPECT_EQ(emulator::live_allocations(), before);
}

}  // namespace
}  // namespace skipper::test
