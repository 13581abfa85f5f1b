// What is particular to NVIDIA's driver API.
#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <utility>

#include "gpu/device/cards.hpp"
#include "gpu/driver/vendor.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"

namespace skipper::gpu {
namespace {

enum DeviceAttribute {
  block_threads = 1,
  warp_threads = 10,
  sm_count = 16,
  cache_bytes = 38,
  sm_threads = 39,
  major_version = 75,
  minor_version = 76,
  sm_bytes = 81,
  sm_registers = 82,
  block_bytes = 97,
  pools = 115,
  clusters = 120,
};

enum FunctionAttribute { static_shared_bytes = 1, largest_shared_bytes = 8, large_clusters = 14 };

/// CUlaunchAttribute
struct LaunchAttribute {
  enum { cluster_shape = 4, dependent_launch = 6 } id;
  alignas(8) unsigned values[16];
};

/// CUlaunchConfig
struct LaunchShape {
  unsigned blocks[3];
  unsigned threads[3];
  unsigned shared_bytes;
  void* stream;
  const LaunchAttribute* attributes;
  unsigned attribute_count;
};

/// CUDA_MEMCPY2D, between unified addresses.
struct RowCopy {
  struct Corner {
    std::size_t x = 0;
    std::size_t y = 0;
    int memory_type = 4;
    const void* host = nullptr;
    const void* address;
    void* array = nullptr;
    std::size_t pitch;
  };
  Corner from;
  Corner to;
  std::size_t row_bytes;
  std::size_t rows;
};

/// CUdevResource, for multiprocessors.
struct SmResource {
  static constexpr int type = 1;
  unsigned char opaque[96];
  unsigned sm_count;
  unsigned char rest[44];
};

class Cuda final : public Vendor {
 public:
  Cuda() : Vendor(Backend::cuda) {}

  Context current_context() const override {
    Context context;
    get_context_(&context.handle);
    if (context.handle) {
      get_context_device_.status(&context.device);
      // cudaDeviceReset leaves the primary context current, but dead until it is retained again.
      if (get_context_id_.status(context.handle, &context.id) == 0) return context;
    }
    return primary_context(context.device);
  }

  bool is_alive(const Context& context) const noexcept override {
    void* current = nullptr;
    if (get_context_.status(&current) != 0) return false;
    if (current != context.handle) {
      const std::lock_guard lock(mutex_);
      const auto primary = primaries_.find(context.device);
      if (primary == primaries_.end() || primary->second != context.handle) return false;
    }
    unsigned long long id = 0;
    return get_context_id_.status(context.handle, &id) == 0 && id == context.id;
  }

  std::optional<int> enter(const Context& context) const override {
    void* current = nullptr;
    get_context_(&current);
    if (current == context.handle) return std::nullopt;
    push_context_(context.handle);
    return 0;
  }

  void leave(int /*previous*/) const noexcept override {
    void* popped = nullptr;
    pop_context_.status(&popped);
  }

  void select_device(int device) const override { set_context_(primary_context(device).handle); }

  /// It is never released: plans may outlive the program's own use of it.
  Context primary_context(int device) const override {
    const std::lock_guard lock(mutex_);
    Context context{.handle = primaries_[device], .device = device};
    if (!context.handle || get_context_id_.status(context.handle, &context.id) != 0) {
      const BesideCapture beside(*this);
      retain_primary_context_(&context.handle, device);
      primaries_[device] = context.handle;
      get_context_id_(context.handle, &context.id);
    }
    return context;
  }

  int device_of(void* stream) const override {
    Context context;
    get_stream_context_(stream, &context.handle);
    const InContext inside(*this, context);
    return current_context().device;
  }

  void reach_peer(int device) const override { reach_peer_.status(primary_context(device).handle, 0); }

  std::string architecture(int device) const override {
    return fmt::format("sm_{}{}", attribute(major_version, device), attribute(minor_version, device));
  }

  Machine machine(int device) const override {
    return gpu_machine(architecture(device),
                       {.warp_threads = attribute(warp_threads, device),
                        .block_threads = attribute(block_threads, device),
                        .sm_threads = attribute(sm_threads, device),
                        .sm_registers = attribute(sm_registers, device),
                        .block_bytes = attribute(block_bytes, device),
                        .sm_bytes = attribute(sm_bytes, device),
                        .cluster_blocks = attribute(clusters, device) ? portable_cluster_blocks : 1,
                        .sm_count = attribute(sm_count, device),
                        .cache_bytes = attribute(cache_bytes, device)});
  }

  void fit_to_context(Machine& machine, const Context& context) const override {
    if (const std::string card = architecture(context.device); compute_capability(card) < lowest_compute_capability) {
      fail(Cause::unsupported, "device {} is an {}, and the oldest that serves is sm_{}. Set SKIPPER_BACKEND to cpu",
           context.device, card, lowest_compute_capability);
    }
    const int whole = std::exchange(machine.sm_count, sm_count_of(context).value_or(machine.sm_count));
    // No card has so many groups of SMs that all could be smaller than a cluster. Asking takes a compilation.
    constexpr int surely_enough = 12 * portable_cluster_blocks;
    if (machine.cluster_blocks > 1 && machine.sm_count < std::max(whole, surely_enough))
      machine.cluster_blocks = std::min(machine.cluster_blocks, largest_cluster(machine));
  }

