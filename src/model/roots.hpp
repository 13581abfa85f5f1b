#pragma once

#include <complex>
#include <cstdint>

namespace skipper {

/// exp(-2πi index / period) for any index ≥ 0, correctly rounded all but always.
std::complex<double> exact_root(std::int64_t index, std::int64_t period);

}  // namespace skipper
