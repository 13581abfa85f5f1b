#include "emulator.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <optional>

#include "gpu/compiler/code.hpp"
#include "guarded.hpp"
#include "host_compiler.hpp"
#include "infra/lru.hpp"
#include "scheduler.hpp"

namespace skipper::emulator {
namespace {

constexpr std::size_t memory_bytes = std::size_t{4} << 30;
constexpr std::size_t allocation_alignment = 256;
/// Less than a driver gives, so that the guard is nearer.
constexpr std::size_t own_alignment = 16;
constexpr std::size_t largest_argument_bytes = 4096;

std::atomic<Order> order = Order::alternating;
std::atomic<std::size_t> allocations = 0;
std::atomic<std::size_t> loaded_kernels = 0;

using Work = std::function<void()>;
using Graph = std::vector<Work>;
using Event = std::chrono::steady_clock::time_point;

struct Stream {
  std::optional<Graph> capture;
};

/// Small numbers name the default streams.
Stream* created_stream(void* stream) {
  return reinterpret_cast<std::uintptr_t>(stream) > 2 ? static_cast<Stream*>(stream) : nullptr;
}

bool is_capturing(void* stream) { return created_stream(stream) && created_stream(stream)->capture; }

void enqueue(void* stream, Work work) {
  is_capturing(stream) ? created_stream(stream)->capture->push_back(std::move(work)) : work();
}

/// Poison, or else `contents` made read-only.
std::shared_ptr<void> make_memory(std::size_t bytes, std::size_t alignment, const std::byte* contents = nullptr) {
  if (bytes > memory_bytes) fail(Cause::out_of_memory, "the emulated device has no room for {} bytes", bytes);
  ++allocations;
  const std::shared_ptr<GuardedPages> pages(new GuardedPages(bytes), [](const GuardedPages* dropped) {
    delete dropped;
    --allocations;
  });
  unsigned char* memory = pages->last(bytes, alignment);
  std::fill(pages->begin(), pages->end(), poison);
  if (contents) {
    std::memcpy(memory, contents, bytes);
    pages->protect(PROT_READ);
  }
  return {pages, memory};
}

class EmulatedKernel final : public gpu::Kernel {
 public:
  EmulatedKernel(const Machine& machine, const gpu::KernelSource& source)
      : machine_(machine), name_(source.name), entry_(compile_for_host(source)) {}

  void launch(const gpu::Launch& launch, std::span<const std::byte> arguments) const override {
    const auto check = [&](const char* what, std::int64_t value, std::int64_t least, std::int64_t most) {
      if (value >= least && value <= most) return;
      fail(Cause::device, "{} was launched with {} {}, outside {} to {}", name_, value, what, least, most);
    };
    check("threads", launch.threads, 1, machine_.block_threads);
    if (*entry_.most_threads != 0) check("threads", launch.threads, 1, *entry_.most_threads);
    check("blocks", launch.blocks, 1, std::min<std::int64_t>(machine_.launch_threads / launch.threads, INT32_MAX));
    check("bytes of shared memory", launch.shared_bytes, 0, machine_.block_bytes);
    // Cards with clusters launch twice the portable size.
    check("blocks a cluster", launch.cluster_blocks, 1, machine_.cluster_blocks > 1 ? 2 * machine_.cluster_blocks : 1);
    check("blocks left over from whole clusters", launch.blocks % launch.cluster_blocks, 0, 0);
    check("bytes of arguments", std::ssize(arguments), entry_.argument_bytes, entry_.argument_bytes);
    check("bytes of arguments", std::ssize(arguments), 0, largest_argument_bytes);

    enqueue(launch.stream, [this, launch, copy = std::vector(arguments.begin(), arguments.end())] {
      const bool first = order == Order::alternating ? launches_++ % 2 == 1 : order == Order::descending;
      const bool backwards[] = {first, order == Order::alternating ? !first : first};
      const std::string fault = run_launch(entry_, launch, copy.data(), backwards);
      if (!fault.empty()) fail(Cause::device, "{}: {}", name_, fault);
    });
  }

