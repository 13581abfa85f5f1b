// A stand-in for NVIDIA's driver and NVRTC in one library, which counts, checks and fails on request.
// The only kernels that it runs are those of test::adding().
#pragma once

#include <atomic>
#include <cstddef>

namespace skipper::test {

/// What its function `fake_cuda` returns.
struct FakeCuda {
  std::atomic<long> modules = 0;
  std::atomic<long> allocations = 0;
  std::atomic<long> allocated_bytes = 0;
  std::atomic<long> streams = 0;
  std::atomic<long> programs = 0;
  std::atomic<long> launches = 0;
  /// Stream-ordered allocations during a capture, which keep a graph from being nested or cloned.
  std::atomic<long> allocation_nodes = 0;
  /// Calls that would crash a real driver, or spoil a graph capture.
  std::atomic<long> misuses = 0;

  /// Unless negative, how many more calls may take memory before every such call fails.
  std::atomic<long> allocations_left = -1;
  std::atomic<long> memory_bytes = 1L << 34;
  /// It is written into compiled code, and code that has another is refused.
  std::atomic<char> release = 'a';
  std::atomic<int> newest_capability = 90;
  /// Of the module that was loaded last.
  std::atomic<bool> loaded_ptx = false;
  std::atomic<int> cluster_blocks = 0;
};

}  // namespace skipper::test
