// Neighbouring axes in one pass. A DFT of several axes is one along each in turn, so a tile of 64 × 64 can have both
// done while it is on chip.
#include "plan/rules/rule.hpp"

namespace skipper {

bool add_axes(Sketch& sketch, std::span<const Line> lines, int largest_prime) {
  for (const Line& line : lines) {
    // Only the first axis of a pass has positions, which maps need. A convolution or a direct sum has no other.
    if (!is_smooth(line.length, largest_prime) || !line.is_plain() || !takes_axes(sketch.pass)) return false;
    sketch.pass.axes.push_back({.length = line.length, .stride = {1, 1}});
    sketch.dimensions.push_back(line.dimension);
  }
  return true;
}

std::vector<Sketch> one_pass_for(std::span<const Line> lines, int largest_prime) {
  std::vector<Sketch> all;
  for (Candidate& candidate : candidates_for(lines[0], 1, largest_prime)) {
    if (add_axes(candidate[0], lines.subspan(1), largest_prime)) all.push_back(std::move(candidate[0]));
  }
  return all;
}

Rule several_axes_rule() {
  return {.several_lines = [](std::span<const Line> lines, int largest_prime) {
    std::vector<Candidate> all;
    for (Sketch& sketch : one_pass_for(lines, largest_prime)) all.push_back({std::move(sketch)});
    return all;
  }};
}

}  // namespace skipper
