// Between the DFT z of M pairs of real samples and the half spectrum of the 2M samples.
#pragma once

#include "math/complex.hpp"

namespace skipper {

/// Turns z[k] and z[M-k] into entries k and M-k of `factor`·real_step(z), given root = exp(-πi k/M), where
///   real_step(z)[k] = (z[k] + conj z[M-k]) - i·root·(z[k] - conj z[M-k]).
/// The same identity postprocesses a spectrum (factor 1/2) and, between conjugations, tangles one (factor 1).
template <class Lane, class Root>
SKIPPER_INLINE void real_step(Complex<Lane>& low, Complex<Lane>& high, Complex<Root> root, Scalar<Lane> factor) {
  const Complex<Lane> even = (low + conj(high)) * factor;
  const Complex<Lane> odd = times_minus_i((low - conj(high)) * root);
  low = even + odd * factor;
  high = conj(even - odd * factor);
}

}  // namespace skipper
