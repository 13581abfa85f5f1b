#include "scheduler.hpp"

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <deque>
#include <mutex>
#include <vector>

#include "guarded.hpp"

// Sanitizers do not know of the fibers' stacks, so nothing that they instrument may run on one.
#define ON_FIBER __attribute__((no_sanitize("address", "thread")))

namespace skipper::emulator {
namespace {

// The bare contexts, because a faulty kernel's fibers are abandoned rather than unwound.
namespace context = boost::context::detail;

constexpr std::size_t stack_bytes = 1 << 20;
constexpr std::size_t largest_shared_bytes = 1 << 20;
constexpr std::size_t shared_alignment = 16;
/// Before a block's shared memory. What follows it faults.
constexpr std::size_t shared_margin_bytes = 4096;

enum class State { ready, at_block_barrier, at_cluster_wait, finished };

struct Fiber {
  context::fcontext_t context;
  State state = State::ready;
  int barrier_line = 0;
  /// Halves of the cluster's barrier that it has begun.
  std::size_t arrivals = 0;
  std::size_t waits = 0;
};

struct Block {
  unsigned char* shared_memory;
  bool started = false;
  unsigned finished_threads = 0;
};

/// The launch in progress.
struct Run {
  const Entry* entry;
  const void* arguments;
  std::size_t shared_bytes;
  Thread thread;
  Block* blocks;
  unsigned block_count;
  std::size_t cluster_threads;
  std::size_t arrivals;
  Fiber* fiber;
  context::fcontext_t scheduler;
  const char* fault;
  sigjmp_buf escape;
} run;

ON_FIBER void yield(State state) {
  run.fiber->state = state;
  run.scheduler = context::jump_fcontext(run.scheduler, nullptr).fctx;
}

ON_FIBER void require(bool condition, const char* fault) {
  if (condition) return;
  run.fault = fault;
  yield(State::finished);
}

ON_FIBER bool cluster_has_arrived(const Fiber& fiber) { return run.arrivals >= fiber.waits * run.cluster_threads; }

ON_FIBER void stop(Stop stop, int line) {
  Fiber& fiber = *run.fiber;
  switch (stop) {
    case Stop::block_barrier: fiber.barrier_line = line; return yield(State::at_block_barrier);
    case Stop::cluster_arrive:
      require(fiber.arrivals++ == fiber.waits, "arrived twice at the cluster's barrier without waiting");
      ++run.arrivals;
      // Otherwise the wait would order all that comes between the two halves.
      return yield(State::ready);
    case Stop::cluster_wait:
      require(++fiber.waits == fiber.arrivals, "waited at the cluster's barrier without arriving");
      if (!cluster_has_arrived(fiber)) yield(State::at_cluster_wait);
  }
}

ON_FIBER void* in_block(unsigned rank, void* place, unsigned bytes) {
  const std::size_t offset = static_cast<unsigned char*>(place) - static_cast<unsigned char*>(run.thread.shared_memory);
  require(rank < run.block_count, "stored in a block outside its cluster");
  require(offset < run.shared_bytes && offset + bytes <= run.shared_bytes, "stored outside shared memory");
  const Block& block = run.blocks[rank];
  require(block.started, "stored in a block that may not have started");
  require(block.finished_threads < run.thread.count, "stored in a block that may have finished");
  return block.shared_memory + offset;
}

ON_FIBER void start(context::transfer_t from) {
  run.scheduler = from.fctx;
  run.entry->run(&run.thread, run.arguments);
  yield(State::finished);
}

/// While it lives, a fault on this thread escapes from the launch.
class Traps {
 public:
  Traps() {
    static const GuardedPages& handler_stack = *new GuardedPages(stack_bytes);
    const stack_t stack{.ss_sp = handler_stack.begin(), .ss_flags = 0, .ss_size = stack_bytes};
    sigaltstack(&stack, &previous_stack_);
    struct sigaction action{};
    action.sa_handler = escape;
    action.sa_flags = SA_ONSTACK;
    for (const int signal : signals) sigaction(signal, &action, &previous_actions[signal]);
    launching = true;
  }
  Traps(const Traps&) = delete;
  ~Traps() {
    launching = false;
    for (const int signal : signals) sigaction(signal, &previous_actions[signal], nullptr);
    sigaltstack(&previous_stack_, nullptr);
  }

 private:
  static void escape(int signal) {
    if (!launching) {
      sigaction(signal, &previous_actions[signal], nullptr);
      return;
    }
    run.fault = signal == SIGSEGV  ? "reached outside its memory"
                : signal == SIGFPE ? "divided by zero"
                                   : "made a misaligned access, or indexed outside an array";
    siglongjmp(run.escape, 1);
  }

  static constexpr int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGTRAP};
  static inline struct sigaction previous_actions[NSIG];
  static inline thread_local bool launching = false;
  stack_t previous_stack_{};
};

/// Stacks and shared memory are kept from launch to launch.
class Cluster {
 public:
  void prepare(const gpu::Launch& launch) {
    threads_ = launch.threads;
    fibers_.resize(static_cast<std::size_t>(launch.threads) * launch.cluster_blocks);
    blocks_.resize(launch.cluster_blocks);
    while (stacks_.size() < fibers_.size()) stacks_.emplace_back(stack_bytes);
    while (shared_.size() < blocks_.size()) shared_.emplace_back(largest_shared_bytes + shared_margin_bytes);
    run.blocks = blocks_.data();
    run.block_count = blocks_.size();
    run.cluster_threads = fibers_.size();
  }