 private:
  Machine machine_;
  std::string name_;
  const Entry& entry_;
  mutable std::atomic<unsigned> launches_ = 0;
};

/// There is no background, so a plan compiles its kernels at the execution that first urges them.
struct PutOff final : gpu::Compilation {
  void urge(double /*seconds*/) override { urged = true; }
  bool has_ended() const override { return urged; }
  std::string failure() const override { return ""; }
  std::string obstacle() const override { return ""; }

  std::atomic<bool> urged = false;
};

class EmulatedDevice final : public gpu::Device {
 public:
  explicit EmulatedDevice(const Machine& machine) : machine_(machine) { kernels_->set_capacity(SIZE_MAX); }

  const Machine& machine() const override { return machine_; }
  std::string name() const override { return "emulated GPU"; }

  std::shared_ptr<void> scratch(std::size_t bytes, void* stream) const override {
    std::shared_ptr<void> memory = make_memory(bytes, own_alignment);
    // A graph owns its scratch memory, which holds nothing over from one replay to the next.
    if (is_capturing(stream)) enqueue(stream, [memory, bytes] { std::memset(memory.get(), poison, bytes); });
    return memory;
  }

  void tie_to_graph(void* stream, const std::shared_ptr<const void>& resource) const override {
    if (is_capturing(stream)) enqueue(stream, [resource] {});
  }

  std::vector<std::shared_ptr<const gpu::Kernel>> kernels(std::span<const gpu::KernelSource> sources) const override {
    std::vector<std::string> keys;
    for (const gpu::KernelSource& source : sources) keys.push_back(gpu::kernel_key(source, "host"));
    return kernels_->obtain_all<gpu::Kernel>(keys, [&](std::size_t index) {
      const std::shared_ptr<const gpu::Kernel> kernel = std::make_shared<EmulatedKernel>(machine_, sources[index]);
      ++loaded_kernels;
      return Lru::Item{kernel};
    });
  }

  void clear(void* memory, std::size_t bytes, void* stream) const override {
    enqueue(stream, [=] { std::memset(memory, 0, bytes); });
  }

  std::shared_ptr<const gpu::Kernel> general_kernel(int kind) const override {
    const gpu::KernelSource source = gpu::general_source(kind);
    return kernels_
        ->obtain_all<gpu::Kernel>(
            std::vector{source.name},
            [&](std::size_t) {
              return Lru::Item{std::shared_ptr<const gpu::Kernel>(std::make_shared<EmulatedKernel>(machine_, source))};
            })
        .front();
  }

  gpu::Compilations compile_later(std::span<const gpu::KernelSource> sources) const override {
    const auto is_loaded = [&](const gpu::KernelSource& source) {
      return kernels_->has(gpu::kernel_key(source, "host"));
    };
    if (std::ranges::all_of(sources, is_loaded)) return {};
    return {std::make_shared<PutOff>()};
  }

  bool is_capturing(void* stream) const override { return emulator::is_capturing(stream); }
  bool is_idle(void* /*stream*/) const override { return true; }

  std::shared_ptr<const void> constants(const std::string& key,
                                        const std::function<std::vector<std::byte>()>& contents) const override {
    return constants_->obtain(key, [&] {
      const std::vector<std::byte> bytes = contents();
      return Lru::Item{make_memory(bytes.size(), own_alignment, bytes.data())};
    });
  }

 private:
  Machine machine_;
  std::shared_ptr<Lru> kernels_ = std::make_shared<Lru>();
  std::shared_ptr<Lru> constants_ = std::make_shared<Lru>();
};

class EmulatedRuntime final : public Runtime {
 public:
  explicit EmulatedRuntime(const Machine& machine) : device_(std::make_shared<EmulatedDevice>(machine)) {}

  Backend backend() const override { return device_->machine().warp_threads == 64 ? Backend::hip : Backend::cuda; }
  int device_count() override { return 1; }
  int current_device() override { return 0; }
  void select_device(int index) override {
    if (index != 0) fail(Cause::invalid_argument, "there is no device {}: the emulator has one", index);
  }
  DeviceInfo info(int index) override {
    select_device(index);
    return {device_->name(), "emulated", memory_bytes, device_->machine()};
  }
  std::shared_ptr<Device> device() override { return device_; }
  void synchronize_device() override {}
  void on_device(int index, const Work& work) override {
    select_device(index);
    work();
  }

