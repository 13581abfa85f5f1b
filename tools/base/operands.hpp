// The windows and the spectrum that the tools give to a plan. Like the input, they are functions of their indices.
#pragma once

#include <complex>
#include <vector>

#include "input/case.hpp"
#include "skipper/plan.hpp"

namespace skipper::tools {

/// Random factors near 1 for the elements that the input stores along `axis`. Empty if the case has no window there.
std::vector<double> window_of(const Case& test, std::size_t axis);

/// A convolution's spectrum is the product of one of these for each axis. They have random phases and sizes near 1, and
/// are Hermitian if the convolution is real.
std::vector<std::complex<double>> spectrum_factors(const Problem& problem, std::size_t axis);

/// With Case::spectra, this multiplies the spectrum of an index of the first loop.
double spectrum_gain(std::int64_t index);

/// Options that hold just the windows and the spectrum.
Options operands_of(const Case& test);

}  // namespace skipper::tools
