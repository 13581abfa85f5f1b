#include "cluster.hpp"

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <cstring>
#include <utility>

// Sanitizers do not know of the fibers' stacks, so nothing that they instrument may run on one.
#define ON_FIBER __attribute__((no_sanitize("address", "thread")))

namespace skipper::emulator {
namespace {

// The bare contexts, because a faulty kernel's fibers are abandoned rather than unwound.
namespace context = boost::context::detail;

using State = Fiber::State;

constexpr std::size_t stack_bytes = 1 << 20;
constexpr std::size_t largest_shared_bytes = 1 << 20;
constexpr std::size_t shared_alignment = 16;
/// Before a block's shared memory. What follows it faults.
constexpr std::size_t shared_margin_bytes = 4096;

/// The launch in progress, as its fibers see it.
struct Run {
  const Entry* entry;
  const void* arguments;
  std::size_t shared_bytes;
  Thread thread;
  Cluster* cluster;
  Block* blocks;
  unsigned block_count;
  std::size_t cluster_threads;
  Fiber* fiber;
  context::fcontext_t scheduler;
  const char* fault;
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

ON_FIBER void stop(Stop stop, int line) {
  Fiber& fiber = *run.fiber;
  switch (stop) {
    case Stop::block_barrier: fiber.barrier_line = line; return yield(State::at_block_barrier);
    case Stop::cluster_arrive:
      require(fiber.arrivals++ == fiber.waits, "arrived twice at the cluster's barrier without waiting");
      ++run.cluster->arrivals;
      // Otherwise the wait would order all that comes between the two halves.
      return yield(State::ready);
    case Stop::cluster_wait:
      require(++fiber.waits == fiber.arrivals, "waited at the cluster's barrier without arriving");
      if (run.cluster->arrivals < fiber.waits * run.cluster_threads) yield(State::at_cluster_wait);
  }
}

ON_FIBER void at_counter(CounterUse use, const unsigned* counter, unsigned count) {
  run.fiber->counter = counter;
  run.fiber->count = count;
  switch (use) {
    case CounterUse::drew_ticket: return yield(State::at_ticket);
    case CounterUse::counted_up: return yield(State::at_count_up);
    case CounterUse::waits: return yield(State::at_count_wait);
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

ON_FIBER void run_thread(context::transfer_t from) {
  run.scheduler = from.fctx;
  run.entry->run(&run.thread, run.arguments);
  yield(State::finished);
}

bool waits_for_count(const Fiber& fiber) { return fiber.state == State::at_count_wait; }
bool is_finished(const Fiber& fiber) { return fiber.state == State::finished; }

/// A range that starts with poison is all poison if it equals itself, shifted by one.
bool is_poison(const unsigned char* begin, const unsigned char* end) {
  return begin == end || (*begin == poison && std::memcmp(begin, begin + 1, end - begin - 1) == 0);
}

}  // namespace

bool Cluster::can_move(const Fiber& fiber) const {
  if (fiber.state == State::at_cluster_wait) return arrivals >= fiber.waits * fibers.size();
  if (waits_for_count(fiber)) return *fiber.counter >= fiber.count;
  return fiber.state != State::at_block_barrier && !is_finished(fiber);
}

bool Cluster::can_move() const {
  return std::ranges::any_of(fibers, [&](const Fiber& fiber) { return can_move(fiber); });
}

bool Cluster::is_at_count_up() const {
  return std::ranges::any_of(fibers, [](const Fiber& fiber) { return fiber.state == State::at_count_up; });
}

bool Cluster::has_finished() const {
  return std::ranges::all_of(
      blocks, [&](const Block& block) { return block.finished_threads == fibers.size() / blocks.size(); });
}

const char* Processor::fault() { return run.fault; }

const Thread& Processor::thread() { return run.thread; }

void Processor::prepare(const Entry& entry, const gpu::Launch& launch, const void* arguments) {
  threads_ = launch.threads;
  cluster_blocks_ = launch.cluster_blocks;
  last_to_start_.clear();
  run = {};
  run.entry = &entry;
  run.arguments = arguments;
  run.shared_bytes = launch.shared_bytes;
  run.thread = {0, threads_, 0, launch.blocks, nullptr, stop, at_counter, in_block};
  run.block_count = cluster_blocks_;
  run.cluster_threads = std::size_t{threads_} * cluster_blocks_;
  while (stacks_.size() < run.cluster_threads) stacks_.emplace_back(stack_bytes);
  while (shared_.size() < cluster_blocks_) shared_.emplace_back(largest_shared_bytes + shared_margin_bytes);
}

void Processor::start(Cluster& cluster) {
  cluster.fibers.resize(run.cluster_threads);
  for (std::size_t index = 0; index < run.cluster_threads; ++index)
    cluster.fibers[index].context = context::make_fcontext(stack_top(index), stack_bytes / 2, run_thread);
  for (unsigned rank = 0; rank < cluster_blocks_; ++rank) {
    unsigned char* memory = shared_[rank].last(run.shared_bytes, shared_alignment);
    cluster.blocks.push_back({memory});
    std::fill(memory - shared_margin_bytes, shared_[rank].end(), poison);
  }
  advance(cluster);
}

void Processor::resume(Cluster& cluster) {
  const unsigned char* saved = cluster.saved.data();
  for (const std::span<unsigned char> part : memory_in_use(cluster)) {
    std::copy_n(saved, part.size(), part.data());
    saved += part.size();
  }
  cluster.saved.clear();
  advance(cluster);
}

void Processor::report_deadlock(const Cluster& cluster) {
  blame(cluster, *std::ranges::find_if(cluster.fibers, waits_for_count), "waits for a count that is never reached");
}

void Processor::advance(Cluster& cluster) {
  run.cluster = &cluster;
  run.blocks = cluster.blocks.data();
  const bool interrupted = !run_blocks(cluster);
  if (!run.fault) check_margins(cluster);
  if (run.fault || cluster.has_finished()) return;
  if (!interrupted && std::ranges::none_of(cluster.fibers, waits_for_count)) {
    return blame(cluster, *std::ranges::find_if_not(cluster.fibers, is_finished),
                 "is at a barrier that other threads never reach");
  }
  for (const std::span<unsigned char> part : memory_in_use(cluster))
    cluster.saved.insert(cluster.saved.end(), part.begin(), part.end());
}

/// Runs each block as far as it can go, in turn, until none can move. Returns false if that was interrupted.
bool Processor::run_blocks(Cluster& cluster) {
  for (bool moved = true; std::exchange(moved, false);) {
    for (unsigned turn = 0; turn < cluster_blocks_; ++turn) {
      const unsigned rank = cluster.backwards ? cluster_blocks_ - 1 - turn : turn;
      for (Sweep result{}; (result = sweep(cluster, rank)) != Sweep::stuck; moved = true) {
        if (result == Sweep::interrupted) return false;
      }
    }
  }
  return true;
}

/// Takes each thread of a block that can move to its next stop, and opens the block's barrier if all are there.
Processor::Sweep Processor::sweep(Cluster& cluster, unsigned rank) {
  const std::span fibers(&cluster.fibers[std::size_t{rank} * threads_], threads_);
  Block& block = cluster.blocks[rank];
  block.started = true;
  run.thread.block = cluster.first_block + rank;
  run.thread.shared_memory = block.shared_memory;
  Sweep result = Sweep::stuck;
  const auto take_turn = [&](unsigned index) {
    if (!cluster.can_move(fibers[index])) return;
    run.thread.index = index;
    result = step(cluster, block, fibers[index]);
  };
  if (block.leader) take_turn(block.leader - fibers.data());
  for (unsigned turn = 0; turn < threads_ && result != Sweep::interrupted; ++turn)
    take_turn(cluster.backwards ? threads_ - 1 - turn : turn);

  const auto with_the_first = [&](const Fiber& fiber) {
    return fiber.state == State::at_block_barrier && fiber.barrier_line == fibers.front().barrier_line;
  };
  if (std::ranges::all_of(fibers, with_the_first)) {
    for (Fiber& fiber : fibers) fiber.state = State::ready;
  }
  return result;
}

inline Processor::Sweep Processor::step(Cluster& cluster, Block& block, Fiber& fiber) {
  if (waits_for_count(fiber) && !may_end_wait(cluster, fiber)) return Sweep::interrupted;
  run.fiber = &fiber;
  fiber.context = context::jump_fcontext(fiber.context, nullptr).fctx;
  if (is_finished(fiber)) {
    ++block.finished_threads;
  } else if (fiber.state == State::at_ticket) {
    block.leader = &fiber;
    return Sweep::interrupted;
  } else if (fiber.state == State::at_count_up) {
    unsigned& last = last_to_start_[fiber.counter];
    last = std::max(last, cluster.start_number);
    return Sweep::interrupted;
  }
  return run.fault ? Sweep::interrupted : Sweep::moved;
}

/// The count has been reached, but a wait can be wrong even so.
bool Processor::may_end_wait(const Cluster& cluster, const Fiber& fiber) {
  if (*fiber.counter > fiber.count) run.fault = "waited for only some of the blocks that count up";
  if (last_to_start_[fiber.counter] > cluster.start_number)
    run.fault = "waited for a block that started later, for which a GPU may have no room";
  return !run.fault;
}

void Processor::blame(const Cluster& cluster, const Fiber& fiber, const char* fault) const {
  const auto index = static_cast<unsigned>(&fiber - cluster.fibers.data());
  run.thread.block = cluster.first_block + index / threads_;
  run.thread.index = index % threads_;
  run.fault = fault;
}

void Processor::check_margins(const Cluster& cluster) {
  for (std::size_t rank = 0; rank < cluster_blocks_; ++rank) {
    const unsigned char* memory = cluster.blocks[rank].shared_memory;
    if (!is_poison(memory - shared_margin_bytes, memory) || !is_poison(memory + run.shared_bytes, shared_[rank].end()))
      return blame(cluster, cluster.fibers[rank * threads_], "or another of its block wrote outside shared memory");
  }
}

/// Staggered, so that the stacks' tops do not compete for one set of the cache.
unsigned char* Processor::stack_top(std::size_t fiber) const { return stacks_[fiber].end() - fiber % 64 * 192; }

std::vector<std::span<unsigned char>> Processor::memory_in_use(const Cluster& cluster) const {
  std::vector<std::span<unsigned char>> parts;
  parts.reserve(cluster.blocks.size() + cluster.fibers.size());
  for (const Block& block : cluster.blocks) parts.emplace_back(block.shared_memory, run.shared_bytes);
  for (std::size_t index = 0; index < cluster.fibers.size(); ++index) {
    const Fiber& fiber = cluster.fibers[index];
    if (!is_finished(fiber)) parts.emplace_back(static_cast<unsigned char*>(fiber.context), stack_top(index));
  }
  return parts;
}

}  // namespace skipper::emulator
