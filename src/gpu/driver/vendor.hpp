// The CUDA driver API and HIP as one table. Most of their calls differ in name alone; the rest are virtual.
// Handles and device addresses are void*, enumerations int, and a device is its index.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gpu/device/device.hpp"
#include "gpu/device/library.hpp"
#include "infra/fail.hpp"

namespace skipper::gpu {

/// Where modules and memory live: a CUDA context, or a HIP device.
struct Context {
  void* handle = nullptr;
  int device = 0;
  /// Unlike the handle, never used again once the context is destroyed or reset.
  unsigned long long id = 0;
};

/// CUmemPoolProps and hipMemPoolProps, for pinned memory on one device.
struct PoolProperties {
  int allocation_type = 1;
  int handle_types = 0;
  int location_type = 1;
  int device = 0;
  void* reserved[9]{};
};

class Vendor {
 public:
  /// Numbers that the two interfaces share.
  static constexpr int out_of_memory = 2;
  static constexpr int not_ready = 600;
  static constexpr int capturing = 1;
  static constexpr int relaxed_capture = 2;
  static constexpr int pool_release_threshold = 4;
  static constexpr int pool_reserved_bytes = 5;
  static constexpr int pool_used_bytes = 7;
  static constexpr unsigned untimed_event = 2;
  static constexpr unsigned unsynchronised_destructor = 1;
  static constexpr unsigned non_blocking_stream = 1;
  static constexpr unsigned attach_global = 1;
  static constexpr unsigned portable_host_memory = 1;

  template <class... Arguments>
  class Function {
   public:
    Function(const Vendor* vendor, const char* name)
        : vendor_(vendor), name_(name), call_(vendor->library.function<int(Arguments...)>(name)) {}
    Function(const Vendor* vendor, const char* cuda_name, const char* hip_name)
        : Function(vendor, vendor->backend == Backend::cuda ? cuda_name : hip_name) {}

    /// Throws Cause::out_of_memory or Cause::device on failure.
    void operator()(Arguments... arguments) const {
      if (const int result = status(arguments...)) vendor_->fail_call(name_, result);
    }
    int status(Arguments... arguments) const noexcept { return call_(arguments...); }

   private:
    const Vendor* vendor_;
    const char* name_;
    int (*call_)(Arguments...);
  };

  explicit Vendor(Backend backend) : backend(backend), library(Library::driver(backend)) {}
  Vendor(const Vendor&) = delete;
  virtual ~Vendor() = default;

  /// The calling thread's context, or the one that the vendor's own runtime would give it.
  [[nodiscard]] virtual Context current_context() const = 0;
  /// Whether `context` is known to be alive. A handle alone cannot tell: it may have been freed.
  [[nodiscard]] virtual bool is_alive(const Context& context) const noexcept = 0;
  /// Makes `context` current. Returns what leave() needs to undo that, or nothing if it was current already.
  [[nodiscard]] virtual std::optional<int> enter(const Context& context) const = 0;
  virtual void leave(int previous) const noexcept = 0;
  virtual void select_device(int device) const = 0;
  /// The one that the vendor's own runtime uses on that device.
  [[nodiscard]] virtual Context primary_context(int device) const = 0;
  [[nodiscard]] virtual int device_of(void* stream) const = 0;
  /// Where it fails, the driver passes copies through the host.
  virtual void reach_peer(int device) const = 0;

  [[nodiscard]] virtual std::string architecture(int device) const = 0;
  [[nodiscard]] virtual Machine machine(int device) const = 0;
  /// Narrows a card's machine to what the current `context` may use of it. Throws Cause::unsupported if it cannot
  /// serve.
  virtual void fit_to_context(Machine& /*machine*/, const Context& /*context*/) const {}
  /// Whether it has stream-ordered memory.
  [[nodiscard]] virtual bool has_pools(int device) const = 0;
  [[nodiscard]] virtual bool trusts_pools() const { return true; }
  [[nodiscard]] virtual bool executable_graphs_keep_user_objects() const { return true; }

