// Runs the threads of one cluster, each as a fiber. Without clusters, a block is its own.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "gpu/device/device.hpp"
#include "guarded.hpp"
#include "port/thread.hpp"

namespace skipper::emulator {

struct Fiber {
  enum class State { ready, at_block_barrier, at_cluster_wait, at_ticket, at_count_up, at_count_wait, finished };

  /// Its registers, which lie on its stack below all else that is in use there.
  void* context;
  State state = State::ready;
  int barrier_line = 0;
  /// Halves of the cluster's barrier that it has begun.
  unsigned arrivals = 0;
  unsigned waits = 0;
  /// The counter that it last used, and the count that it waits for there.
  const unsigned* counter = nullptr;
  unsigned count = 0;
};

struct Block {
  unsigned char* shared_memory;
  bool started = false;
  unsigned finished_threads = 0;
  /// The thread that drew a ticket. It runs ahead of the others, since it is likely to count up for them.
  Fiber* leader = nullptr;
};

/// A cluster that has started.
struct Cluster {
  unsigned first_block;
  /// How many clusters of the launch started before it.
  unsigned start_number;
  /// Whether its blocks and threads take their turns in descending order.
  bool backwards;
  std::vector<Block> blocks{};
  std::vector<Fiber> fibers{};
  /// At the cluster's barrier, by all threads.
  std::size_t arrivals = 0;
  /// Its stacks and shared memory, while other clusters have the Processor.
  std::vector<unsigned char> saved{};

  [[nodiscard]] bool can_move(const Fiber& fiber) const;
  [[nodiscard]] bool can_move() const;
  [[nodiscard]] bool is_at_count_up() const;
  [[nodiscard]] bool has_finished() const;
};

/// Stacks and shared memory for one cluster, kept from launch to launch. A cluster that stops early is copied out and
/// later back, as in a context switch: with stacks of their own, hundreds of blocks would need more mappings than a
/// process may have. There can be only one Processor.
class Processor {
 public:
  void prepare(const Entry& entry, const gpu::Launch& launch, const void* arguments);

  /// These run the cluster until it finishes or faults, a thread draws a ticket or counts up, or all else waits for a
  /// count.
  void start(Cluster& cluster);
  void resume(Cluster& cluster);

  /// Makes it a fault that the cluster still waits for a count.
  void report_deadlock(const Cluster& cluster);

  /// What thread() did wrong, or null.
  [[nodiscard]] static const char* fault();
  /// The one that ran last.
  [[nodiscard]] static const Thread& thread();

 private:
  enum class Sweep { stuck, moved, interrupted };

  void advance(Cluster& cluster);
  bool run_blocks(Cluster& cluster);
  Sweep sweep(Cluster& cluster, unsigned rank);
  Sweep step(Cluster& cluster, Block& block, Fiber& fiber);
  bool may_end_wait(const Cluster& cluster, const Fiber& fiber);
  void blame(const Cluster& cluster, const Fiber& fiber, const char* fault) const;
  void check_margins(const Cluster& cluster);
  [[nodiscard]] unsigned char* stack_top(std::size_t fiber) const;
  [[nodiscard]] std::vector<std::span<unsigned char>> memory_in_use(const Cluster& cluster) const;

  unsigned threads_ = 0;
  unsigned cluster_blocks_ = 0;
  std::deque<GuardedPages> stacks_;
  std::deque<GuardedPages> shared_;
  /// For each counter, the largest start_number of a cluster that has counted it up.
  std::map<const unsigned*, unsigned> last_to_start_;
};

}  // namespace skipper::emulator
