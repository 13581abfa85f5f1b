#include "verify/reference.hpp"

#include "base/sizes.hpp"

namespace skipper::tools {
namespace {

/// Calls `use(stored, whole, factor)` for each stored element of `side`, with its index among those, its index among
/// all that the side would hold without spans, and the product of its `windows`.
template <class Use>
void for_each_stored(const Problem& problem, Side side, const std::vector<std::vector<double>>& windows,
                     const Use& use) {
  const Array array = array_of(problem, side);
  int64_t stored = 0;
  const auto walk = [&](const auto& self, std::size_t axis, int64_t outer, long double factor) -> void {
    if (axis == problem.axes.size()) return use(stored++, outer, factor);
    const bool windowed = axis < windows.size() && !windows[axis].empty();
    for (int64_t j = 0; j < array.extents[axis].length; ++j) {
      self(self, axis + 1, outer * whole_length(problem, axis, side) + index_of(problem.axes[axis], side, j),
           windowed ? factor * windows[axis][j] : factor);
    }
  };
  for (int64_t transform = 0; transform < product(problem.loops); ++transform) walk(walk, 0, transform, 1);
}

Values convolve(const Problem& problem, const std::vector<std::complex<double>>& spectrum, Values values) {
  const bool real = problem.kind == Kind::real_convolution;
  values = reference_transform({.kind = real ? Kind::r2c : Kind::c2c, .axes = problem.axes}, std::move(values));
  const int64_t bins = std::ssize(values) / product(problem.loops);
  const int64_t values_per_spectrum = std::ssize(values) / (std::ssize(spectrum) / bins);
  const auto length = static_cast<long double>(product(problem.axes));
  for (int64_t index = 0; index < std::ssize(values); ++index) {
    values[index] *= Values::value_type(spectrum[index / values_per_spectrum * bins + index % bins]) / length;
  }
  return reference_transform(
      {.kind = real ? Kind::c2r : Kind::c2c, .axes = problem.axes, .direction = Direction::inverse}, std::move(values));
}

}  // namespace

Reference reference_of(const Problem& problem, const Options& operands, Values input) {
  if (has_spans(problem, Side::input) || !operands.windows.empty()) {
    Values whole(whole_count(problem, Side::input));
    for_each_stored(problem, Side::input, operands.windows,
                    [&](int64_t stored, int64_t at, long double factor) { whole[at] = input[stored] * factor; });
    input = std::move(whole);
  }
  Reference reference{is_convolution(problem.kind) ? convolve(problem, operands.spectrum, std::move(input))
                                                   : reference_transform(problem, std::move(input))};
  if (!has_spans(problem, Side::output) && operands.output_windows.empty()) return reference;

  for (const Values::value_type& value : reference.values) {
    const double size = std::norm(std::complex<double>(value));
    reference.whole_sum += size;
    reference.whole_largest = std::max(reference.whole_largest, size);
  }
  Values kept(array_of(problem, Side::output).count());
  for_each_stored(problem, Side::output, operands.output_windows, [&](int64_t stored, int64_t at, long double factor) {
    kept[stored] = reference.values[at] * factor;
  });
  reference.values = std::move(kept);
  return reference;
}

}  // namespace skipper::tools
