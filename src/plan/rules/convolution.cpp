#include "plan/rules/convolution.hpp"

#include "plan/rules/rule.hpp"

namespace skipper {
namespace {

/// The loops of `middle` are the other digits. Its rows of a real line run past the Nyquist bin, unless a real step
/// makes them.
void read_in_natural_order(Pass& middle, DeferredSpectrum& spectrum, const Digits& digits, bool real) {
  const bool mirrors = real && middle.operation != Operation::r2c;
  for (std::size_t j = 0; j < digits.size(); ++j) {
    Dimension& digit = j < middle.loops.size() ? middle.loops[j] : middle.axes[0];
    digit.spectrum_stride = frequency_weight(digits, j);
    digit.twiddle_weight = mirrors ? digit.spectrum_stride : 0;
  }
  if (mirrors) spectrum.hermitian_length = product_of(digits), spectrum.hermitian_stride = 1;
}

}  // namespace

Candidate convolution(std::size_t dimension, const Digits& digits, bool real, Table spectrum, int largest_prime) {
  const std::size_t last = digits.size() - 1;
  // A real line keeps half of its first digit, unless that is odd and the only one.
  const int64_t rows = spectrum_length(digits[0], real && (last > 0 || digits[0] % 2 == 0));
  const auto extent = [&](std::size_t digit) { return digit == 0 ? rows : digits[digit]; };
  const int64_t elements = rows * sample_weight(digits, 0);
  Candidate candidate;
  for (std::size_t i = 0; i <= last; ++i) {
    const int64_t own_stride = sample_weight(digits, i);
    Pass pass = passes_for({digits[i], real && i == 0, {own_stride, own_stride}, largest_prime}).front();
    for (std::size_t j = 0; j <= last; ++j) {
      if (j == i) continue;
      const int64_t stride = sample_weight(digits, j);
      pass.loops.push_back({.length = extent(j),
                            .stride = {stride, stride},
                            .twiddle_weight = j > i ? stride : 0,
                            .spectrum_stride = i == last ? stride : 0});
    }
    // Each pass twiddles as it stores, so that the middle one need not.
    if (i < last) pass.ends[store_end].twiddle_period = digits[i] * own_stride;
    candidate.push_back({.pass = std::move(pass), .dimensions = {dimension}, .elements = {elements, elements}});
  }
  if (auto* filter = std::get_if<Filter>(&spectrum)) {
    for (std::size_t j = digits.size(); j-- > 0;)
      filter->digits.push_back({extent(j), dimension, frequency_weight(digits, j)});
  }
  Pass& middle = candidate.back().pass;
  auto* const deferred = std::get_if<DeferredSpectrum>(&spectrum);
  middle.axes[0].spectrum_stride = 1;
  if (deferred != nullptr) read_in_natural_order(middle, *deferred, digits, real);
  middle.operation = middle.operation == Operation::r2c ? Operation::convolve_real : Operation::convolve;
  middle.spectrum = std::move(spectrum);
  middle.ends[store_end] = middle.ends[load_end];
  middle.axes[0].stride[store_end] = middle.axes[0].stride[load_end];
  std::ranges::move(adjoint({candidate.begin(), candidate.end() - 1}), std::back_inserter(candidate));
  return candidate;
}

}  // namespace skipper
