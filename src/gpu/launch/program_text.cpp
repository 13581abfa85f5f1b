#include "gpu/launch/program_text.hpp"

#include <fmt/format.h>

#include <vector>

// The binding compiles only if it names as many members as there are, and the text only if it names the right ones.
#define SKIPPER_MEMBERS(value, ...)  \
  const auto& [__VA_ARGS__] = value; \
  return members(#__VA_ARGS__, __VA_ARGS__)

namespace skipper::gpu {
namespace {

// Each text is empty if all that it stands for is 0.
std::string text_of(int number) { return number == 0 ? "" : std::to_string(number); }
std::string text_of(const kernel::Digit& digit);
std::string text_of(const kernel::MapBounds<int>& bounds);
std::string text_of(const kernel::MapSteps& map);
std::string text_of(const kernel::Steps& steps);
std::string text_of(const kernel::SpectrumSteps& spectrum);
std::string text_of(const kernel::SumSteps& sum);

std::string braced(const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("{{{}}}", fmt::join(items, ", "));
}

template <class Item, std::size_t count>
std::string text_of(const Item (&array)[count]) {
  std::vector<std::string> items;
  for (const Item& item : array) items.push_back(text_of(item));
  while (!items.empty() && items.back().empty()) items.pop_back();
  for (std::string& item : items) item = !item.empty() ? item : std::is_same_v<Item, int> ? "0" : "{}";
  return braced(items);
}

/// `names` are as in "a, b, c".
std::string members(std::string_view names, const auto&... values) {
  std::vector<std::string> items;
  for (const std::string& text : {text_of(values)...}) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(names.size(), name.size() + 2));
    if (!text.empty()) items.push_back(fmt::format(".{} = {}", name, text));
  }
  return braced(items);
}

std::string text_of(const kernel::Digit& digit) {
  SKIPPER_MEMBERS(digit, extent, read_stride, twiddle_weight, dimension, weight, write_stride, kind);
}

std::string text_of(const kernel::MapBounds<int>& bounds) {
  SKIPPER_MEMBERS(bounds, first, begin, count, turn, turned_first);
}

std::string text_of(const kernel::MapSteps& map) {
  SKIPPER_MEMBERS(map, step, negated, turned_step, turn_negates, turn_skips, windows, twists, bounds, fixed_stride);
}

std::string text_of(const kernel::Steps& steps) {
  SKIPPER_MEMBERS(steps, precision, format, adjacent, limits, hermitian, hermitian_rows, multiplies, conjugates_factors,
                  twiddles, index_bound, fixed_weight, whole_line, non_temporal, fixed_dimension, fixed_stride, maps,
                  map);
}

std::string text_of(const kernel::SpectrumSteps& spectrum) { SKIPPER_MEMBERS(spectrum, deferred, real, hermitian); }

std::string text_of(const kernel::SumSteps& sum) { SKIPPER_MEMBERS(sum, period, terms, has_few_inputs); }

}  // namespace

std::string initialiser(const kernel::Program& program) {
  SKIPPER_MEMBERS(program, threads, cluster_blocks, stage_count, axis_count, loop_count, length, convolves, backwards,
                  prefetches, unit_spectrum_stride, spectrum_digit_count, spectrum, sum, steps, spectrum_digits);
}

std::string initialiser(const kernel::Stage& stage) {
  SKIPPER_MEMBERS(stage, radix, butterflies, batch, copies, real_step, convolves, zero_slot, twiddles_before,
                  twiddles_after, twiddle_offset, twiddle_count, exchanges, sums, rolls, reverses_digits, permutes,
                  digit_count, own, digits);
}

}  // namespace skipper::gpu
