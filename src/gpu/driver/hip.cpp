// What is particular to HIP on AMD's GPUs.
#include <string_view>

#include "gpu/device/cards.hpp"
#include "gpu/driver/vendor.hpp"
#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

enum DeviceAttribute {
  cache_bytes = 19,
  block_threads = 56,
  sm_threads = 57,
  sm_count = 63,
  block_registers = 71,
  block_bytes = 74,
  warp_threads = 87,
  pools = 88,
};

constexpr int copy_by_address = 4;

class Hip final : public Vendor {
 public:
  Hip() : Vendor(Backend::hip) {}

  Context current_context() const override {
    int device = 0;
    get_device_(&device);
    return primary_context(device);
  }

  Context primary_context(int device) const override {
    return {.device = device, .id = static_cast<unsigned long long>(device)};
  }

  bool is_alive(const Context& /*context*/) const noexcept override { return true; }

  std::optional<int> enter(const Context& context) const override {
    const int previous = current_context().device;
    if (previous == context.device) return std::nullopt;
    set_device_(context.device);
    return previous;
  }

  void leave(int previous) const noexcept override { set_device_.status(previous); }

  void select_device(int device) const override { set_device_(device); }

  int device_of(void* stream) const override {
    int device = 0;
    get_stream_device_(stream, &device);
    return device;
  }

  void reach_peer(int device) const override {
    // The program would otherwise find the failure, and take it for its own.
    if (reach_peer_.status(device, 0) != 0) take_last_error_.status();
  }

  std::string architecture(int device) const override {
    // The layout of hipDeviceProp_t changes between releases. In all of them the card's name comes first, and the
    // only other text is the target, such as "gfx90a:xnack-".
    constexpr std::size_t name_bytes = 256;
    alignas(8) char properties[8192]{};
    get_properties_(properties, device);
    const std::string_view text(properties, sizeof properties);
    const std::size_t start = text.find("gfx", name_bytes);
    if (start == std::string_view::npos) fail(Cause::unsupported, "HIP device {} is not an AMD GPU", device);
    return std::string(text.substr(start, text.find_first_of(std::string_view(":\0", 2), start) - start));
  }

  Machine machine(int device) const override {
    // HIP reports the registers and on-chip memory of a block, but not those of an SM.
    const std::optional<Machine> known = find_machine(architecture(device));
    return gpu_machine(architecture(device),
                       {.warp_threads = attribute(warp_threads, device),
                        .block_threads = attribute(block_threads, device),
                        .sm_threads = attribute(sm_threads, device),
                        .sm_registers = known ? known->sm_registers : attribute(block_registers, device),
                        .block_bytes = attribute(block_bytes, device),
                        .sm_bytes = known ? known->sm_bytes : attribute(block_bytes, device),
                        .sm_count = attribute(sm_count, device),
                        .cache_bytes = attribute(cache_bytes, device)});
  }

  bool has_pools(int device) const override { return attribute(pools, device) != 0; }

  /// On several cards and releases they run out of memory that is there, crash, or hand out memory twice.
  bool trusts_pools() const override { return false; }

  /// HIP's own tests require that from release 6.3 on.
  bool executable_graphs_keep_user_objects() const override { return version() >= 6'03'00000; }

  void copy(void* to, const void* from, std::size_t bytes, void* stream) const override {
    copy_(to, from, bytes, copy_by_address, stream);
  }

  void copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                 std::size_t rows, void* stream) const override {
    copy_rows_(to, to_pitch, from, from_pitch, row_bytes, rows, copy_by_address, stream);
  }

  void launch(void* function, const Launch& launch, std::span<const std::byte> arguments) const override {
    enum Key : std::uintptr_t { buffer = 1, buffer_bytes = 2, end = 3 };
    const std::size_t bytes = arguments.size();
    const void* packed[] = {reinterpret_cast<void*>(buffer), arguments.data(), reinterpret_cast<void*>(buffer_bytes),
                            &bytes, reinterpret_cast<void*>(end)};
    launch_(function, launch.blocks, 1, 1, launch.threads, 1, 1, launch.shared_bytes, launch.stream, nullptr, packed);
  }

  const char* error_text(int status) const override { return get_error_text_(status); }

  std::string release_name() const override {
    return fmt::format("HIP {}.{}", version() / 1'00'00000, version() / 1'00000 % 100);
  }

 private:
  Function<int*> get_device_{this, "hipGetDevice"};
  Function<int> set_device_{this, "hipSetDevice"};
  Function<void*, int*> get_stream_device_{this, "hipStreamGetDevice"};
  Function<int, unsigned> reach_peer_{this, "hipDeviceEnablePeerAccess"};
  Function<> take_last_error_{this, "hipGetLastError"};
  Function<void*, int> get_properties_{this, "hipGetDevicePropertiesR0600"};
  Function<void*, const void*, Size, int, void*> copy_{this, "hipMemcpyAsync"};
  Function<void*, Size, const void*, Size, Size, Size, int, void*> copy_rows_{this, "hipMemcpy2DAsync"};
  Function<void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**, const void**>
      launch_{this, "hipModuleLaunchKernel"};
  const char* (*get_error_text_)(int) = library.function<const char*(int)>("hipGetErrorString");
};

}  // namespace

std::unique_ptr<Vendor> open_hip() { return std::make_unique<Hip>(); }

}  // namespace skipper::gpu
