// Distributed convolutions and inverses, on the CPU, for any number of ranks.
#pragma once

#include "scenario.hpp"

namespace skipper::test {

/// Each rank has two slabs of each side, and of the spectrum.
void expect_convolutions_right(const World& world);
void expect_inverse_right(const World& world);

}  // namespace skipper::test
