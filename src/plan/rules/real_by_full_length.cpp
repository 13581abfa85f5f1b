// A real DFT of an odd length as a complex one of the same length, whose imaginary parts are 0. By Hermitian symmetry,
// X[N-k] = conj X[k], so only the lower half is stored: bins 0 to 7 of 15.
#include "plan/rules/rule.hpp"

namespace skipper {

Rule real_by_full_length_rule() {
  return {.on_chip = [](const ChipDft& dft) -> std::optional<Pass> {
    if (!dft.real || dft.length % 2 == 0 || !dft.is_smooth()) return {};
    Pass pass = dft.complex_pass();
    pass.ends[load_end].format = Format::real;
    pass.ends[store_end].hermitian = HermitianHalf{.length = dft.length, .period = 1, .stride = dft.stride[store_end]};
    return pass;
  }};
}

}  // namespace skipper
