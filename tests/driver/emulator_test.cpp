// The emulator is worth something only if it catches faulty kernels.
#include "emulator/emulator.hpp"

#include <cmath>

#include "gpu/device/cards.hpp"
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

/// Blocks that hand values to each other, as those of a relay do. A `body` also sees the block's `ticket`, and
/// `counters` that start at 0.
class BlocksInFlight : public Emulator {
 protected:
  static constexpr unsigned threads = 4;

  std::vector<float> run_blocks(unsigned blocks, const std::string& body) {
    const std::size_t counter_bytes = (1 + blocks) * sizeof(unsigned);
    const std::size_t count = std::size_t{blocks} * threads;
    const auto counters = gpu.device()->scratch(counter_bytes, nullptr);
    const auto output = gpu.device()->scratch(count * sizeof(float), nullptr);
    gpu.fill(counters.get(), 0, counter_bytes, nullptr);
    const gpu::KernelSource source = sample(R"(
      unsigned* counters = reinterpret_cast<unsigned*>(const_cast<float*>(input)) + 1;
      if (thread == 0) shared[0] = draw_ticket(counters - 1);
      block_barrier();
      const unsigned ticket = shared[0];
    )" + body);
    launch(*kernel_for(gpu, source), {.blocks = blocks, .threads = threads, .shared_bytes = 32}, counters.get(),
           output.get());
    return download(gpu, output.get(), count);
  }

  /// Whether the output counts up from 0, which must not depend on the order of threads.
  bool counts(unsigned blocks, const std::string& body) {
    const auto counts_in = [&](Order order) {
      emulator::set_order(order);
      return run_blocks(blocks, body) == counting(std::size_t{blocks} * threads);
    };
    const bool ascending = counts_in(Order::ascending);
    EXPECT_EQ(counts_in(Order::descending), ascending) << body;
    return ascending;
  }

  testing::AssertionResult faults(const std::string& words, const std::string& body) {
    return fails(Cause::device, words, [&] { return run_blocks(3, body); });
  }

  static std::string without(std::string body, const std::string& statement) {
    return body.erase(body.find(statement), statement.size());
  }

  /// Each ticket adds to what the one before has stored.
  const std::string chain = R"(
    if (thread == 0 && ticket > 0) wait_for_count(counters + ticket - 1, 1);
    block_barrier();
    output[ticket * threads + thread] = ticket == 0 ? thread : output[(ticket - 1) * threads + thread] + threads;
    block_barrier(); /* stored */
    if (thread == 0) count_up(counters + ticket);)";
};

TEST_F(BlocksInFlight, ResumeOnceTheirCountIsReachedHoweverManyThereAre) {
  EXPECT_TRUE(counts(2, chain));
  EXPECT_TRUE(counts(1100, chain));
}

TEST_F(BlocksInFlight, OvertakeEarlierTicketsThatTheyDoNotWaitFor) {
  EXPECT_FALSE(counts(2, without(chain, "wait_for_count(counters + ticket - 1, 1)")));
}

TEST_F(BlocksInFlight, OvertakeThreadsThatWereCountedBeforeTheyStored) {
  EXPECT_FALSE(counts(2, without(chain, "block_barrier(); /* stored */")));
}

TEST_F(BlocksInFlight, LapARingWhosePlacesTheyDoNotWaitFor) {
  // Even tickets store in a ring of 100 places, and each odd one passes on what the one before it stored.
  const std::string ring = R"(
    static float ring[100];
    if (thread != 0) return;
    float& place = ring[ticket / 2 % 100];
    if (ticket % 2 == 0) {
      if (ticket >= 200) wait_for_count(counters + ticket - 199, 1);
      place = ticket;
    } else {
      wait_for_count(counters + ticket - 1, 1);
      for (unsigned i = 0; i < 2 * threads; ++i) output[(ticket - 1) * threads + i] = place * threads + i;
    }
    count_up(counters + ticket);)";
  EXPECT_TRUE(counts(202, ring));
  EXPECT_FALSE(counts(202, without(ring, "wait_for_count(counters + ticket - 199, 1)")));
}

TEST_F(BlocksInFlight, KeepTheirOwnRegistersAndSharedMemory) {
  EXPECT_TRUE(counts(5, R"(
    volatile float own = thread;
    shared[1 + thread] = ticket * threads;
    count_up(counters + ticket);
    wait_for_count(counters + ticket, threads);
    output[ticket * threads + thread] = shared[1 + (thread + 1) % threads] + own;)"));
}

TEST_F(BlocksInFlight, ReportWaitsThatCouldLastForEver) {
  emulator::set_order(Order::ascending);
  EXPECT_TRUE(faults("thread 2 of block 1 waits for a count that is never reached",
                     "if (ticket == 1 && thread == 2) wait_for_count(counters, 1); block_barrier();"));
  EXPECT_TRUE(
      faults("thread 0 of block 0 waited for a block that started later",
             "if (thread == 0 && ticket != 1) ticket == 2 ? count_up(counters) : wait_for_count(counters, 1);"));
  EXPECT_TRUE(counts(2, chain));
}

TEST_F(BlocksInFlight, ReportAWaitForTooLowACount) {
  EXPECT_TRUE(faults("only some", "if (thread == 0) ticket < 2 ? count_up(counters) : wait_for_count(counters, 1);"));
}

}  // namespace
}  // namespace skipper::test
