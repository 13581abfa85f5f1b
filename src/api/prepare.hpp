// From a problem to a schedule and the executor that runs it on one device.
#pragma once

#include <memory>

#include "api/design.hpp"
#include "model/executor.hpp"
#include "model/runtime.hpp"

namespace skipper {

struct Prepared {
  std::shared_ptr<const Design> design;
  std::unique_ptr<const Executor> executor;
  /// Why it has general kernels; empty if it has not.
  std::string general_reason;
};

/// On a GPU, either kind of kernel stands in for the other where that is not to be had.
Prepared prepare(const Problem& problem, const Options& options, const Device& device, const Tuning& tuning);

/// The design that prepare() would run with the kernels that `options` ask for.
std::shared_ptr<const Design> design_for(const Problem& problem, const Options& options, const Machine& machine,
                                         const Tuning& tuning);

/// Enough for whichever kind of kernel prepare() comes to use, which only compiling can tell.
std::size_t most_work_bytes(const Problem& problem, const Options& options, const Machine& machine,
                            const Tuning& tuning);

/// With `automatic`, SKIPPER_PLANNING decides.
bool asks_for_quick(Planning planning);
constexpr const char* quick_reason = "quick planning was asked for";

/// Throws unless the problem may have callbacks at all.
void check_takes_callbacks(const Problem& problem);

template <class Callback>
bool is_set(const Callback& callback) {
  return !std::holds_alternative<std::monostate>(callback);
}

}  // namespace skipper
