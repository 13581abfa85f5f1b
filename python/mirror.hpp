#pragma once

#include <cstdint>
#include <vector>

namespace skipper::python {

/// One pass on the CPU that pairs each element of a transform's result with its mirror image, index k with index -k.
///
/// Along an axis of 8, elements 1 to 3 are paired with 7 to 5. Elements 0 and 4 are their own images along it, so those
/// two planes are paired in the same way along the next axis. What remains after every axis is its own image.
class Mirror {
 public:
  enum class Job {
    /// Makes the result of a real transform exactly Hermitian: X[-k] = conj(X[k]), wherever the array has X[-k].
    hermitian,
    /// The same, and conjugates it all. That turns the forward transform of real values into the inverse.
    conjugate,
    /// Swaps the real values x[k] and x[-k]. That turns the inverse transform of a half spectrum into the forward one.
    reverse,
  };

  /// For row-major arrays of `shape`. The halved axis is the last of `axes`, and the others ascend. Along it, a
  /// spectrum may hold all of `halved_length`, or only half.
  Mirror(Job job, const std::vector<std::int64_t>& shape, const std::vector<int>& axes, std::int64_t halved_length,
         int scalar_bytes);

  void run(void* array) const;

  /// Indices from `begin` to `end`. The image of i is (period - i) mod period, or i itself if the period is 0.
  struct Range {
    std::int64_t begin;
    std::int64_t end;
    std::int64_t stride;
    std::int64_t period;
  };
  /// Nested loops, the outermost first.
  using Block = std::vector<Range>;

 private:
  template <class Bits>
  void run_as(void* array) const;

  Job job_;
  int scalar_bytes_;
  /// One element of each pair, those whose images a half spectrum leaves out, and those that are their own.
  std::vector<Block> paired_;
  std::vector<Block> unpaired_;
  Block own_images_;
};

}  // namespace skipper::python