  /// Runs each block as far as it can go, in turn, until all have finished or run.fault is set.
  void run_at(unsigned first_block, bool backwards) {
    reset();
    for (bool moved = true; moved && !run.fault;) {
      moved = false;
      for (unsigned step = 0; step < blocks_.size() && !run.fault; ++step) {
        const unsigned rank = backwards ? blocks_.size() - 1 - step : step;
        run.thread.block = first_block + rank;
        run.thread.shared_memory = blocks_[rank].shared_memory;
        while (!run.fault && sweep(rank, backwards)) moved = true;
      }
    }
    for (unsigned rank = 0; rank < blocks_.size() && !run.fault; ++rank) check_finished(first_block, rank);
  }

 private:
  void reset() {
    run.arrivals = 0;
    for (std::size_t index = 0; index < fibers_.size(); ++index) {
      // Staggered, so that the stacks' tops do not compete for one set of the cache.
      fibers_[index] = {context::make_fcontext(stacks_[index].end() - index % 64 * 192, stack_bytes / 2, start)};
    }
    for (std::size_t rank = 0; rank < blocks_.size(); ++rank) {
      blocks_[rank] = {shared_[rank].last(run.shared_bytes, shared_alignment)};
      std::fill(blocks_[rank].shared_memory - shared_margin_bytes, shared_[rank].end(), poison);
    }
  }

  /// Takes each thread that can move to its next stop. Returns whether any did.
  bool sweep(unsigned rank, bool backwards) {
    const std::span fibers(&fibers_[rank * threads_], threads_);
    blocks_[rank].started = true;
    bool moved = false;
    for (unsigned step = 0; step < threads_; ++step) {
      const unsigned index = backwards ? threads_ - 1 - step : step;
      Fiber& fiber = fibers[index];
      if (fiber.state != State::ready && !(fiber.state == State::at_cluster_wait && cluster_has_arrived(fiber)))
        continue;
      run.thread.index = index;
      run.fiber = &fiber;
      fiber.context = context::jump_fcontext(fiber.context, nullptr).fctx;
      if (run.fault) return false;
      if (fiber.state == State::finished) ++blocks_[rank].finished_threads;
      moved = true;
    }
    const auto with_the_first = [&](const Fiber& fiber) {
      return fiber.state == State::at_block_barrier && fiber.barrier_line == fibers.front().barrier_line;
    };
    if (std::ranges::all_of(fibers, with_the_first)) {
      for (Fiber& fiber : fibers) fiber.state = State::ready;
    }
    return moved;
  }

  void check_finished(unsigned first_block, unsigned rank) {
    run.thread.block = first_block + rank;
    for (run.thread.index = 0; run.thread.index < threads_; ++run.thread.index) {
      if (fibers_[rank * threads_ + run.thread.index].state == State::finished) continue;
      run.fault = "is at a barrier that other threads never reach";
      return;
    }
    run.thread.index = 0;
    unsigned char* memory = blocks_[rank].shared_memory;
    // A range that starts with poison is all poison if it equals itself, shifted by one.
    const auto is_poison = [](const unsigned char* begin, const unsigned char* end) {
      return begin == end || (*begin == poison && std::memcmp(begin, begin + 1, end - begin - 1) == 0);
    };
    if (!is_poison(memory - shared_margin_bytes, memory) ||
        !is_poison(memory + run.shared_bytes, shared_[rank].end())) {
      run.fault = "or another of its block wrote outside shared memory";
    }
  }

  unsigned threads_ = 0;
  std::vector<Fiber> fibers_;
  std::vector<Block> blocks_;
  std::deque<GuardedPages> stacks_;
  std::deque<GuardedPages> shared_;
};

void run_clusters(Cluster& cluster, const gpu::Launch& launch, const bool (&backwards)[2]) {
  const unsigned clusters = launch.blocks / launch.cluster_blocks;
  for (unsigned step = 0; step < clusters && !run.fault; ++step) {
    const unsigned index = backwards[0] ? clusters - 1 - step : step;
    cluster.run_at(index * launch.cluster_blocks, backwards[index % 2]);
  }
}

}  // namespace

std::string run_launch(const Entry& entry, const gpu::Launch& launch, const void* arguments,
                       const bool (&backwards)[2]) {
  static std::mutex one_at_a_time;
  static Cluster& cluster = *new Cluster;
  const std::lock_guard lock(one_at_a_time);
  run = {};
  run.entry = &entry;
  run.arguments = arguments;
  run.shared_bytes = launch.shared_bytes;
  run.thread = {0, static_cast<unsigned>(launch.threads), 0, launch.blocks, nullptr, stop, in_block};
  cluster.prepare(launch);

  const Traps traps;
  if (sigsetjmp(run.escape, 1) == 0) run_clusters(cluster, launch, backwards);
  return run.fault ? fmt::format("thread {} of block {} {}", run.thread.index, run.thread.block, run.fault) : "";
}

}  // namespace skipper::emulator
