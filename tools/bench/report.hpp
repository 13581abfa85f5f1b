// Measurements as a table for people, and as tab-separated values for scripts.
#pragma once

#include <cstdio>
#include <span>
#include <vector>

#include "bench/bench.hpp"

namespace skipper::tools {

/// Writes each row as soon as it has it. Either file may be null.
class Report {
 public:
  Report(const Bench& bench, std::span<const Shape> shapes, std::FILE* table, std::FILE* tsv);
  void add(const Measurement& measurement);
  /// Writes the geometric means of each family, and of all shapes.
  void finish() const;

 private:
  const Bench& bench_;
  std::FILE* table_;
  std::FILE* tsv_;
  std::size_t family_width_ = 6;
  std::size_t problem_width_ = 7;
  std::vector<Measurement> measurements_;
};

}  // namespace skipper::tools