  std::size_t free_bytes() override { return memory_bytes; }
  void* allocate(std::size_t bytes, Memory /*memory*/) override {
    if (bytes == 0) return nullptr;
    const std::shared_ptr<void> memory = make_memory(bytes, allocation_alignment);
    const std::lock_guard lock(mutex_);
    return allocated_.emplace(memory.get(), memory).first->first;
  }
  void release(void* pointer, Memory /*memory*/) override { take(pointer); }
  void* allocate_on(void* /*stream*/, std::size_t bytes) override { return allocate(bytes, Memory::device); }
  void release_on(void* stream, void* pointer) override {
    enqueue(stream, [kept_by_a_graph = take(pointer)] {});
  }

  void copy(void* to, const void* from, std::size_t bytes, void* stream) override {
    copy_rows(to, bytes, from, bytes, bytes, 1, stream);
  }
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                 std::size_t rows, void* stream) override {
    enqueue(stream, [=] {
      for (std::size_t row = 0; row < rows; ++row) {
        std::copy_n(static_cast<const char*>(from) + row * from_pitch, row_bytes,
                    static_cast<char*>(to) + row * to_pitch);
      }
    });
  }
  void fill(void* to, unsigned char value, std::size_t bytes, void* stream) override {
    enqueue(stream, [=] { std::fill_n(static_cast<unsigned char*>(to), bytes, value); });
  }

  void* create_stream(bool /*blocking*/) override { return new Stream; }
  void destroy_stream(void* stream) override { delete created_stream(stream); }
  void synchronize_stream(void* stream) override {
    if (is_capturing(stream)) fail(Cause::device, "a stream was synchronised while it was being captured");
  }
  void wait_for_event(void* /*stream*/, void* /*event*/) override {}

  void* create_event() override { return new Event; }
  void destroy_event(void* event) override { delete static_cast<Event*>(event); }
  void record_event(void* event, void* stream) override {
    enqueue(stream, [event] { *static_cast<Event*>(event) = Event::clock::now(); });
  }
  void synchronize_event(void* /*event*/) override {}
  float elapsed_milliseconds(void* start, void* stop) override {
    return std::chrono::duration<float, std::milli>(*static_cast<Event*>(stop) - *static_cast<Event*>(start)).count();
  }

  void begin_capture(void* stream, int /*mode*/) override {
    if (!created_stream(stream) || is_capturing(stream)) fail(Cause::device, "this stream cannot be captured");
    created_stream(stream)->capture.emplace();
  }
  void* end_capture(void* stream) override {
    if (!is_capturing(stream)) fail(Cause::device, "this stream is not being captured");
    return new Graph(*std::exchange(created_stream(stream)->capture, std::nullopt));
  }
  void destroy_graph(void* graph) override { delete static_cast<Graph*>(graph); }
  void* instantiate_graph(void* graph) override { return new Graph(*static_cast<Graph*>(graph)); }
  void launch_graph(void* executable, void* stream) override {
    for (const Work& work : *static_cast<Graph*>(executable)) enqueue(stream, work);
  }
  void destroy_executable_graph(void* executable) override { destroy_graph(executable); }

 private:
  std::shared_ptr<void> take(void* pointer) {
    if (!pointer) return nullptr;
    const std::lock_guard lock(mutex_);
    const auto node = allocated_.extract(pointer);
    if (!node) fail(Cause::device, "{} was released, but is not allocated", pointer);
    return node.mapped();
  }

  const std::shared_ptr<EmulatedDevice> device_;
  std::mutex mutex_;
  std::map<void*, std::shared_ptr<void>> allocated_;
};

}  // namespace

Runtime& runtime(const Machine& machine) {
  static std::mutex mutex;
  static auto& runtimes = *new std::list<EmulatedRuntime>;
  const std::lock_guard lock(mutex);
  for (EmulatedRuntime& known : runtimes) {
    if (known.device()->machine() == machine) return known;
  }
  return runtimes.emplace_back(machine);
}

void set_order(Order next) { order = next; }

std::size_t live_allocations() { return allocations; }

std::size_t kernel_count() { return loaded_kernels; }

}  // namespace skipper::emulator
