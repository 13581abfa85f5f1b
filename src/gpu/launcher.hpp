#pragma once

#include <memory>

#include "gpu/device.hpp"
#include "gpu/lowering.hpp"
#include "model/executor.hpp"

namespace skipper::gpu {

/// One pass with its kernel, its tables on the device, and all of its arguments that are known before a call.
template <class Real>
class Launcher {
 public:
  Launcher(const Pass& pass, const Lowered& lowered, std::shared_ptr<const Kernel> kernel, bool is_general,
           const Device& device, const TableSource& tables);

  void launch(const Call& call) const;

 private:
  void bind(kernel::Memory<Real>& memory, kernel::End end, const Call& call) const;

  Pass pass_;
  std::shared_ptr<const Kernel> kernel_;
  std::vector<std::shared_ptr<const void>> constants_;
  Launch launch_;
  /// Its program is null unless the kernel is general.
  kernel::GeneralArguments<Real> prepared_{};
  std::size_t argument_bytes_;
};

}  // namespace skipper::gpu