  virtual void copy(void* to, const void* from, std::size_t bytes, void* stream) const = 0;
  virtual void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows, void* stream) const = 0;

  /// Lets a newly loaded function use all that the machine has.
  virtual void lift_limits(void* /*function*/, const Machine& /*machine*/) const {}
  virtual void launch(void* function, const Launch& launch, std::span<const std::byte> arguments) const = 0;

  [[nodiscard]] virtual const char* error_text(int status) const = 0;
  /// As in "CUDA 13.0".
  [[nodiscard]] virtual std::string release_name() const = 0;

  [[nodiscard]] int version() const {
    int number = 0;
    get_version(&number);
    return number;
  }

  [[nodiscard]] int attribute(int number, int device) const {
    int value = 0;
    get_attribute(&value, number, device);
    return value;
  }

  [[noreturn]] void fail_call(const char* name, int status) const {
    fail(status == out_of_memory ? Cause::out_of_memory : Cause::device, "{} failed: {} ({})", name, error_text(status),
         status);
  }

  const Backend backend;
  const Library library;

  using Size = std::size_t;
  Function<int*> get_version{this, "cuDriverGetVersion", "hipRuntimeGetVersion"};
  Function<char*, int, int> get_name{this, "cuDeviceGetName", "hipDeviceGetName"};
  Function<Size*, int> get_total_bytes{this, "cuDeviceTotalMem_v2", "hipDeviceTotalMem"};
  Function<int*, int, int> get_attribute{this, "cuDeviceGetAttribute", "hipDeviceGetAttribute"};
  Function<> synchronize{this, "cuCtxSynchronize", "hipDeviceSynchronize"};

  Function<Size*, Size*> get_free_bytes{this, "cuMemGetInfo_v2", "hipMemGetInfo"};
  Function<void**, Size> allocate{this, "cuMemAlloc_v2", "hipMalloc"};
  Function<void**, Size, unsigned> allocate_managed{this, "cuMemAllocManaged", "hipMallocManaged"};
  Function<void**, Size, unsigned> allocate_host{this, "cuMemHostAlloc", "hipHostMalloc"};
  Function<void**, Size, void*> allocate_on{this, "cuMemAllocAsync", "hipMallocAsync"};
  Function<void**, Size, void*, void*> allocate_from_pool{this, "cuMemAllocFromPoolAsync", "hipMallocFromPoolAsync"};
  Function<void*> release{this, "cuMemFree_v2", "hipFree"};
  Function<void*> release_host{this, "cuMemFreeHost", "hipHostFree"};
  Function<void*, Size, unsigned> pin{this, "cuMemHostRegister_v2", "hipHostRegister"};
  Function<void*> unpin{this, "cuMemHostUnregister", "hipHostUnregister"};
  Function<void*, void*> release_on{this, "cuMemFreeAsync", "hipFreeAsync"};
  Function<void**, const PoolProperties*> create_pool{this, "cuMemPoolCreate", "hipMemPoolCreate"};
  Function<void*, int, void*> set_pool_attribute{this, "cuMemPoolSetAttribute", "hipMemPoolSetAttribute"};
  Function<void*, int, void*> get_pool_attribute{this, "cuMemPoolGetAttribute", "hipMemPoolGetAttribute"};
  Function<void*, Size> trim_pool{this, "cuMemPoolTrimTo", "hipMemPoolTrimTo"};
  Function<void*, unsigned char, Size, void*> fill{this, "cuMemsetD8Async", "hipMemsetD8Async"};

  Function<void**, unsigned> create_stream{this, "cuStreamCreate", "hipStreamCreateWithFlags"};
  Function<void*> destroy_stream{this, "cuStreamDestroy_v2", "hipStreamDestroy"};
  Function<void*> synchronize_stream{this, "cuStreamSynchronize", "hipStreamSynchronize"};
  Function<void*> query_stream{this, "cuStreamQuery", "hipStreamQuery"};
  Function<void*, void*, unsigned> wait_for_event{this, "cuStreamWaitEvent", "hipStreamWaitEvent"};

