// A GPU for tests on machines that have none. The real kernel text goes to the host compiler ($CXX, or c++), each
// GPU thread is a fiber, a barrier is a yield, and the blocks of a cluster are scheduled together.
//
// Each thread runs as far as it can before the next starts, and fresh memory is NaN, so a missing barrier or an unset
// value spoils the result. So does a missing wait for another block: scheduler.cpp says how. A launch throws
// Cause::device if it passes the Machine's limits or the kernel's launch bounds, if threads part ways at a barrier, if
// a wait could last for ever, or if a thread leaves its memory or misaligns an access.
// It cannot judge speed or the ordering of memory. Work is done by the time the call that enqueues it returns.
#pragma once

#include <cstddef>

#include "model/runtime.hpp"

namespace skipper::emulator {

/// For internal::replace_runtime. Its device is a gpu::Device. It is HIP if waves are 64 wide, and otherwise CUDA.
/// Equal machines give the same runtime, which lives until the process ends.
Runtime& runtime(const Machine& machine);

/// Of the threads in a block, and of the blocks in a launch.
enum class Order {
  /// Changes from one cluster to the next, and from one launch of a kernel to its next.
  alternating,
  ascending,
  descending,
};

void set_order(Order order);

/// Of device memory, scratch memory and constants.
std::size_t live_allocations();

/// How many different kernels have been asked for.
std::size_t kernel_count();

}  // namespace skipper::emulator
