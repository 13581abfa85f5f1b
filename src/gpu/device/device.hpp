// What the GPU executor needs of a driver.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/runtime.hpp"

namespace skipper::gpu {

struct KernelSource {
  /// The extern "C" kernel that `text` defines. It takes one struct by value.
  std::string name;
  /// It includes headers of src/kernel and src/math by their paths from src, as in "kernel/portability.hpp".
  std::string text;
  /// LTO-IR or SPIR-V to link in.
  std::vector<std::vector<std::byte>> linked{};
};

struct Launch {
  std::uint32_t blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
  /// Divides `blocks`.
  int cluster_blocks = 1;
  void* stream = nullptr;
  /// Programmatic dependent launch. The kernel calls wait_for_grid_dependency() before it touches memory that others
  /// write, so where the device can, it may start while the kernel before it is still running.
  bool dependent_launch = false;
};

/// What a loaded kernel counts as in the account of idle memory, if its code is not larger.
constexpr std::size_t least_kernel_bytes = std::size_t{256} << 10;

/// Loaded code. Dropping it is safe from any thread, while its launches are in flight, and during exit.
class Kernel {
 public:
  virtual ~Kernel() = default;
  /// Only enqueues. `arguments` is the struct that the kernel takes.
  virtual void launch(const Launch& launch, std::span<const std::byte> arguments) const = 0;
};

/// The Device of every Runtime but the CPU's.
class Device : public skipper::Device {
 public:
  /// From the caches, or else compiled, all that are missing in parallel. Throws Cause::compilation with the
  /// compiler's message, or Cause::unsupported if there is no compiler.
  [[nodiscard]] virtual std::vector<std::shared_ptr<const Kernel>> kernels(
      std::span<const KernelSource> sources) const = 0;

  /// A kernel of src/kernel/general.cu, which is built into the library. Cause::unsupported if the build has none
  /// for this device.
  [[nodiscard]] virtual std::shared_ptr<const Kernel> general_kernel(const std::string& name) const = 0;

  /// Enqueues the zeroing of device memory.
  virtual void clear(void* memory, std::size_t bytes, void* stream) const = 0;

  /// Read-only device memory that holds what `contents` returns, ready for any stream. Plans share it by `key`, and
  /// `contents` is called only when it is not there yet. It never waits for other work on the device, works while a
  /// stream is being captured, and is as safe to drop as a Kernel.
  [[nodiscard]] virtual std::shared_ptr<const void> constants(
      const std::string& key, const std::function<std::vector<std::byte>()>& contents) const = 0;
};

}  // namespace skipper::gpu
