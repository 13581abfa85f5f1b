#include "api/tables.hpp"

#include <numeric>

#include "infra/fail.hpp"
#include "model/roots.hpp"

namespace skipper {
namespace {

using Values = std::vector<std::complex<double>>;

Values chirp(int64_t length) {
  Values values(length);
  int64_t square = 0;  // n² mod 2·length
  for (int64_t n = 0; 2 * n <= length; ++n) {
    values[n] = exact_root(square, 2 * length);
    if (n > 0) values[length - n] = length % 2 == 0 ? values[n] : -values[n];
    square = (square + 2 * n + 1) % (2 * length);
  }
  return values;
}

Values chirp_spectrum(int64_t length, const std::vector<int64_t>& factors) {
  const int64_t padded = std::accumulate(factors.begin(), factors.end(), int64_t{1}, std::multiplies<>());
  Values wrapped = chirp(length);
  wrapped.resize(padded);
  for (int64_t n = 0; n < length; ++n) wrapped[(padded - n) % padded] = wrapped[n] = std::conj(wrapped[n]);

  const Options on_cpu{.backend = Backend::cpu};
  Problem transform = packed(Kind::c2c, Precision::f64, {padded});
  transform.scale = 1 / static_cast<double>(padded);
  Values spectrum(padded);
  Plan(transform, on_cpu).execute(wrapped.data(), spectrum.data());
  if (factors.size() == 1) return spectrum;

  // A transform over no axis is a copy; this one reverses the order of the digits.
  Problem reversal{.precision = Precision::f64};
  int64_t frequency_weight = 1;
  for (const int64_t factor : factors) {
    reversal.loops.push_back({factor, frequency_weight, padded / frequency_weight / factor});
    frequency_weight *= factor;
  }
  Plan(reversal, on_cpu).execute(spectrum.data(), wrapped.data());
  return wrapped;
}

Values twist(int64_t length, int64_t step, int64_t first, int64_t period) {
  Values values(length);
  for (int64_t n = 0; n < length; ++n) values[n] = exact_root((step * n + first + period) % period, period);
  return values;
}

Values in_pairs(const std::vector<double>& window) {
  Values values((window.size() + 1) / 2);
  std::ranges::copy(window, reinterpret_cast<double*>(values.data()));
  return values;
}

/// The lengths of one of the caller's spectra.
std::vector<int64_t> filter_lengths(const Problem& problem) {
  std::vector<int64_t> lengths;
  for (const Axis& axis : problem.axes) lengths.push_back(axis.length);
  if (problem.kind == Kind::real_convolution) lengths.back() = lengths.back() / 2 + 1;
  return lengths;
}

Values filter(const Table& table, const Problem& problem, const Values& spectrum) {
  const std::vector<int64_t> lengths = filter_lengths(problem);
  double samples = 1;
  for (const Axis& axis : problem.axes) samples *= static_cast<double>(axis.length);

  Values values(table.length);
  std::vector<int64_t> digits(table.factors.size() / 3);
  std::vector<int64_t> frequency(lengths.size() + 1);  // The last is the number of the filter.
  for (std::complex<double>& value : values) {
    const bool mirrored = frequency[lengths.size() - 1] >= lengths.back();
    int64_t place = frequency.back();
    for (std::size_t a = 0; a < lengths.size(); ++a) {
      place =
          place * lengths[a] + (mirrored && frequency[a] != 0 ? problem.axes[a].length - frequency[a] : frequency[a]);
    }
    value = (mirrored ? std::conj(spectrum[place]) : spectrum[place]) / samples;
    for (std::size_t d = 0; d < digits.size(); ++d) {
      const int64_t* digit = &table.factors[3 * d];
      const int64_t step = digits[d] + 1 < digit[0] ? 1 : -digits[d];
      digits[d] += step;
      frequency[digit[1]] += step * digit[2];
      if (step == 1) break;
    }
  }
  return values;
}

}  // namespace

Values compute_table(const Table& table, const Problem& problem, const Options& options) {
  switch (table.kind) {
    case Table::Kind::chirp: return chirp(table.length);
    case Table::Kind::chirp_spectrum: return chirp_spectrum(table.length, table.factors);
    case Table::Kind::twist: return twist(table.length, table.factors[0], table.factors[1], table.factors[2]);
    case Table::Kind::hartley: return Values(table.length, {1, 1});
    case Table::Kind::window: return in_pairs(options.windows[table.length]);
    case Table::Kind::filter: break;
  }
  return filter(table, problem, options.spectrum);
}

std::vector<bool> windowed_axes(const Problem& problem, const Options& options) {
  if (options.windows.empty()) return {};
  if (options.windows.size() != problem.axes.size())
    fail(Cause::invalid_argument, "there are {} windows for {} axes", options.windows.size(), problem.axes.size());
  const Array input = array_of(problem, Side::input);
  std::vector<bool> windowed;
  for (const std::vector<double>& window : options.windows) {
    if (const int64_t count = input.extents[windowed.size()].length; !window.empty() && std::ssize(window) != count) {
      fail(Cause::invalid_argument, "the window of axis {} has {} factors for {} elements", windowed.size(),
           window.size(), count);
    }
    windowed.push_back(!window.empty());
  }
  return windowed;
}

int64_t filter_count(const Problem& problem, const Options& options) {
  const int64_t given = std::ssize(options.spectrum);
  if (given == 0) return 0;
  if (!is_convolution(problem.kind)) fail(Cause::invalid_argument, "only a convolution takes a spectrum");
  const std::vector<int64_t> lengths = filter_lengths(problem);
  const int64_t one = std::accumulate(lengths.begin(), lengths.end(), int64_t{1}, std::multiplies<>());
  if (given != one && (problem.loops.empty() || given != one * problem.loops[0].length)) {
    fail(Cause::invalid_argument,
         "the spectrum has {} values; it needs {}, or that many for each index of the first loop", given, one);
  }
  return given / one;
}

}  // namespace skipper
