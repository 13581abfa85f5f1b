// Which device an address belongs to.
#pragma once

#include <atomic>

#include "skipper/plan.hpp"

namespace skipper {

struct Residence {
  Backend backend = Backend::cpu;
  int device = 0;
  /// The host may touch such memory as soon as a call returns.
  bool host_accessible = true;

  [[nodiscard]] bool same_device(const Residence& other) const {
    return backend == other.backend && device == other.device;
  }
};

/// Looks for a GPU runtime that the program has loaded. It never loads or starts one: that takes most of a second, and
/// a program without one has only host arrays.
void notice_gpu_runtimes();

/// Whether that has ever found one.
extern std::atomic<bool> has_gpu_runtime;

/// Asks the runtimes that have been noticed. Pinned memory is the CPU's, and managed memory a GPU's.
Residence residence_of(const void* address);

}  // namespace skipper
