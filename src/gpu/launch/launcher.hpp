#pragma once

#include <memory>
#include <vector>

#include "gpu/launch/arguments.hpp"

namespace skipper::gpu {

/// The shared memory that a block of a relay has after its tile, for its kernel::Assignment.
constexpr int assignment_bytes = 16;

/// What one launch runs: a pass, or the passes of a relay.
struct Blueprint {
  std::span<const Pass> passes;
  const Relay* relay = nullptr;
  std::span<const Lowered> lowered{};
  /// Its text is empty for a general kernel.
  KernelSource source{};
};

template <class Real>
class Launcher {
 public:
  /// `device` must outlive it.
  Launcher(const Blueprint& blueprint, std::shared_ptr<const Kernel> kernel, const Device& device,
           const TableSource& tables);

  void launch(const Call& call) const;

 private:
  const Device& device_;
  std::shared_ptr<const Kernel> kernel_;
  Launch launch_;
  std::vector<PassArguments<Real>> passes_;
  /// For a general kernel.
  std::shared_ptr<const void> program_;
  /// For a relay.
  Relay relay_{};
  kernel::RelaySchedule schedule_{};
};

}  // namespace skipper::gpu
