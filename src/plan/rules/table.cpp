#include "plan/rules/rule.hpp"

namespace skipper {

Rule mixed_radix_rule();
Rule real_by_half_length_rule();
Rule real_by_full_length_rule();
Rule half_complex_stockham_rule();
Rule four_step_rule();
Rule bluestein_rule();
Rule rader_rule();
Rule direct_sum_rule();
Rule several_axes_rule();
Rule shared_axis_rule();

namespace {

/// Of two candidates that cost the same, the earlier wins.
auto rules() {
  return std::array{
      mixed_radix_rule(),
      real_by_half_length_rule(),
      real_by_full_length_rule(),
      half_complex_stockham_rule(),
      four_step_rule(),
      bluestein_rule(),
      rader_rule(),
      direct_sum_rule(),
      several_axes_rule(),
      shared_axis_rule(),
  };
}

}  // namespace

std::vector<Pass> passes_for(const ChipDft& dft) {
  std::vector<Pass> passes;
  for (const Rule& rule : rules()) {
    if (auto pass = rule.on_chip ? rule.on_chip(dft) : std::nullopt) passes.push_back(*std::move(pass));
  }
  return passes;
}

std::vector<Candidate> candidates_for(const Line& line, int count, int largest_prime) {
  std::vector<Candidate> all;
  // One butterfly, which no layout makes worth splitting.
  constexpr int64_t longest_whole_line = 16;
  if (count > 1 && line.length <= longest_whole_line) return all;
  for (const Rule& rule : rules()) {
    if (!rule.in_digits) continue;
    for (Candidate& candidate : rule.in_digits(line, count, largest_prime)) {
      attach_ends(candidate, line.samples, line.spectrum);
      all.push_back(line.backwards ? adjoint(std::move(candidate)) : std::move(candidate));
    }
  }
  return all;
}

std::vector<Candidate> candidates_for(std::span<const Line> lines, int largest_prime) {
  std::vector<Candidate> all;
  for (const Rule& rule : rules()) {
    if (rule.several_lines) std::ranges::move(rule.several_lines(lines, largest_prime), std::back_inserter(all));
  }
  return all;
}

}  // namespace skipper
