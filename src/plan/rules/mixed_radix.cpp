// A complex DFT of a smooth length, on chip (Cooley and Tukey, 1965). The back end splits the length into radices, and
// runs a stage of butterflies for each: 360 may be 8 × 9 × 5. four_step.cpp has the identity.
#include "plan/rules/rule.hpp"

namespace skipper {

Rule mixed_radix_rule() {
  return {.on_chip = [](const ChipDft& dft) {
    return !dft.real && dft.is_smooth() ? std::optional(dft.complex_pass()) : std::nullopt;
  }};
}

}  // namespace skipper
