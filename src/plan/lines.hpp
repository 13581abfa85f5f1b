// Each axis of a problem as a plain DFT, and what stands between that and the caller's elements.
#pragma once

#include <optional>
#include <vector>

#include "plan/extras.hpp"
#include "plan/sketch.hpp"

namespace skipper {

/// A half spectrum ends with the Nyquist bin, or for an odd length with the bin before the middle.
constexpr int64_t spectrum_length(int64_t length, bool real) { return real ? length / 2 + 1 : length; }

/// How one end of a DFT is stored.
struct LineEnd {
  int64_t count;
  bool real;
  /// Empty if every value is stored as it is. At the samples of a real DFT, the first part stands for any sample.
  std::optional<Map> map{};
  /// The map does nothing but leave out the positions from `count` on.
  bool only_cuts = false;
  /// It does that, and may have a window too.
  bool is_prefix = false;
};

/// A forward DFT along one dimension of the problem.
struct Line {
  std::size_t dimension;
  int64_t length;
  /// Real samples to a half spectrum.
  bool real;
  LineEnd samples;
  LineEnd spectrum;
  /// The axis is the adjoint of this DFT.
  bool backwards = false;
  /// What the result still has to be multiplied by.
  double gain = 1;
  /// If it is split, its last pass transposes and not its first. That of a real line always does.
  bool transposes_last = false;
  /// It is real, and should take no more room between its passes than its samples do.
  bool saves_memory = false;
  /// Its pass may take a digit of a later line. That transposes, which is free only in the pass that leaves the input.
  bool shares_axes = false;

  /// Whether it is to be in half-complex order between its passes, if it is split into `count` digits.
  [[nodiscard]] bool rests_half_complex(int count, int largest_prime) const {
    return saves_memory && count > 1 && is_smooth(length, largest_prime);
  }
  /// How many positions, from 0 on, hold all the samples that are not padding; and all the bins that are wanted.
  [[nodiscard]] int64_t inputs() const { return samples.is_prefix ? samples.count : length; }
  [[nodiscard]] int64_t outputs() const { return spectrum.is_prefix ? spectrum.count : spectrum_length(length, real); }
  [[nodiscard]] bool is_plain() const { return !samples.map && !spectrum.map; }
};

/// The axes that do anything, at least one, with the samples on side `samples`. A convolution's spectrum is whole.
std::vector<Line> lines_of(const Problem& problem, const Extras& extras, Side samples);

/// Puts the steps of a line's two ends on the first load and the last store of its plain DFT.
void attach_ends(Candidate& candidate, const LineEnd& first, const LineEnd& last);

}  // namespace skipper
