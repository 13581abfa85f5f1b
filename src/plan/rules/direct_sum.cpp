// A few bins of a line, or a line from a few bins, by their defining sums. With j = Q·t + l and w = exp(-2πi/N):
//
//   X[k] = Σ_l w^(l·k) · Σ_t w^(Q·t·k) · x[Q·t + l]
//
// Nothing needs Q to divide N: 421 samples are padded to 14 × 31. The inner sums have the same few constants for every
// l, and 12 bins cost 12 products for each sample. Few samples and many bins are the same sums transposed.
#include "plan/rules/rule.hpp"

namespace skipper {
namespace {

/// Kernels work out their roots with ints.
constexpr int64_t longest_period = 1 << 24;

std::optional<Pass> on_chip(const ChipDft& dft) {
  const End few = dft.reach[store_end] <= dft.reach[load_end] ? store_end : load_end;
  const auto [terms, many] = std::minmax(dft.reach[load_end], dft.reach[store_end]);
  // A longer inner sum leaves fewer values to the outer one, but more of them idle.
  const int64_t even_share =
      std::clamp<int64_t>(divide_up(many, 32), std::min<int64_t>(8, many / 2), DirectSum::largest_digit);
  // The outer one must be smooth, as every axis is. All numbers up to 34 are 31-smooth, and those up to 64 are
  // 61-smooth.
  const int64_t digit = std::max({terms, even_share, divide_up(many, dft.largest_prime + 3)});
  const bool is_cut = terms < (few == load_end ? dft.length : spectrum_length(dft.length, dft.real));
  if (!is_cut || dft.length > longest_period || digit > DirectSum::largest_digit || digit < 2 || many < 2 * digit)
    return {};
  Pass pass = dft.complex_pass();
  pass.axes[0].length = round_up(many, digit);
  pass.direct_sum = {dft.length, few, static_cast<int>(terms), static_cast<int>(digit)};
  dft.limit(pass.ends[load_end], pass.ends[store_end]);
  return pass;
}

}  // namespace

Rule direct_sum_rule() { return {.on_chip = on_chip}; }

}  // namespace skipper
