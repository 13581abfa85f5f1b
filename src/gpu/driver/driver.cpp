#include "gpu/driver/driver.hpp"

#include <algorithm>
#include <map>

#include "gpu/device/cards.hpp"
#include "gpu/driver/context_device.hpp"
#include "gpu/driver/presence.hpp"
#include "infra/environment.hpp"
#include "infra/fork.hpp"

namespace skipper::gpu {
namespace {

/// A destroyed context cannot be told from one that is merely unused, so only the latest are remembered.
constexpr std::size_t remembered_contexts = 64;
constexpr std::size_t default_idle_scratch_share = 8;

class GpuRuntime final : public Runtime {
 public:
  explicit GpuRuntime(Backend backend, std::string_view pose = "")
      : device_count_(count_devices(backend)),
        vendor_(backend == Backend::cuda ? open_cuda() : open_hip()),
        pose_(pose) {}

  Backend backend() const override { return vendor_->backend; }
  std::string driver() override {
    return fmt::format("{} ({})", vendor_->release_name(), vendor_->library.file().string());
  }
  int device_count() override { return device_count_; }
  int current_device() override { return vendor_->current_context().device; }
  void select_device(int index) override { vendor_->select_device(checked(index)); }

  DeviceInfo info(int index) override {
    char name[256]{};
    vendor_->get_name(name, sizeof name - 1, checked(index));
    DeviceInfo info{.name = name, .architecture = vendor_->architecture(index), .machine = vendor_->machine(index)};
    vendor_->get_total_bytes(&info.memory_bytes, index);
    if (pose_.empty()) return info;
    info.architecture = fmt::format("compute_{}", compute_capability(pose_));
    info.machine = machine_for(pose_);
    return info;
  }

  std::shared_ptr<skipper::Device> device() override {
    release_ended_graphs();
    const Context context = vendor_->current_context();
    devices_->set_capacity(remembered_contexts);
    const auto device = devices_->obtain(std::to_string(context.id), [&] {
      const std::lock_guard lock(mutex_);
      const InContext current(*vendor_, context);
      const BesideCapture beside(*vendor_);
      DeviceInfo card = info(context.device);
      if (pose_.empty()) vendor_->fit_to_context(card.machine, context);
      const std::size_t idle_bytes =
          numeric_setting("SKIPPER_IDLE_SCRATCH_BYTES", card.memory_bytes / default_idle_scratch_share);
      void* const pool = pool_for(context.device, idle_bytes);
      return Lru::Item{make_cache<ContextDevice>(*vendor_, context, card, pool, idle_bytes)};
    });
    return std::static_pointer_cast<ContextDevice>(std::const_pointer_cast<void>(device));
  }

  void synchronize_device() override { call(vendor_->synchronize); }

  void on_device(int index, const std::function<void()>& work) override {
    const Context current = vendor_->current_context();
    const InContext inside(*vendor_, current.device == index ? current : vendor_->primary_context(checked(index)));
    work();
  }
  void reach_peer(int index) override {
    call([&] { vendor_->reach_peer(checked(index)); });
  }
  int device_of(void* stream) override {
    int device = 0;
    if (device_count_ > 1) call([&] { device = vendor_->device_of(stream); });
    return device;
  }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    call(vendor_->get_free_bytes, &free, &total);
    return free;
  }

  void* allocate(std::size_t bytes, Memory memory) override {
    if (bytes == 0) return nullptr;
    return with_room([&] {
      if (memory == Memory::managed) return create(vendor_->allocate_managed, bytes, Vendor::attach_global);
      if (memory == Memory::pinned_host) return create(vendor_->allocate_host, bytes, Vendor::portable_host_memory);
      return create(vendor_->allocate, bytes);
    });
  }
  void release(void* pointer, Memory memory) override {
    if (pointer) call(memory == Memory::pinned_host ? vendor_->release_host : vendor_->release, pointer);
  }
  void pin(void* pointer, std::size_t bytes) override {
    call(vendor_->pin, pointer, bytes, Vendor::portable_host_memory);
  }
  void unpin(void* pointer) override { call(vendor_->unpin, pointer); }
  void* allocate_on(void* stream, std::size_t bytes) override {
    return bytes == 0 ? nullptr : with_room([&] { return create(vendor_->allocate_on, bytes, stream); });
  }
  void release_on(void* stream, void* pointer) override {
    if (pointer) call(vendor_->release_on, pointer, stream);
  }

