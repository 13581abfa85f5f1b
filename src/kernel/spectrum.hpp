// The product with a spectrum that the caller gives at execution, for both kinds of kernel.
#pragma once

#include "kernel/tile.hpp"

namespace skipper::kernel {

/// `first` is the entry with all indices 0, and `entry` counts real or complex values from there.
template <class Real, class Index>
SKIPPER_INLINE Complex<Real> times_deferred(Complex<Real> x, SpectrumSteps steps, const SpectrumArguments& arguments,
                                            const Real* first, Index entry, Index frequency) {
  auto sign = static_cast<Real>(arguments.sign);
  if (steps.hermitian) {
    const Index to_mirror = static_cast<Index>(arguments.hermitian_length) - 2 * frequency;
    entry += to_mirror < 0 ? to_mirror * static_cast<Index>(arguments.hermitian_stride) : 0;
    sign = to_mirror < 0 ? -sign : sign;
  }
  if (steps.real) return x * first[entry];
  const Complex<Real> factor = reinterpret_cast<const Complex<Real>*>(first)[entry];
  return x * Complex<Real>{factor.re, factor.im * sign};
}

}  // namespace skipper::kernel