  Function<void**, unsigned> create_event{this, "cuEventCreate", "hipEventCreateWithFlags"};
  Function<void*> destroy_event{this, "cuEventDestroy_v2", "hipEventDestroy"};
  Function<void*, void*> record_event{this, "cuEventRecord", "hipEventRecord"};
  Function<void*> synchronize_event{this, "cuEventSynchronize", "hipEventSynchronize"};
  Function<void*> query_event{this, "cuEventQuery", "hipEventQuery"};
  Function<float*, void*, void*> get_elapsed{this, "cuEventElapsedTime", "hipEventElapsedTime"};

  Function<int*> exchange_capture_mode{this, "cuThreadExchangeStreamCaptureMode", "hipThreadExchangeStreamCaptureMode"};
  Function<void*, int> begin_capture{this, "cuStreamBeginCapture_v2", "hipStreamBeginCapture"};
  Function<void*, void**> end_capture{this, "cuStreamEndCapture", "hipStreamEndCapture"};
  Function<void*, int*, unsigned long long*, void**, void*, void*> get_capture_info{this, "cuStreamGetCaptureInfo_v2",
                                                                                    "hipStreamGetCaptureInfo_v2"};
  Function<void**, void*, void (*)(void*), unsigned, unsigned> create_user_object{this, "cuUserObjectCreate",
                                                                                  "hipUserObjectCreate"};
  Function<void*, unsigned> release_user_object{this, "cuUserObjectRelease", "hipUserObjectRelease"};
  Function<void*, void*, unsigned, unsigned> retain_user_object{this, "cuGraphRetainUserObject",
                                                                "hipGraphRetainUserObject"};
  Function<void*> destroy_graph{this, "cuGraphDestroy", "hipGraphDestroy"};
  Function<void**, void*, unsigned long long> instantiate_graph{this, "cuGraphInstantiateWithFlags",
                                                                "hipGraphInstantiateWithFlags"};
  Function<void*, void*> launch_graph{this, "cuGraphLaunch", "hipGraphLaunch"};
  Function<void*> destroy_executable_graph{this, "cuGraphExecDestroy", "hipGraphExecDestroy"};

  Function<void**, const void*> load_module{this, "cuModuleLoadData", "hipModuleLoadData"};
  Function<void*> unload_module{this, "cuModuleUnload", "hipModuleUnload"};
  Function<void**, void*, const char*> get_function{this, "cuModuleGetFunction", "hipModuleGetFunction"};
};

/// Set by an exit handler, which is added after the vendor's library has started. They run in reverse, so this is true
/// before that library is torn down; the system then frees what we hold.
inline std::atomic<bool> exiting = false;

std::unique_ptr<Vendor> open_cuda();
std::unique_ptr<Vendor> open_hip();

/// Keeps a context current while it lives, and then puts the caller's back.
class InContext {
 public:
  InContext(const Vendor& vendor, const Context& context) : vendor_(vendor), previous_(vendor.enter(context)) {}
  InContext(const InContext&) = delete;
  ~InContext() {
    if (previous_) vendor_.leave(*previous_);
  }

 private:
  const Vendor& vendor_;
  std::optional<int> previous_;
};

/// While it lives, this thread may allocate and load code without spoiling a graph that is being captured.
class BesideCapture {
 public:
  explicit BesideCapture(const Vendor& vendor) : vendor_(vendor) { vendor_.exchange_capture_mode.status(&mode_); }
  BesideCapture(const BesideCapture&) = delete;
  ~BesideCapture() { vendor_.exchange_capture_mode.status(&mode_); }

 private:
  const Vendor& vendor_;
  int mode_ = Vendor::relaxed_capture;
};

}  // namespace skipper::gpu
