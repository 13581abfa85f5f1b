// A device in one context: its loaded kernels, its constants and its scratch memory.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "gpu/device/device.hpp"
#include "gpu/driver/captures.hpp"
#include "gpu/driver/vendor.hpp"
#include "infra/fork.hpp"
#include "infra/lru.hpp"

namespace skipper::gpu {

class ContextDevice final : public Device, public Cache {
 public:
  /// `pool` is the card's pool of scratch memory. If it is null, the device keeps up to `idle_scratch_bytes` itself.
  ContextDevice(const Vendor& vendor, const Context& context, DeviceInfo info, void* pool,
                std::size_t idle_scratch_bytes);

  [[nodiscard]] const Machine& machine() const override { return info_.machine; }
  [[nodiscard]] std::string name() const override { return info_.name; }
  [[nodiscard]] std::shared_ptr<void> scratch(std::size_t bytes, void* stream) const override;
  [[nodiscard]] std::shared_ptr<const void> reserve_scratch(std::size_t bytes) const override;
  [[nodiscard]] std::shared_ptr<void> lasting_memory(std::size_t bytes) const override;
  void tie_to_graph(void* stream, const std::shared_ptr<const void>& resource) const override;
  [[nodiscard]] std::vector<std::shared_ptr<const Kernel>> kernels(
      std::span<const KernelSource> sources) const override;
  [[nodiscard]] std::shared_ptr<const Kernel> general_kernel(int kind) const override;
  [[nodiscard]] Compilations compile_later(std::span<const KernelSource> sources) const override;
  [[nodiscard]] bool is_capturing(void* stream) const override;
  [[nodiscard]] bool is_idle(void* stream) const override;
  void clear(void* memory, std::size_t bytes, void* stream) const override;
  [[nodiscard]] std::shared_ptr<const void> constants(
      const std::string& key, const std::function<std::vector<std::byte>()>& contents) const override;
  void while_current(const std::function<void()>& action) const override;

  /// As a cache it is the idle scratch memory, and what ended graphs held.
  [[nodiscard]] std::size_t idle_bytes() const noexcept override;
  void drop_idle() noexcept override;

 private:
  /// Takes over a handle, which `release` frees if the context is still there.
  [[nodiscard]] std::shared_ptr<void> own(void* handle, const Vendor::Function<void*>& release) const;
  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) const;
  /// Throws `refusal` if the driver does not take the code.
  [[nodiscard]] std::shared_ptr<void> load_module(std::string_view code, Cause refusal) const;
  [[nodiscard]] std::shared_ptr<const Kernel> kernel_in(std::shared_ptr<void> module, const std::string& name) const;

  const Vendor& vendor_;
  const Context context_;
  const DeviceInfo info_;
  void* const pool_;
  const std::size_t idle_scratch_bytes_;
  const std::shared_ptr<Blocks> blocks_ = std::make_shared<Blocks>(vendor_, false);
  const std::shared_ptr<Lru> kernels_;
  const std::shared_ptr<Lru> constants_;
  mutable Captures captures_{vendor_};

  mutable Mutex general_mutex_;
  mutable std::map<int, std::shared_ptr<const Kernel>> general_kernels_;
};

}  // namespace skipper::gpu
