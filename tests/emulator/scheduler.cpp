// The order in which the clusters of a launch run. One that uses no counter runs to its end before the next starts.
//
// A cluster stalls when it draws a ticket, when it counts up, and while it waits for a count. Once all have started,
// or `most_in_flight` have stalled, they take turns from the newest to the oldest, again and again. Those that have
// counted up sit out until no other can move. So a block
//   - overtakes every earlier ticket that it does not wait for, and loads what has yet to be stored;
//   - resumes a whole turn after the blocks that it waits for, by when all that wait for nothing have lapped its ring;
//   - overtakes the other threads of a block whose first thread has counted up without them.
#include "scheduler.hpp"

#include <list>
#include <mutex>

#include "cluster.hpp"
#include "traps.hpp"

namespace skipper::emulator {
namespace {

/// About as many blocks as an H100 holds.
constexpr std::size_t most_in_flight = 512;

class Scheduler {
 public:
  void prepare(const Entry& entry, const gpu::Launch& launch, const void* arguments) {
    in_flight_.clear();
    processor_.prepare(entry, launch, arguments);
  }

  void run(const gpu::Launch& launch, const bool (&backwards)[2]) {
    const unsigned clusters = launch.blocks / launch.cluster_blocks;
    for (unsigned number = 0; number < clusters && !Processor::fault(); ++number) {
      const unsigned index = backwards[0] ? clusters - 1 - number : number;
      in_flight_.push_front({index * launch.cluster_blocks, number, backwards[index % 2]});
      processor_.start(in_flight_.front());
      if (in_flight_.front().has_finished()) in_flight_.pop_front();
      if (in_flight_.size() == most_in_flight) drain();
    }
    drain();
  }

 private:
  void drain() {
    const auto has_not_counted = [](const Cluster& cluster) { return !cluster.is_at_count_up(); };
    const auto any = [](const Cluster& /*cluster*/) { return true; };
    while (!in_flight_.empty() && !Processor::fault()) {
      if (!take_turns(has_not_counted) && !take_turns(any)) processor_.report_deadlock(in_flight_.back());
      in_flight_.remove_if([](const Cluster& cluster) { return cluster.has_finished(); });
    }
  }

  /// Resumes each cluster that is `chosen` and can move. Returns whether there was one.
  bool take_turns(bool (*chosen)(const Cluster&)) {
    bool moved = false;
    for (Cluster& cluster : in_flight_) {
      if (Processor::fault() || !chosen(cluster) || !cluster.can_move()) continue;
      processor_.resume(cluster);
      moved = true;
    }
    return moved;
  }

  Processor processor_;
  /// The newest first.
  std::list<Cluster> in_flight_;
};

}  // namespace

std::string run_launch(const Entry& entry, const gpu::Launch& launch, const void* arguments,
                       const bool (&backwards)[2]) {
  static std::mutex one_at_a_time;
  static Scheduler& scheduler = *new Scheduler;
  const std::lock_guard lock(one_at_a_time);
  scheduler.prepare(entry, launch, arguments);

  const Traps traps;
  if (sigsetjmp(Traps::escape, 1) == 0) scheduler.run(launch, backwards);
  const char* fault = Traps::fault ? Traps::fault : Processor::fault();
  const Thread& thread = Processor::thread();
  return fault ? fmt::format("thread {} of block {} {}", thread.index, thread.block, fault) : "";
}

}  // namespace skipper::emulator
