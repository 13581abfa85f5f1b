#include "base/operands.hpp"

#include <numbers>

#include "base/values.hpp"

namespace skipper::tools {
namespace {

enum class Stream : std::uint64_t { window = 1, size, phase, gain };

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

std::vector<double> window_of(const Case& test, std::size_t axis) {
  if (test.windows.empty() || !test.windows[axis]) return {};
  std::vector<double> window(array_of(test.problem, Side::input).extents[axis].length);
  for (int64_t index = 0; index < std::ssize(window); ++index) window[index] = 1 + draw(Stream::window, axis, index);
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

Options operands_of(const Case& test) {
  const Problem& problem = test.problem;
  Options options;
  for (std::size_t axis = 0; axis < test.windows.size(); ++axis) options.windows.push_back(window_of(test, axis));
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

}  // namespace skipper::tools
