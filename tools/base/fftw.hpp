// FFTW's guru interface, from a library opened at run time: its licence and its symbols stay out of ours.
#pragma once

#include <complex>
#include <memory>
#include <string>
#include <vector>

#include "base/system.hpp"

namespace skipper::tools {

/// A transform of two fixed, interleaved arrays. It may overwrite the input of c2r and of hc2r.
class FftwPlan {
 public:
  enum Effort : unsigned { measure = 0, estimate = 1U << 6 };

  /// `prefix` is "fftwf", "fftw" or "fftwl". It reads the kind, direction, axes and loops of `problem`, but no spans.
  FftwPlan(const Library& library, const std::string& prefix, const Problem& problem, void* input, void* output,
           Effort effort);
  void execute() const { execute_(plan_.get()); }

 private:
  void (*execute_)(void*);
  std::shared_ptr<void> plan_;
};

/// The elements of one side, transform after transform, each in row-major order. Real ones have no imaginary part.
using Values = std::vector<std::complex<long double>>;

/// Throws Cause::unsupported, saying how to get it, if long-double FFTW is absent.
void require_reference();

/// The unscaled result of `problem` in long double, for as many transforms as `input` holds.
/// It ignores spans, and takes no convolution.
Values reference_transform(const Problem& problem, Values input);

}  // namespace skipper::tools
