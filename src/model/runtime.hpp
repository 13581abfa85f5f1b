// What a back end offers besides transforms: devices, memory, streams. Failures throw Error.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "model/machine.hpp"
#include "skipper/plan.hpp"

namespace skipper {

/// A device, in the context that was current when it was asked for. Its functions may be called from any thread,
/// and leave that thread's current device and context as they were.
class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual const Machine& machine() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// Memory for work enqueued on `stream` while the pointer is held. Neither taking nor dropping it waits for the
  /// device, unless memory is short. If the stream is being captured, the graph owns the memory.
  [[nodiscard]] virtual std::shared_ptr<void> scratch(std::size_t bytes, void* stream) const = 0;
  /// Memory for any stream. Dropping it waits for the device.
  [[nodiscard]] virtual std::shared_ptr<void> lasting_memory(std::size_t bytes) const {
    return scratch(bytes, nullptr);
  }
  /// While the result is held, scratch memory of that size is worth keeping from one use to the next.
  [[nodiscard]] virtual std::shared_ptr<const void> reserve_scratch(std::size_t /*bytes*/) const { return nullptr; }
  /// If the stream is being captured, the graph holds `resource` for as long as it, or anything made from it, lives.
  virtual void tie_to_graph(void* /*stream*/, const std::shared_ptr<const void>& /*resource*/) const {}
  /// Calls `action` with this device's context current on the calling thread.
  virtual void while_current(const std::function<void()>& action) const { action(); }
};

struct DeviceInfo {
  std::string name;
  /// "sm_90", "gfx942", or a CPU's instruction set.
  std::string architecture;
  std::size_t memory_bytes = 0;
  Machine machine;
};

enum class Memory { device, managed, pinned_host };

/// One back end. Calls act on the calling thread's current device. Streams, events and graphs are the vendor's own
/// handles; on the CPU, work is done when the call that enqueues it returns.
class Runtime {
 public:
  virtual ~Runtime() = default;
  [[nodiscard]] virtual Backend backend() const = 0;
  /// The version and file of the driver, if there is one.
  [[nodiscard]] virtual std::string driver() { return ""; }

  [[nodiscard]] virtual int device_count() = 0;
  [[nodiscard]] virtual int current_device() = 0;
  virtual void select_device(int index) = 0;
  [[nodiscard]] virtual DeviceInfo info(int index) = 0;
  [[nodiscard]] virtual std::shared_ptr<Device> device() = 0;
  virtual void synchronize_device() = 0;

  /// Runs `work` with that device current, and then puts the caller's device and context back.
  virtual void on_device(int index, const std::function<void()>& work) = 0;
  /// Lets copies from the current device go straight to that one, if the two are linked.
  virtual void reach_peer(int /*index*/) {}
  /// The default streams are the current device's.
  [[nodiscard]] virtual int device_of(void* /*stream*/) { return current_device(); }

  [[nodiscard]] virtual std::size_t free_bytes() = 0;
  [[nodiscard]] virtual void* allocate(std::size_t bytes, Memory memory) = 0;
  virtual void release(void* pointer, Memory memory) = 0;
  /// Pins the program's own host memory, for every device.
  virtual void pin(void* /*pointer*/, std::size_t /*bytes*/) {}
  virtual void unpin(void* /*pointer*/) {}
  [[nodiscard]] virtual void* allocate_on(void* stream, std::size_t bytes) = 0;
  virtual void release_on(void* stream, void* pointer) = 0;
  /// These only enqueue. Either end of a copy may be host or device memory.
  virtual void copy(void* to, const void* from, std::size_t bytes, void* stream) = 0;
  virtual void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows, void* stream) = 0;
  virtual void fill(void* to, unsigned char value, std::size_t bytes, void* stream) = 0;

  /// A `blocking` stream is ordered with the null stream.
  [[nodiscard]] virtual void* create_stream(bool blocking) = 0;
  virtual void destroy_stream(void* stream) = 0;
  virtual void synchronize_stream(void* stream) = 0;
  virtual void wait_for_event(void* stream, void* event) = 0;

  [[nodiscard]] virtual void* create_event() = 0;
  virtual void destroy_event(void* event) = 0;
  virtual void record_event(void* event, void* stream) = 0;
  virtual void synchronize_event(void* event) = 0;
  [[nodiscard]] virtual float elapsed_milliseconds(void* start, void* stop) = 0;

  /// `mode` is a hipStreamCaptureMode. The CPU has no graphs: Cause::unsupported.
  virtual void begin_capture(void* stream, int mode) = 0;
  [[nodiscard]] virtual void* end_capture(void* stream) = 0;
  virtual void destroy_graph(void* graph) = 0;
  [[nodiscard]] virtual void* instantiate_graph(void* graph) = 0;
  virtual void launch_graph(void* executable, void* stream) = 0;
  virtual void destroy_executable_graph(void* executable) = 0;
};

}  // namespace skipper
