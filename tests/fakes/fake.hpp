// Stand-ins for each vendor's driver and run-time compiler in one library, which counts, checks and fails on request.
// Each has two devices, an H100's or an MI300X's, with memory, streams and events of their own.
//
// With FAKE_GPU_RUNS set, kernels run in the emulator. Device memory is then out of reach of the host and of the other
// device, work is put off until something waits for it, and a misuse ends the program. Otherwise work is done at once,
// and the only kernels that run are those of test::adding().
//
// In the program that compiles in the background, the compiler adds a line to $FAKE_COMPILER_FOLDER/started, changes
// the locale, and waits for $FAKE_COMPILER_FOLDER/gate. Then it fails if FAKE_COMPILER_FAULT is "error" or "crash".
#pragma once

#include <atomic>
#include <cstddef>

namespace skipper::test {

/// What its function `fake_gpu` returns.
struct FakeGpu {
  std::atomic<long> modules = 0;
  std::atomic<long> allocations = 0;
  std::atomic<long> allocated_bytes = 0;
  /// How many have ever been stream-ordered.
  std::atomic<long> pool_allocations = 0;
  std::atomic<long> streams = 0;
  std::atomic<long> programs = 0;
  std::atomic<long> launches = 0;
  /// Of those, the ones whose code is not the fake compiler's, and so is built into the library.
  std::atomic<long> general_launches = 0;
  /// Stream-ordered allocations during a capture, which keep a graph from being nested or cloned.
  std::atomic<long> allocation_nodes = 0;
  /// Calls that would crash a real driver, spoil a graph capture, or use what belongs to another device.
  std::atomic<long> misuses = 0;
  /// Whether any call has been made but for the version.
  std::atomic<bool> has_started = false;

  /// Unless negative, how many more calls may take memory before every such call fails.
  std::atomic<long> allocations_left = -1;
  std::atomic<long> memory_bytes = 1L << 34;
  std::atomic<bool> streams_are_busy = false;
  /// It is written into compiled code, and code that has another is refused.
  std::atomic<char> release = 'a';
  /// Of the module that was loaded last.
  std::atomic<bool> loaded_ptx = false;
  /// Of the latest launch.
  std::atomic<int> cluster_blocks = 0;

  // CUDA's alone.
  std::atomic<int> driver_version = 13000;
  std::atomic<int> capability = 90;
  /// The newest that the compiler knows.
  std::atomic<int> newest_capability = 90;
  /// Of the card, as of a MIG slice; and of a context, as of a green one.
  std::atomic<int> card_sms = 132;
  std::atomic<int> context_sms = 132;
  std::atomic<int> largest_cluster = 16;

  /// Whether this thread is in one of its calls, whose allocations are not the library's.
  virtual bool is_in_call() = 0;
  // For an MPI that reaches device memory. The device is -1 for the host's, and the copy waits for nothing.
  virtual int current_device() = 0;
  virtual int device_of(const void* pointer) = 0;
  virtual void copy_now(void* to, const void* from, std::size_t bytes) = 0;

 protected:
  ~FakeGpu() = default;
};

}  // namespace skipper::test
