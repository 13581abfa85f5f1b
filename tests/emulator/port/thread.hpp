// All that passes between an emulated kernel and the scheduler. Kernels include it, so it includes nothing.
#pragma once

namespace skipper::emulator {

enum class Stop { block_barrier, cluster_arrive, cluster_wait };
enum class CounterUse { drew_ticket, counted_up, waits };

/// The thread that is running.
struct Thread {
  unsigned index;
  unsigned count;
  unsigned block;
  unsigned blocks;
  void* shared_memory;
  /// `line` tells one barrier in the text from another.
  void (*stop)(Stop stop, int line);
  /// Lets other blocks run. A thread that waits comes back once the counter has reached `count`.
  void (*at_counter)(CounterUse use, const unsigned* counter, unsigned count);
  /// The same place in the shared memory of another block of the cluster.
  void* (*in_block)(unsigned rank, void* place, unsigned bytes);
};

/// What a compiled kernel exports as `skipper_entry`.
struct Entry {
  void (*run)(const Thread* thread, const void* arguments);
  unsigned argument_bytes;
  /// From the launch bounds; 0 without them.
  const unsigned* most_threads;
};

}  // namespace skipper::emulator
