// Our planner times nothing, so all that there is to remember is which problems have been planned. That gives
// FFTW_WISDOM_ONLY the answers that programs expect of it. FFTW's own wisdom is kept for FFTW.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "infra/fork.hpp"
#include "skipper/problem.hpp"

namespace skipper::fftw {

class Wisdom {
 public:
  explicit Wisdom(Precision precision);

  /// A problem is a line of text.
  void learn(const std::string& problem);
  /// FFTW's wisdom names its problems only by their hashes, so with any of that, all are known.
  [[nodiscard]] bool knows(const std::string& problem) const;
  void forget();

  /// FFTW's wisdom, if any has been read. Otherwise, in brackets, a line with the version and precision, and then a
  /// line for each problem.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_fftws() const;
  /// Reads either, no further than its closing bracket. Throws, having learnt nothing, at anything else.
  void read(const std::function<int()>& next_character);

 private:
  struct Record {
    std::string heading;
    std::set<std::string> lines{};
  };

  std::string precision_;
  mutable Mutex mutex_;
  Record own_;
  Record fftws_{};
};

}  // namespace skipper::fftw
