// A cyclic convolution along a smooth line, y = IDFT(spectrum · DFT(x)) (Stockham, 1966), for Bluestein and for
// convolution plans.
//
// The way there is a pass for each digit, and the way back is its adjoint. A product does not care about order, so the
// spectrum stays digit-reversed and nothing is transposed. One pass does the last digit's two DFTs and the product:
// 512 × 256 takes three passes, of 512, of 256 twice, and of 512.
#pragma once

#include "plan/rules/digits.hpp"
#include "plan/sketch.hpp"

namespace skipper {

/// An empty Filter is given the digits of this line.
Candidate convolution(std::size_t dimension, const Digits& digits, bool real, Table spectrum, int largest_prime);

}  // namespace skipper
