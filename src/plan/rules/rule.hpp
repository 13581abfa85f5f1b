// The ways to compute a forward DFT. Each rule is a file of this folder and a row of table.cpp. A rule offers every
// candidate that it can make rightly, and leaves it to the search to price them.
#pragma once

#include <span>

#include "plan/lines.hpp"

namespace skipper {

/// A DFT that one pass is to do on chip: a whole line, or one digit of it.
struct ChipDft {
  int64_t length;
  /// From real samples to a half spectrum.
  bool real;
  /// In elements along the line.
  PerEnd<int64_t> stride;
  /// The largest prime that the device has a butterfly for.
  int largest_prime;
  /// Only so many positions matter at each end.
  PerEnd<int64_t> reach{length, spectrum_length(length, real)};

  [[nodiscard]] bool is_smooth() const { return skipper::is_smooth(length, largest_prime); }
  /// Makes the two ends of a pass whose axis has another length those of this DFT. Real samples are taken as complex
  /// ones, and half of their spectrum is stored.
  void limit(Access& load, Access& store) const {
    load.limit = length;
    if (real) {
      load.format = Format::real;
      store.hermitian = HermitianHalf{.length = length, .period = 1, .stride = stride[store_end]};
    } else {
      store.limit = length;
    }
  }
  /// What rules start from: a complex DFT of that length.
  [[nodiscard]] Pass complex_pass() const { return {.axes = {{.length = length, .stride = stride, .weight = {1, 1}}}}; }
};

/// A rule has any of three parts.
struct Rule {
  /// A pass with no loops.
  std::optional<Pass> (*on_chip)(const ChipDft& dft) = nullptr;
  /// The plain DFT of a line, with its length, or that of its convolution, split into `count` digits.
  std::vector<Candidate> (*in_digits)(const Line& line, int count, int largest_prime) = nullptr;
  /// Several lines at once, with the steps of their ends.
  std::vector<Candidate> (*several_lines)(std::span<const Line> lines, int largest_prime) = nullptr;
};

// What all the rules offer. Every DFT has a pass, and the first for a smooth length has just butterflies.
std::vector<Pass> passes_for(const ChipDft& dft);
std::vector<Candidate> candidates_for(const Line& line, int count, int largest_prime);
std::vector<Candidate> candidates_for(std::span<const Line> lines, int largest_prime);

inline bool takes_axes(const Pass& pass) { return !convolves(pass.operation) && !pass.direct_sum; }
/// Lets the pass do those lines too. False if it cannot.
bool add_axes(Sketch& sketch, std::span<const Line> lines, int largest_prime);
/// The ways to do all the lines in one pass.
std::vector<Sketch> one_pass_for(std::span<const Line> lines, int largest_prime);

}  // namespace skipper
