// A DFT of any length N as a convolution (Bluestein, 1970). Since 2nk = n² + k² - (k-n)², with c[n] = exp(-πi n²/N):
//
//   X[k] = c[k] · Σ_n (x[n]·c[n]) · conj c[k-n]
//
// Padded to a smooth length of at least 2N - 2, the convolution is cyclic: 127 takes one of 256. A real DFT wants only
// the k up to N/2, and for those 3N/2 is enough: 192. Padding and cropping shorten it likewise.
#include <bit>

#include "plan/rules/convolution.hpp"
#include "plan/rules/rule.hpp"

namespace skipper {
namespace {

/// The length, of those that keep the convolution from wrapping, with the least work in it.
int64_t padded_length(const ChipDft& dft) {
  const auto [inputs, outputs] = dft.reach;
  // The chirp is even, so if it is as long both ways, its two ends may share a place.
  const int64_t least = std::max<int64_t>(2, inputs + outputs - (inputs == outputs && inputs > 2 ? 2 : 1));
  constexpr double moving_work = 20;
  const auto work = [](int64_t length) { return static_cast<double>(length) * (butterfly_work(length) + moving_work); };
  auto best = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  for (const int64_t odd : {3, 5, 7, 9, 15, 21, 25, 27, 35, 45}) {
    const auto length = odd * static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(divide_up(least, odd))));
    if (work(length) < work(best)) best = length;
  }
  return best;
}

void wrap_in_chirps(Access& load, Access& store, const ChipDft& dft) {
  load.factors = store.factors = Chirp{dft.length};
  dft.limit(load, store);
}

std::optional<Pass> on_chip(const ChipDft& dft) {
  if (dft.is_smooth()) return {};
  Pass pass = dft.complex_pass();
  pass.operation = Operation::convolve;
  pass.axes[0].length = padded_length(dft);
  pass.axes[0].spectrum_stride = 1;
  pass.spectrum = ChirpSpectrum{dft.length, dft.reach[load_end], dft.reach[store_end], {pass.axes[0].length}};
  wrap_in_chirps(pass.ends[load_end], pass.ends[store_end], dft);
  return pass;
}

std::vector<Candidate> in_digits(const Line& line, int count, int largest_prime) {
  std::vector<Candidate> all;
  if (count == 1 || is_smooth(line.length, largest_prime)) return all;
  const ChipDft whole{line.length, line.real, {1, 1}, largest_prime, {line.inputs(), line.outputs()}};
  for (const Digits& digits : splits(padded_length(whole), count)) {
    const ChirpSpectrum spectrum{line.length, line.inputs(), line.outputs(), digits};
    Candidate& candidate = all.emplace_back(convolution(line.dimension, digits, false, spectrum, largest_prime));
    for (Sketch& sketch : candidate) sketch.surrounds_chirp_convolution = !convolves(sketch.pass.operation);
    count_positions(candidate.front(), load_end);
    count_positions(candidate.back(), store_end);
    Access& store = candidate.back().pass.ends[store_end];
    wrap_in_chirps(candidate.front().pass.ends[load_end], store, whole);
    store.conjugate_factors = true;  // That pass is inverse, and conjugates after it multiplies.
  }
  return all;
}

}  // namespace

Rule bluestein_rule() { return {.on_chip = on_chip, .in_digits = in_digits}; }

}  // namespace skipper
