// bfloat16 is the upper half of a float. These work on the float's bits.
#pragma once

#include "math/complex.hpp"

namespace skipper {

SKIPPER_INLINE unsigned from_bfloat(unsigned short half) { return static_cast<unsigned>(half) << 16; }

/// Rounds to nearest, ties to even.
SKIPPER_INLINE unsigned short to_bfloat(unsigned bits) {
  const bool is_nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return static_cast<unsigned short>((is_nan ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1)) >> 16);
}

}  // namespace skipper
