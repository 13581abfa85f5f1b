// A device in one context: its loaded kernels, its constants and its scratch memory.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "gpu/device.hpp"
#include "gpu/driver/shelf.hpp"
#include "gpu/driver/vendor.hpp"

namespace skipper::gpu {

class ContextDevice final : public Device {
 public:
  /// `pool` is the card's pool of scratch memory, or null if it cannot have one.
  ContextDevice(const Vendor& vendor, const Context& context, DeviceInfo info, void* pool);

  [[nodiscard]] const Machine& machine() const override { return info_.machine; }
  [[nodiscard]] std::string name() const override { return info_.name; }
  [[nodiscard]] std::shared_ptr<void> scratch(std::size_t bytes, void* stream) const override;
  [[nodiscard]] std::vector<std::shared_ptr<const Kernel>> kernels(
      std::span<const KernelSource> sources) const override;
  [[nodiscard]] std::shared_ptr<const Kernel> general_kernel(const std::string& name) const override;
  void clear(void* memory, std::size_t bytes, void* stream) const override;
  [[nodiscard]] std::shared_ptr<const void> constants(
      const std::string& key, const std::function<std::vector<std::byte>()>& contents) const override;
  void while_current(const std::function<void()>& action) const override;

  [[nodiscard]] const Context& context() const { return context_; }

  /// Frees the kernels and constants that no plan holds.
  void drop_idle() const noexcept;

 private:
  /// Takes over a handle, which `release` frees if the context is still there.
  [[nodiscard]] std::shared_ptr<void> own(void* handle, const Vendor::Function<void*>& release) const;
  /// Calls `attempt`, and if memory runs out calls it once more with the idle items freed.
  void with_room(const std::function<void()>& attempt) const;
  /// Throws `refusal` if the driver does not take the code.
  [[nodiscard]] std::shared_ptr<void> load_module(std::string_view code, Cause refusal) const;
  [[nodiscard]] std::shared_ptr<const Kernel> kernel_in(std::shared_ptr<void> module, const std::string& name) const;

  const Vendor& vendor_;
  const Context context_;
  const DeviceInfo info_;
  void* const pool_;
  const std::shared_ptr<Shelf> kernels_;
  const std::shared_ptr<Shelf> constants_;

  mutable std::mutex general_mutex_;
  mutable std::shared_ptr<void> general_module_;
  mutable std::map<std::string, std::shared_ptr<const Kernel>> general_kernels_;
};

}  // namespace skipper::gpu
