// A line in one pass for each digit of its length (Cooley and Tukey, 1965; Bailey, 1990). With N = P·Q:
//
//   X[i + P·j] = Σ_b exp(-2πi b·j/Q) · exp(-2πi b·i/N) · Σ_a exp(-2πi a·i/P) · x[Q·a + b]
//
// For 12 = 4 × 3, the first pass does 3 DFTs of 4, over a. The second twiddles by b·i, and does 4 DFTs of 3, over b.
// With one digit, it is the whole line on chip.
//
// The digits of a frequency count in the reverse order, so one pass must transpose. In a complex line the first does,
// and the others can then work in the output. A real line keeps only rows i ≤ P/2, and its last pass transposes them
// into the half spectrum, mirroring the bins that lie past the middle.
#include "plan/rules/digits.hpp"
#include "plan/rules/rule.hpp"

namespace skipper {
namespace {

/// What each rule for a pass on chip offers for digit i.
std::vector<Sketch> sketches_of_digit(const Line& line, const Digits& digits, std::size_t i, int largest_prime) {
  const std::size_t last = digits.size() - 1;
  const std::size_t transposing = line.real || line.transposes_last ? last : 0;
  // Digits lie as a sample's until the pass that transposes stores them as a frequency's. For a complex 4 × 3 the
  // strides are (3, 1) at the first load, and (1, 4) from there on.
  const auto strides = [&](std::size_t digit) {
    const int64_t before = sample_weight(digits, digit);
    const int64_t after = frequency_weight(digits, digit);
    return PerEnd<int64_t>{i <= transposing ? before : after, i < transposing ? before : after};
  };
  const bool mirrors = line.real && i == last && last > 0;
  const bool counts_positions =
      last > 0 && ((i == 0 && line.samples.map) || (i == last && line.spectrum.map) || mirrors);
  const int64_t rows = spectrum_length(digits[0], line.real);
  const int64_t elements = rows * sample_weight(digits, 0);

  std::vector<Sketch> sketches;
  ChipDft dft{digits[i], line.real && i == 0, strides(i), largest_prime};
  if (last == 0) dft.reach = {line.inputs(), line.outputs()};
  for (Pass& pass : passes_for(dft)) {
    // Factors such as a chirp go by the position within the digit, and a pass has only one kind of position.
    if (counts_positions && (pass.ends[load_end].factors || pass.ends[store_end].factors)) continue;
    for (std::size_t j = 0; j <= last; ++j) {
      if (j == i) continue;
      pass.loops.push_back({.length = j == 0 ? rows : digits[j],
                            .stride = strides(j),
                            .weight = {0, mirrors ? frequency_weight(digits, j) : 0},
                            .twiddle_weight = j < i ? frequency_weight(digits, j) : 0});
    }
    if (i > 0) pass.ends[load_end].twiddle_period = frequency_weight(digits, i + 1);
    if (mirrors) {
      pass.axes[0].weight[store_end] = frequency_weight(digits, i);
      pass.ends[store_end].hermitian = HermitianHalf{.length = line.length, .period = digits[0], .stride = 1};
    }
    sketches.push_back({.pass = std::move(pass), .dimensions = {line.dimension}, .elements = {elements, elements}});
  }
  return sketches;
}

std::vector<Candidate> four_step(const Line& line, int count, int largest_prime) {
  std::vector<Candidate> all;
  if (line.rests_half_complex(count, largest_prime)) return all;
  for (const Digits& digits : splits(line.length, count)) {
    std::vector<Candidate> begun(1);
    for (std::size_t i = 0; i < digits.size(); ++i) {
      std::vector<Candidate> longer;
      for (const Sketch& sketch : sketches_of_digit(line, digits, i, largest_prime)) {
        for (const Candidate& start : begun) longer.emplace_back(start).push_back(sketch);
      }
      begun = std::move(longer);
    }
    std::ranges::move(begun, std::back_inserter(all));
  }
  return all;
}

}  // namespace

Rule four_step_rule() { return {.in_digits = four_step}; }

}  // namespace skipper