  bool has_pools(int device) const override { return attribute(pools, device) != 0; }

  void copy(void* to, const void* from, std::size_t bytes, void* stream) const override {
    copy_(to, from, bytes, stream);
  }

  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                 std::size_t rows, void* stream) const override {
    const RowCopy copy{{.address = from, .pitch = from_pitch}, {.address = to, .pitch = to_pitch}, row_bytes, rows};
    copy_rows_(&copy, stream);
  }

  void lift_limits(void* function, const Machine& machine) const override {
    int taken = 0;
    get_function_attribute_(&taken, static_shared_bytes, function);
    set_function_attribute_(function, largest_shared_bytes, static_cast<int>(machine.block_bytes) - taken);
    // A card that has no larger clusters refuses the launch that asks for one.
    if (machine.cluster_blocks > 1) set_function_attribute_.status(function, large_clusters, 1);
  }

  void launch(void* function, const Launch& launch, std::span<const std::byte> arguments) const override {
    LaunchAttribute attributes[2];
    unsigned count = 0;
    if (launch.cluster_blocks > 1)
      attributes[count++] = {LaunchAttribute::cluster_shape, {static_cast<unsigned>(launch.cluster_blocks), 1, 1}};
    if (launch.dependent_launch && captures_dependent_launches())
      attributes[count++] = {LaunchAttribute::dependent_launch, {1}};
    const LaunchShape shape{.blocks = {launch.blocks, 1, 1},
                            .threads = {static_cast<unsigned>(launch.threads), 1, 1},
                            .shared_bytes = static_cast<unsigned>(launch.shared_bytes),
                            .stream = launch.stream,
                            .attributes = attributes,
                            .attribute_count = count};
    const void* parameter = arguments.data();
    launch_(&shape, function, &parameter, nullptr);
  }

  const char* error_text(int status) const override {
    const char* text = nullptr;
    return get_error_text_.status(status, &text) == 0 ? text : "unknown error";
  }

  std::string release_name() const override {
    return fmt::format("CUDA {}.{}", version() / 1000, version() / 10 % 100);
  }

 private:
  /// Graphs can hold such launches from CUDA 12.3 on.
  bool captures_dependent_launches() const { return version() >= 12030; }

  /// A green context has only some of its card's. They came with CUDA 12.4.
  std::optional<int> sm_count_of(const Context& context) const {
    if (version() < 12040) return std::nullopt;
    SmResource resource{};
    const Function<void*, SmResource*, int> get_resource{this, "cuCtxGetDevResource"};
    if (get_resource.status(context.handle, &resource, SmResource::type) != 0) return std::nullopt;
    return resource.sm_count;
  }

  /// Of blocks that take an SM each. The driver answers only about a kernel.
  int largest_cluster(const Machine& machine) const {
    constexpr const char* empty_kernel =
        ".version 7.8\n.target sm_90\n.address_size 64\n.visible .entry empty() { ret; }\n";
    void* module = nullptr;
    if (load_module.status(&module, empty_kernel) != 0) return 1;
    const std::shared_ptr<void> loaded(module, [this](void* code) { unload_module.status(code); });
    void* function = nullptr;
    get_function(&function, module, "empty");
    lift_limits(function, machine);
    LaunchShape shape{};
    std::ranges::copy(std::array{portable_cluster_blocks, 1, 1}, shape.blocks);
    std::ranges::copy(std::array{machine.block_threads, 1, 1}, shape.threads);
    shape.shared_bytes = machine.block_bytes;
    int blocks = 0;
    get_largest_cluster_.status(&blocks, function, &shape);
    return static_cast<int>(std::bit_floor<unsigned>(std::max(blocks, 1)));
  }

  mutable Mutex mutex_;
  mutable std::map<int, void*> primaries_;

  Function<void**> get_context_{this, "cuCtxGetCurrent"};
  Function<void*> set_context_{this, "cuCtxSetCurrent"};
  Function<void*> push_context_{this, "cuCtxPushCurrent_v2"};
  Function<void**> pop_context_{this, "cuCtxPopCurrent_v2"};
  Function<int*> get_context_device_{this, "cuCtxGetDevice"};
  Function<void*, unsigned long long*> get_context_id_{this, "cuCtxGetId"};
  Function<void**, int> retain_primary_context_{this, "cuDevicePrimaryCtxRetain"};
  Function<void*, void**> get_stream_context_{this, "cuStreamGetCtx"};
  Function<void*, unsigned> reach_peer_{this, "cuCtxEnablePeerAccess"};
  Function<void*, const void*, Size, void*> copy_{this, "cuMemcpyAsync"};
  Function<const RowCopy*, void*> copy_rows_{this, "cuMemcpy2DAsync_v2"};
  Function<int*, int, void*> get_function_attribute_{this, "cuFuncGetAttribute"};
  Function<void*, int, int> set_function_attribute_{this, "cuFuncSetAttribute"};
  Function<int*, void*, const LaunchShape*> get_largest_cluster_{this, "cuOccupancyMaxPotentialClusterSize"};
  Function<const LaunchShape*, void*, const void**, void**> launch_{this, "cuLaunchKernelEx"};
  Function<int, const char**> get_error_text_{this, "cuGetErrorString"};
};

}  // namespace

std::unique_ptr<Vendor> open_cuda() { return std::make_unique<Cuda>(); }

}  // namespace skipper::gpu
