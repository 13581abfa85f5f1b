// From a problem to a schedule and the executor that runs it on one device.
#pragma once

#include <memory>

#include "model/executor.hpp"
#include "model/runtime.hpp"

namespace skipper {

struct Prepared {
  Schedule schedule;
  std::unique_ptr<const Executor> executor;
};

/// On a GPU, either kind of kernel stands in for the other where that is not to be had.
Prepared prepare(const Problem& problem, const Options& options, const Device& device);

/// The schedule that prepare() would run with the kernels that `options` ask for.
Schedule schedule_for(const Problem& problem, const Options& options, const Machine& machine);

/// Throws unless the problem may have callbacks at all.
void check_takes_callbacks(const Problem& problem);

template <class Callback>
bool is_set(const Callback& callback) {
  return !std::holds_alternative<std::monostate>(callback);
}

}  // namespace skipper
