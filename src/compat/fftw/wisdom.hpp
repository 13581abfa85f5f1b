// Our planner times nothing, so all that there is to remember is which problems have been planned. That gives
// FFTW_WISDOM_ONLY the answers that programs expect of it.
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

  void learn(const Problem& problem);
  [[nodiscard]] bool knows(const Problem& problem) const;
  void forget();

  /// In brackets, a line with the version and precision, and then a line for each problem.
  [[nodiscard]] std::string text() const;
  /// Reads no further than the closing bracket. Throws, having learnt nothing, at anything else than text().
  void read(const std::function<int()>& next_character);

 private:
  std::string heading_;
  mutable Mutex mutex_;
  std::set<std::string> problems_;
};

}  // namespace skipper::fftw
