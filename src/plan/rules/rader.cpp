// A length with one prime p that is too large for a butterfly (Rader, 1968). The powers of a generator g run through
// 1 to p - 1, and in their order the prime's DFT is a cyclic correlation of length p - 1. With w = exp(-2πi/p):
//
//   X[g^m] = x[0] + Σ_q x[g^q] · w^(g^(q+m))        X[0] = x[0] + Σ_q x[g^q]
//
// So 257 takes two DFTs of 256, where Bluestein takes two of 512. All of that stays on chip, so the pass is that of a
// smooth length, and a back end that has no such stages gives it no finite cost.
#include "plan/rules/rule.hpp"

namespace skipper {

Rule rader_rule() {
  return {.on_chip = [](const ChipDft& dft) -> std::optional<Pass> {
    // No cache holds a longer one, and with a larger butterfly inside it Bluestein is always the cheaper.
    constexpr int64_t longest = 1 << 20;
    constexpr int largest_inner_prime = 31;
    if (dft.length > longest || dft.is_smooth()) return {};
    const int64_t prime = prime_factors(dft.length).back();
    if (!is_smooth(dft.length / prime, dft.largest_prime) || !is_smooth(prime - 1, largest_inner_prime)) return {};
    return passes_for({dft.length, dft.real, dft.stride, static_cast<int>(prime)}).front();
  }};
}

}  // namespace skipper
