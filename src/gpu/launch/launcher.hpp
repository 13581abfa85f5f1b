#pragma once

#include <memory>
#include <vector>

#include "gpu/launch/arguments.hpp"

namespace skipper::gpu {

template <class Real>
class Launcher {
 public:
  /// `device` must outlive it.
  Launcher(const KernelPlan& plan, std::shared_ptr<const Kernel> kernel, const Device& device,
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