  void copy(void* to, const void* from, std::size_t bytes, void* stream) override {
    if (bytes > 0) call([&] { vendor_->copy(to, from, bytes, stream); });
  }
  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                 std::size_t rows, void* stream) override {
    if (row_bytes == 0 || rows == 0) return;
    call([&] { vendor_->copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, stream); });
  }
  void fill(void* to, unsigned char value, std::size_t bytes, void* stream) override {
    if (bytes > 0) call(vendor_->fill, to, value, bytes, stream);
  }

  void* create_stream(bool blocking) override {
    return create(vendor_->create_stream, blocking ? 0 : Vendor::non_blocking_stream);
  }
  void destroy_stream(void* stream) override { call(vendor_->destroy_stream, stream); }
  void synchronize_stream(void* stream) override { call(vendor_->synchronize_stream, stream); }
  void wait_for_event(void* stream, void* event) override { call(vendor_->wait_for_event, stream, event, 0); }

  void* create_event() override { return create(vendor_->create_event, 0); }
  void destroy_event(void* event) override { call(vendor_->destroy_event, event); }
  void record_event(void* event, void* stream) override { call(vendor_->record_event, event, stream); }
  void synchronize_event(void* event) override { call(vendor_->synchronize_event, event); }
  float elapsed_milliseconds(void* start, void* stop) override {
    float milliseconds = 0;
    call(vendor_->get_elapsed, &milliseconds, start, stop);
    return milliseconds;
  }

  void begin_capture(void* stream, int mode) override { call(vendor_->begin_capture, stream, mode); }
  void* end_capture(void* stream) override {
    void* graph = nullptr;
    call(vendor_->end_capture, stream, &graph);
    return graph;
  }
  void destroy_graph(void* graph) override { call(vendor_->destroy_graph, graph); }
  void* instantiate_graph(void* graph) override { return create(vendor_->instantiate_graph, graph, 0); }
  void launch_graph(void* executable, void* stream) override { call(vendor_->launch_graph, executable, stream); }
  void destroy_executable_graph(void* executable) override { call(vendor_->destroy_executable_graph, executable); }

 private:
  /// Gives a thread that has no context the default one, for this call alone.
  template <class Function, class... Arguments>
  void call(const Function& function, Arguments... arguments) {
    const InContext current(*vendor_, vendor_->current_context());
    function(arguments...);
  }

  template <class Function, class... Arguments>
  void* create(const Function& function, Arguments... arguments) {
    void* handle = nullptr;
    call(function, &handle, arguments...);
    return handle;
  }

  [[nodiscard]] int checked(int index) const {
    if (index >= 0 && index < device_count_) return index;
    fail(Cause::invalid_argument, "there is no device {}: they are numbered from 0 to {}", index, device_count_ - 1);
  }

  /// The vendor's default pool gives its memory back at every synchronisation, and is the program's to configure.
  /// A pool belongs to a card, and outlives contexts.
  void* pool_for(int device, std::uint64_t kept_bytes) {
    if (!switch_setting("SKIPPER_MEMORY_POOLS").value_or(vendor_->trusts_pools()) || !vendor_->has_pools(device))
      return nullptr;
    void*& pool = pools_[device];
    const PoolProperties properties{.device = device};
    if (!pool) pool = create(vendor_->create_pool, &properties);
    vendor_->set_pool_attribute(pool, Vendor::pool_release_threshold, &kept_bytes);
    return pool;
  }

  const int device_count_;
  const std::unique_ptr<const Vendor> vendor_;
  const std::string pose_;
  Mutex mutex_;
  /// By the id of their context.
  const std::shared_ptr<Lru> devices_ = std::make_shared<Lru>();
  std::map<int, void*> pools_;
};

}  // namespace

Runtime& runtime(Backend backend) {
  if (backend == Backend::cuda) return lasting([] { return GpuRuntime(Backend::cuda); });
  return lasting([] { return GpuRuntime(Backend::hip); });
}

std::unique_ptr<Runtime> runtime_posing_as(std::string_view architecture) {
  return std::make_unique<GpuRuntime>(Backend::cuda, architecture);
}

Runtime* default_runtime() {
  for (const Backend backend : backends_in_load_order()) {
    try {
      return &runtime(backend);
    } catch (const Absent&) {  // NOLINT(bugprone-empty-catch): no pointer can be for a GPU that is not there.
    } catch (const Error& error) {
      fail(Cause::unsupported,
           "a GPU driver is present but cannot be used: {}. To do without it, set SKIPPER_BACKEND to cpu or {}",
           error.what(), backend == Backend::cuda ? "hip" : "cuda");
    }
  }
  return nullptr;
}

}  // namespace skipper::gpu
