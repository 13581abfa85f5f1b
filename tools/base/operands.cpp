#include "base/operands.hpp"

#include <numbers>

#include "base/values.hpp"
#include "model/factors.hpp"

namespace skipper::tools {
namespace {

enum class Stream : std::uint64_t { window = 1, size, phase, gain, output_window };

double draw(Stream stream, std::uint64_t axis, int64_t index) {
  return sample((static_cast<std::uint64_t>(stream) << 54) + (axis << 44) + index);
}

/// The outer product of `slow` and `fast`, in row-major order.
std::vector<std::complex<double>> spread(const std::vector<std::complex<double>>& slow,
                                         const std::vector<std::complex<double>>& fast) {
  std::vector<std::complex<double>> products;
  products.reserve(slow.size() * fast.size());
  for (const std::complex<double> a : slow) {
    for (const std::complex<double> b : fast) products.push_back(a * b);
  }
  return products;
}

}  // namespace

std::vector<double> window_of(const Case& test, Side side, std::size_t axis) {
  if (test.windows_of(side).empty() || !test.windows_of(side)[axis]) return {};
  std::vector<double> window(array_of(test.problem, side).extents[axis].length);
  const Stream stream = side == Side::input ? Stream::window : Stream::output_window;
  for (int64_t index = 0; index < std::ssize(window); ++index) window[index] = 1 + draw(stream, axis, index);
  return window;
}

std::vector<std::complex<double>> spectrum_factors(const Problem& problem, std::size_t axis) {
  const int64_t length = problem.axes[axis].length;
  const bool real = problem.kind == Kind::real_convolution;
  std::vector<std::complex<double>> factors(length);
  for (int64_t k = 0; k < length; ++k) {
    const double phase = real && 2 * k % length == 0 ? 0 : 2 * std::numbers::pi * draw(Stream::phase, axis, k);
    factors[k] = real && 2 * k > length ? std::conj(factors[length - k])
                                        : std::polar(1 + draw(Stream::size, axis, k) / 2, phase);
  }
  return factors;
}

double spectrum_gain(int64_t index) { return 1 + draw(Stream::gain, 0, index); }

Options values_of(const Case& test) {
  const Problem& problem = test.problem;
  Options options;
  for (std::size_t axis = 0; axis < test.windows.size(); ++axis)
    options.windows.push_back(window_of(test, Side::input, axis));
  for (std::size_t axis = 0; axis < test.output_windows.size(); ++axis)
    options.output_windows.push_back(window_of(test, Side::output, axis));
  if (!is_convolution(problem.kind)) return options;

  options.spectrum = {1};
  if (test.spectra) {
    options.spectrum.resize(problem.loops[0].length);
    for (int64_t index = 0; index < problem.loops[0].length; ++index) options.spectrum[index] = spectrum_gain(index);
  }
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    std::vector<std::complex<double>> factors = spectrum_factors(problem, axis);
    if (problem.kind == Kind::real_convolution && axis + 1 == problem.axes.size())
      factors.resize(factors.size() / 2 + 1);
    options.spectrum = spread(options.spectrum, factors);
  }
  return options;
}

Deferred deferred_of(const Case& test) {
  if (!test.deferred) return {};
  Deferred deferred{.windows = test.windows, .output_windows = test.output_windows};
  const Problem& problem = test.problem;
  if (!is_convolution(problem.kind)) return deferred;
  std::vector<int64_t>& strides = deferred.spectrum.emplace().strides;
  strides.resize(problem.axes.size() + problem.loops.size());
  const std::vector<int64_t> lengths = spectrum_lengths(problem);
  int64_t stride = 1;
  for (std::size_t a = lengths.size(); a-- > 0; stride *= lengths[a]) strides[a] = stride;
  if (test.spectra) strides[lengths.size()] = stride;
  return deferred;
}

Options operands_of(const Case& test) {
  return test.deferred ? Options{.deferred = deferred_of(test)} : values_of(test);
}

DeferredValues::DeferredValues(const Case& test) {
  if (!test.deferred) return;
  const Precision precision = computed(test.problem.precision);
  const auto add = [&](const double* scalars, std::size_t count) -> std::size_t {
    if (count == 0) return 0;
    constexpr int64_t guard_bytes = 256;
    const std::size_t place = round_up(std::ssize(bytes_), guard_bytes) + guard_bytes;
    bytes_.resize(place + count * scalar_bytes(precision) + guard_bytes, std::byte{0xff});
    for (std::size_t i = 0; i < count; ++i)
      write_scalar(precision, &bytes_[place + i * scalar_bytes(precision)], scalars[i]);
    return place;
  };
  const Options values = values_of(test);
  spectrum_ = add(reinterpret_cast<const double*>(values.spectrum.data()), 2 * values.spectrum.size());
  for (const auto& window : values.windows) windows_[0].push_back(add(window.data(), window.size()));
  for (const auto& window : values.output_windows) windows_[1].push_back(add(window.data(), window.size()));
}

void DeferredValues::give(const std::byte* copy, Execution& execution) const {
  const auto pointer = [&](std::size_t place) { return place == 0 ? nullptr : copy + place; };
  execution.spectrum = pointer(spectrum_);
  std::ranges::transform(windows_[0], std::back_inserter(execution.windows), pointer);
  std::ranges::transform(windows_[1], std::back_inserter(execution.output_windows), pointer);
}

}  // namespace skipper::tools
