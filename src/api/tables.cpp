#include "api/tables.hpp"

#include "infra/fail.hpp"
#include "model/factors.hpp"
#include "model/roots.hpp"

namespace skipper {
namespace {

using Values = std::vector<std::complex<double>>;

Values entries_of(const Chirp& chirp) {
  const int64_t length = chirp.length;
  Values values(length);
  int64_t square = 0;  // n² mod 2·length
  for (int64_t n = 0; 2 * n <= length; ++n) {
    values[n] = exact_root(square, 2 * length);
    if (n > 0) values[length - n] = length % 2 == 0 ? values[n] : -values[n];
    square = (square + 2 * n + 1) % (2 * length);
  }
  return values;
}

Values entries_of(const ChirpSpectrum& table) {
  const auto& [length, inputs, outputs, digits] = table;
  const int64_t padded = product_of(digits);
  const Values chirp = entries_of(Chirp{length});
  Values wrapped(padded);
  for (int64_t n = 1 - inputs; n < outputs; ++n) wrapped[(n + padded) % padded] = std::conj(chirp[std::abs(n)]);

  const Options on_cpu{.backend = Backend::cpu};
  Problem transform = packed(Kind::c2c, Precision::f64, {padded});
  transform.scale = 1 / static_cast<double>(padded);
  Values spectrum(padded);
  Plan(transform, on_cpu).execute(wrapped.data(), spectrum.data());
  if (digits.size() == 1) return spectrum;

  // A transform over no axis is a copy; this one reverses the order of the digits.
  Problem reversal{.precision = Precision::f64};
  int64_t frequency_weight = 1;
  for (const int64_t digit : digits) {
    reversal.loops.push_back({digit, frequency_weight, padded / frequency_weight / digit});
    frequency_weight *= digit;
  }
  Plan(reversal, on_cpu).execute(spectrum.data(), wrapped.data());
  return wrapped;
}

Values entries_of(const RaderSpectrum& table) {
  Values values;
  for (const int64_t power : generator_powers(table.prime)) values.push_back(exact_root(power, table.prime));
  Problem transform = packed(Kind::c2c, Precision::f64, {table.prime - 1}, 1, Placement::in_place);
  transform.direction = Direction::inverse;
  Plan(transform, {.backend = Backend::cpu}).execute_in_place(values.data());
  // These are Gauss sums, whose sizes are known exactly. Setting them halves the transform's error.
  const auto count = static_cast<long double>(table.prime - 1);
  for (std::complex<double>& value : values) {
    const std::complex<long double> wide = value;
    value = wide * (std::sqrt((count + 1) / std::norm(wide)) / count);
  }
  values[0] = static_cast<double>(-1 / count);
  return values;
}

Values entries_of(const Twist& twist) {
  const auto [count, step, first, period] = twist;
  Values values(count);
  for (int64_t n = 0; n < count; ++n) values[n] = exact_root((step * n + first + period) % period, period);
  return values;
}

Values entries_of(const Hartley& hartley) { return Values(hartley.count, {1, 1}); }

Values in_pairs(const std::vector<double>& window) {
  Values values((window.size() + 1) / 2);
  std::ranges::copy(window, reinterpret_cast<double*>(values.data()));
  return values;
}

Values entries_of(const Filter& filter, const Problem& problem, const Values& spectrum) {
  const std::vector<int64_t> lengths = spectrum_lengths(problem);
  double samples = 1;
  for (const Axis& axis : problem.axes) samples *= static_cast<double>(axis.length);

  Values values(entry_count(filter));
  std::vector<int64_t> digits(filter.digits.size());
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
      const Filter::Digit& digit = filter.digits[d];
      const int64_t step = digits[d] + 1 < digit.extent ? 1 : -digits[d];
      digits[d] += step;
      frequency[digit.dimension] += step * digit.weight;
      if (step == 1) break;
    }
  }
  return values;
}

}  // namespace

Values compute_table(const Table& table, const Problem& problem, const Options& options) {
  return std::visit(
      Overloaded{[&](const Window& window) { return in_pairs(windows_of(options, window.side)[window.axis]); },
                 [](const DeferredSpectrum&) { return Values{}; },
                 [&](const Filter& filter) { return entries_of(filter, problem, options.spectrum); },
                 [](const auto& constants) { return entries_of(constants); }},
      table);
}

std::vector<bool> windowed_axes(const Problem& problem, const Options& options, Side side) {
  const std::vector<std::vector<double>>& windows = windows_of(options, side);
  if (windows.empty()) return {};
  const char* name = side == Side::input ? "window" : "output window";
  if (windows.size() != problem.axes.size())
    fail(Cause::invalid_argument, "there are {} {}s for {} axes", windows.size(), name, problem.axes.size());
  const Array array = array_of(problem, side);
  std::vector<bool> windowed;
  for (const std::vector<double>& window : windows) {
    if (const int64_t count = array.extents[windowed.size()].length; !window.empty() && std::ssize(window) != count) {
      fail(Cause::invalid_argument, "the {} of axis {} has {} factors for {} elements", name, windowed.size(),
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
  const int64_t one = product_of(spectrum_lengths(problem));
  if (given != one && (problem.loops.empty() || given != one * problem.loops[0].length)) {
    fail(Cause::invalid_argument,
         "the spectrum has {} values; it needs {}, or that many for each index of the first loop", given, one);
  }
  return given / one;
}

}  // namespace skipper
