// The operands that each execution gives: a convolution's spectrum, and windows.
#pragma once

#include "api/aliasing.hpp"
#include "api/scratch.hpp"

namespace skipper {

/// Options::deferred with all of the spectrum's strides. Throws if it does not suit the problem or the other options.
Deferred completed(const Problem& problem, const Options& options);

/// What one plan asks of its executions.
class DeferredOperands {
 public:
  DeferredOperands(const Problem& problem, const Options& options);

  /// Throws unless the execution gives just those.
  void check(const Execution& execution) const {
    if (!empty() || execution.spectrum != nullptr || !execution.windows.empty() || !execution.output_windows.empty())
      check_each(execution);
  }
  [[nodiscard]] bool empty() const { return operands_.empty(); }

  /// What a call points to, if not to the caller's own operands.
  struct Copies {
    std::array<std::vector<const void*>, 2> windows;
    std::vector<std::shared_ptr<void>> memory;
  };
  /// Enqueues a copy of each operand that the call could write over, or whose complex values are not aligned, and
  /// points the call to it.
  [[nodiscard]] Copies protect(Call& call, const Aliasing& aliasing, const Scratch& scratch, Runtime& runtime) const;

 private:
  struct Operand {
    /// Empty for the spectrum.
    std::optional<Side> side;
    std::size_t axis;
    Footprint footprint;
  };

  void check_each(const Execution& execution) const;

  std::vector<Operand> operands_;
  std::size_t axes_;
  int scalar_bytes_;
};

}  // namespace skipper
