// What the copies of a Plan share, and what a graph that has captured it holds.
#pragma once

#include "api/aliasing.hpp"
#include "api/checks.hpp"
#include "api/deferred.hpp"
#include "api/prepare.hpp"
#include "api/scratch.hpp"

namespace skipper {
namespace internal {
struct Tally;
}

struct Plan::State {
  State(const Problem& problem, const Options& options, Runtime& runtime, std::shared_ptr<const Device> device,
        Prepared prepared);

  /// A side with a callback is left alone: its buffer may hold anything.
  template <class Void>
  void check(Side side, const Elements<Void>& elements, const Execution& execution) const {
    const bool has_callback = side == Side::input ? is_set(options.load) || execution.load_function != nullptr
                                                  : is_set(options.store) || execution.store_function != nullptr;
    if (!has_callback) check_elements(problem, side, aliasing.footprint(side), elements);
  }

  /// Without a shortcut.
  [[gnu::noinline]] static void execute(const Plan& plan, Arrays<const void> input, Arrays<void> output,
                                        const Execution& execution);
  /// Borrows the memory that the call lacks.
  void run(Call&& call, const Execution& execution) const;
  /// With one side in scratch memory, for a call whose sides overlap.
  void run_apart(Call call) const;

  Problem problem;
  /// Without the values of windows and spectra.
  Options options;
  bool has_windows;
  DeferredOperands deferred;
  Runtime& runtime;
  std::shared_ptr<const Device> device;
  int device_number = runtime.current_device();
  Scratch scratch{*device};
  std::shared_ptr<const Design> design;
  std::unique_ptr<const Executor> executor;
  Aliasing aliasing;
  /// Of the plan, and of its reverse.
  internal::CheckedShortcut shortcuts[2];
  bool has_work = design->schedule.work_bytes > 0;
  /// For `skipper run --report`: of the plan, and of its reverse.
  mutable std::atomic<internal::Tally*> tallies[2]{};
};

}  // namespace skipper
