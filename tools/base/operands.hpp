// The windows and the spectrum that the tools give to a plan. Like the input, they are functions of their indices.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "input/case.hpp"
#include "skipper/plan.hpp"

namespace skipper::tools {

/// Random factors near 1 for the elements that a side stores along `axis`. Empty if the case has no window there.
std::vector<double> window_of(const Case& test, Side side, std::size_t axis);

/// A convolution's spectrum is the product of one of these for each axis. They have random phases and sizes near 1, and
/// are Hermitian if the convolution is real.
std::vector<std::complex<double>> spectrum_factors(const Problem& problem, std::size_t axis);

/// With Case::spectra, this multiplies the spectrum of an index of the first loop.
double spectrum_gain(std::int64_t index);

/// Options that hold just the values of the windows and the spectrum, even if the case defers them.
Options values_of(const Case& test);

/// What the case defers, if anything.
Deferred deferred_of(const Case& test);

/// The options for the case's plan.
Options operands_of(const Case& test);

/// The values that a case defers, as one block in the precision of the arithmetic, with NaN around each.
class DeferredValues {
 public:
  explicit DeferredValues(const Case& test);

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }
  /// Points the execution into a copy of them.
  void give(const std::byte* copy, Execution& execution) const;

 private:
  std::vector<std::byte> bytes_;
  /// Places in the block, where 0 is none.
  std::size_t spectrum_ = 0;
  std::array<std::vector<std::size_t>, 2> windows_;
};

}  // namespace skipper::tools
