// Neighbouring axes in one pass. A DFT of several axes is one along each in turn, so a tile of 64 × 64 can have both
// done while it is on chip.
#include "plan/rules/rule.hpp"

namespace skipper {

Rule several_axes_rule() {
  return {.several_lines = [](std::span<const Line> lines, int largest_prime) -> std::vector<Candidate> {
    const auto has_butterflies = [&](const Line& line) { return is_smooth(line.length, largest_prime); };
    // Only the first axis of a pass has positions, which maps need.
    if (!std::ranges::all_of(lines, has_butterflies) || !std::ranges::all_of(lines.subspan(1), &Line::is_plain))
      return {};
    std::vector<Candidate> all = candidates_for(lines[0], 1, largest_prime);
    for (Candidate& candidate : all) {
      for (const Line& line : lines.subspan(1)) {
        candidate[0].pass.axes.push_back({.length = line.length, .stride = {1, 1}});
        candidate[0].dimensions.push_back(line.dimension);
      }
    }
    // A convolution cannot share its pass with other axes.
    std::erase_if(all, [](const Candidate& candidate) { return convolves(candidate[0].pass.operation); });
    return all;
  }};
}

}  // namespace skipper
