#include "api/tables.hpp"

#include <numeric>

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

}  // namespace

Values compute_table(const Table& table) {
  return table.kind == Table::Kind::chirp ? chirp(table.length) : chirp_spectrum(table.length, table.factors);
}

}  // namespace skipper
