// Two passes that share an axis, with a digit of it each, by the identity of four_step.cpp. Rows of 2,048 leave room in
// a tile, and columns of 2,048 leave none for a tile to be wide. So the first pass does the rows and a digit of 4 of
// the columns, and the second does columns of 512. Likewise two passes can do three axes, no two of which fit a block.
#include "plan/rules/rule.hpp"

namespace skipper {
namespace {

/// `outer` are the lines after the shared one, which the second pass does too.
void share(std::span<const Line> inner, const Line& shared, std::span<const Line> outer, int largest_prime,
           std::vector<Candidate>& all) {
  const std::vector<Sketch> inner_passes = one_pass_for(inner, largest_prime);
  for (const int64_t first_digit : divisors(shared.length)) {
    const int64_t second_digit = shared.length / first_digit;
    if (first_digit == 1 || second_digit == 1 || !is_smooth(first_digit, largest_prime)) continue;
    for (Sketch first : inner_passes) {
      if (!takes_axes(first.pass)) continue;
      first.pass.axes.push_back({.length = first_digit, .stride = {second_digit, 1}});
      first.dimensions.push_back(shared.dimension);
      first.carried[shared.dimension] = {{.length = second_digit, .stride = {1, first_digit}}};
      for (Pass& pass : passes_for({second_digit, false, {first_digit, first_digit}, largest_prime})) {
        pass.loops.push_back({.length = first_digit, .stride = {1, 1}, .twiddle_weight = 1});
        pass.ends[load_end].twiddle_period = shared.length;
        Sketch second{
            .pass = std::move(pass), .dimensions = {shared.dimension}, .elements = {shared.length, shared.length}};
        if (add_axes(second, outer, largest_prime)) all.push_back({first, std::move(second)});
      }
    }
  }
}

}  // namespace

Rule shared_axis_rule() {
  return {.several_lines = [](std::span<const Line> lines, int largest_prime) {
    std::vector<Candidate> all;
    for (std::size_t s = 1; lines[0].shares_axes && s < lines.size(); ++s) {
      if (lines[s].is_plain()) share(lines.first(s), lines[s], lines.subspan(s + 1), largest_prime, all);
    }
    return all;
  }};
}

}  // namespace skipper
