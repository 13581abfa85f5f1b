// The host as a device. Work is done when the call that enqueues it returns, so nothing ever has to be waited for.
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <cstring>
#include <fstream>
#include <optional>
#include <utility>

#include "cpu/cpu.hpp"
#include "cpu/scratch.hpp"
#include "cpu/tables.hpp"
#include "infra/environment.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"

namespace skipper::cpu {
namespace {

using Clock = std::chrono::steady_clock;
using Event = std::optional<Clock::time_point>;

std::optional<std::string> look_up(const char* file, std::string_view name) {
  std::ifstream facts(file);
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(name) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

std::string processor_name() { return look_up("/proc/cpuinfo", "model name").value_or("CPU"); }

std::size_t bytes_of_pages(int kind) { return static_cast<std::size_t>(sysconf(kind)) * sysconf(_SC_PAGESIZE); }

/// So that programs for several GPUs can be tested without them. All share the host's cores and memory.
int presented_devices() {
  return lasting([] {
    const std::string text = setting("SKIPPER_CPU_DEVICES", "1");
    int value = 0;
    if (*std::from_chars(text.data(), text.data() + text.size(), value).ptr != '\0' || value < 1 || value > 64) {
      fail(Cause::invalid_argument, "SKIPPER_CPU_DEVICES is '{}'; it must be from 1 to 64", text);
    }
    return value;
  });
}

thread_local int current_index = 0;

int checked(int index) {
  if (index >= 0 && index < presented_devices()) return index;
  fail(Cause::invalid_argument, "there is no device {}: the CPU presents {}", index, presented_devices());
}

Event& event_of(void* handle) {
  if (!handle) fail(Cause::invalid_argument, "the event is null");
  return *static_cast<Event*>(handle);
}

[[noreturn]] void refuse_graphs() { fail(Cause::unsupported, "the CPU back end has no graphs"); }

class Host final : public Device {
 public:
  [[nodiscard]] const Machine& machine() const override { return cpu::machine(); }
  [[nodiscard]] std::string name() const override { return processor_name(); }

  [[nodiscard]] std::shared_ptr<void> scratch(std::size_t bytes, void* /*stream*/) const override {
    return pool_->take(bytes);
  }
  [[nodiscard]] std::shared_ptr<const void> reserve_scratch(std::size_t bytes) const override {
    return pool_->reserve(bytes);
  }

 private:
  const std::shared_ptr<ScratchPool> pool_ = make_cache<ScratchPool>();
};

class HostRuntime final : public Runtime {
 public:
  [[nodiscard]] Backend backend() const override { return Backend::cpu; }

  int device_count() override { return presented_devices(); }
  int current_device() override { return current_index; }
  void select_device(int index) override { current_index = checked(index); }
  DeviceInfo info(int index) override {
    checked(index);
    return {processor_name(), instruction_set(), bytes_of_pages(_SC_PHYS_PAGES), machine()};
  }
  std::shared_ptr<Device> device() override { return host_; }
  void synchronize_device() override {}

  void on_device(int index, const std::function<void()>& work) override {
    struct Restorer {
      int previous;
      ~Restorer() { current_index = previous; }
    } const restorer{std::exchange(current_index, checked(index))};
    work();
  }
  int device_of(void* stream) override {
    // Small numbers name the default streams.
    const bool created = presented_devices() > 1 && reinterpret_cast<std::uintptr_t>(stream) > 2;
    return created ? *static_cast<int*>(stream) : current_index;
  }

  std::size_t free_bytes() override {
    // The count of free pages leaves out the file cache, which soon fills all memory that nothing else wants.
    const auto kibibytes = look_up("/proc/meminfo", "MemAvailable");
    return kibibytes ? std::stoull(*kibibytes) << 10 : bytes_of_pages(_SC_AVPHYS_PAGES);
  }
  void* allocate(std::size_t bytes, Memory /*memory*/) override { return allocate_aligned(bytes).release(); }
  void release(void* pointer, Memory /*memory*/) override { Free{}(pointer); }
  void* allocate_on(void* /*stream*/, std::size_t bytes) override { return allocate(bytes, Memory::device); }
  void release_on(void* /*stream*/, void* pointer) override { release(pointer, Memory::device); }
  void copy(void* to, const void* from, std::size_t bytes, void* /*stream*/) override {
    if (bytes > 0) std::memmove(to, from, bytes);
  }
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                 std::size_t rows, void* stream) override {
    for (std::size_t row = 0; row < rows; ++row) {
      copy(static_cast<std::byte*>(to) + row * to_pitch, static_cast<const std::byte*>(from) + row * from_pitch,
           row_bytes, stream);
    }
  }
  void fill(void* to, unsigned char value, std::size_t bytes, void* /*stream*/) override {
    if (bytes > 0) std::memset(to, value, bytes);
  }

  void* create_stream(bool /*blocking*/) override { return new int(current_index); }
  void destroy_stream(void* stream) override { delete static_cast<int*>(stream); }
  void synchronize_stream(void* /*stream*/) override {}
  void wait_for_event(void* /*stream*/, void* event) override { event_of(event); }

  void* create_event() override { return new Event; }
  void destroy_event(void* event) override { delete &event_of(event); }
  void record_event(void* event, void* /*stream*/) override { event_of(event) = Clock::now(); }
  void synchronize_event(void* event) override { event_of(event); }
  float elapsed_milliseconds(void* start, void* stop) override {
    if (!event_of(start) || !event_of(stop)) fail(Cause::invalid_argument, "an event has not been recorded");
    return std::chrono::duration<float, std::milli>(*event_of(stop) - *event_of(start)).count();
  }

  void begin_capture(void* /*stream*/, int /*mode*/) override { refuse_graphs(); }
  void* end_capture(void* /*stream*/) override { refuse_graphs(); }
  void destroy_graph(void* /*graph*/) override { refuse_graphs(); }
  void* instantiate_graph(void* /*graph*/) override { refuse_graphs(); }
  void launch_graph(void* /*executable*/, void* /*stream*/) override { refuse_graphs(); }
  void destroy_executable_graph(void* /*executable*/) override { refuse_graphs(); }

 private:
  const std::shared_ptr<Device> host_ = std::make_shared<Host>();
};

}  // namespace

Runtime& runtime() {
  return lasting([] { return HostRuntime(); });
}

}  // namespace skipper::cpu
