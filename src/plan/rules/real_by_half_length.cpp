// A real DFT of 2M samples as a complex one of the M pairs x[2n] + i·x[2n+1], and then a real step: 1,000 samples take
// a DFT of 500, and give 501 bins. math/real.hpp has the identity and its source.
#include "plan/rules/rule.hpp"

namespace skipper {

Rule real_by_half_length_rule() {
  return {.on_chip = [](const ChipDft& dft) -> std::optional<Pass> {
    if (!dft.real || dft.length % 2 != 0 || !dft.is_smooth()) return {};
    Pass pass = dft.complex_pass();
    pass.operation = Operation::r2c;
    pass.axes[0].length /= 2;
    pass.axes[0].stride[load_end] *= 2;
    pass.ends[load_end] = {.format = Format::real_pair, .imaginary_offset = dft.stride[load_end]};
    return pass;
  }};
}

}  // namespace skipper
