// The right result of a problem, in long double.
#pragma once

#include "base/fftw.hpp"

namespace skipper::tools {

struct Reference {
  /// The stored elements of the output, unscaled.
  Values values;
  /// The sum and the largest of |X|² over the whole output, before any of it is dropped; 0 without output spans.
  double whole_sum = 0;
  double whole_largest = 0;
};

/// `input` holds the stored elements. Of `operands`, it reads the windows and the spectrum.
Reference reference_of(const Problem& problem, const Options& operands, Values input);

}  // namespace skipper::tools
