// A pass carried out element by element, in the words of model/pass.hpp.
#pragma once

#include <complex>
#include <numbers>
#include <vector>

#include "model/executor.hpp"

namespace skipper::test {

class Interpreter {
 public:
  using Value = std::complex<double>;

  /// A planar array's imaginary parts lie `plane` scalars after its real parts.
  Interpreter(const Pass& pass, const TableSource& tables, int64_t plane)
      : pass_(pass), axis_(pass.axes[0]), tables_(tables), plane_(plane) {}

  void run(const std::vector<double>& input, std::vector<double>& output) const {
    int64_t rows = 1;
    for (const Dimension& loop : pass_.loops) rows *= loop.length;
    for (int64_t index = 0; index < rows; ++index) {
      const Dimension row = sum_of_steps(index);
      store(row, operate(row, load(row, input)), output);
    }
  }

 private:
  using Row = std::vector<Value>;

  static Value root(int64_t index, int64_t period) {
    return std::polar(1.0, -2 * std::numbers::pi * (index % period) / period);
  }

  static Row dft(const Row& x, int sign = 1) {
    const int64_t length = std::ssize(x);
    Row roots(length);
    Row y(length);
    for (int64_t k = 0; k < length; ++k) roots[k] = root(sign * k, length);
    for (int64_t k = 0; k < length; ++k) {
      for (int64_t n = 0; n < length; ++n) y[k] += x[n] * roots[n * k % length];
    }
    return y;
  }

  [[nodiscard]] Row real_step(const Row& z, int64_t count, double factor) const {
    Row y(count);
    for (int64_t k = 0; k < count; ++k) {
      const Value mirror = conj(z[axis_.length - k]);
      y[k] = (z[k] + mirror - Value(0, 1) * root(k, 2 * axis_.length) * (z[k] - mirror)) * factor;
    }
    return y;
  }

  [[nodiscard]] Dimension sum_of_steps(int64_t index) const {
    Dimension sum;
    for (const Dimension& loop : pass_.loops) {
      const int64_t steps = index % loop.length;
      for (const End end : both_ends) {
        sum.stride[end] += steps * loop.stride[end];
        sum.weight[end] += steps * loop.weight[end];
      }
      sum.twiddle_weight += steps * loop.twiddle_weight;
      sum.spectrum_stride += steps * loop.spectrum_stride;
      index /= loop.length;
    }
    return sum;
  }

  void multiply(Row& x, const Access& access, int64_t position, int64_t weight, int64_t twiddle) const {
    const auto factors = access.factors ? tables_(*access.factors) : std::vector<std::complex<double>>{};
    for (int64_t a = 0; a < std::ssize(x); ++a, position += weight) {
      if (position < std::ssize(factors))
        x[a] *= access.conjugate_factors ? conj(factors[position]) : factors[position];
      if (access.twiddle_period) x[a] *= root(a * twiddle, access.twiddle_period);
    }
  }

  [[nodiscard]] Value oriented(Value value) const {
    return pass_.direction == Direction::inverse ? conj(value) : value;
  }

  [[nodiscard]] Row load(const Dimension& row, const std::vector<double>& input) const {
    const Access& access = pass_.ends[load_end];
    const auto fetch = [&](int64_t at) {
      return Value(input.at(at),
                   access.format == Format::real ? 0 : input.at(at + access.imaginary_offset.value_or(plane_)));
    };
    const auto element = [&](int64_t at, int64_t position) -> Value {
      if (access.limit && position >= *access.limit) return 0;
      if (!access.hermitian) return fetch(at);
      const auto [length, period, stride] = *access.hermitian;
      const bool self_conjugate = 2 * position % period == 0;
      if (2 * position > length) return self_conjugate ? 0 : conj(fetch(at + (length - 2 * position) * stride));
      if (position == 0 || 2 * position == length) return fetch(at).real();
      return fetch(at) * (self_conjugate ? 2.0 : 1.0);
    };
    Row x(axis_.length + (pass_.operation == Operation::c2r));
    for (int64_t a = 0; a < std::ssize(x); ++a) {
      x[a] = oriented(element(access.offset + row.stride[load_end] + a * axis_.stride[load_end],
                              row.weight[load_end] + a * axis_.weight[load_end]));
    }
    multiply(x, access, row.weight[load_end], axis_.weight[load_end], row.twiddle_weight);
    return x;
  }

  [[nodiscard]] Row operate(const Dimension& row, Row x) const {
    if (pass_.operation == Operation::c2r) {
      x.front().imag(0);
      x.back().imag(0);
      x = real_step(x, axis_.length, 1);
    }
    x = dft(x);
    if (pass_.operation == Operation::r2c) {
      x.push_back(x[0]);
      return real_step(x, axis_.length + 1, 0.5);
    }
    if (pass_.operation == Operation::convolve) {
      const auto spectrum = tables_(*pass_.spectrum);
      for (int64_t k = 0; k < axis_.length; ++k) x[k] *= spectrum.at(k * axis_.spectrum_stride + row.spectrum_stride);
      return dft(x, -1);
    }
    return x;
  }

  void store(const Dimension& row, Row y, std::vector<double>& output) const {
    const Access& access = pass_.ends[store_end];
    multiply(y, access, row.weight[store_end], axis_.weight[store_end], row.twiddle_weight);
    for (int64_t a = 0; a < std::ssize(y); ++a) {
      Value value = oriented(y[a]) * pass_.scale;
      int64_t at = access.offset + row.stride[store_end] + a * axis_.stride[store_end];
      const int64_t position = row.weight[store_end] + a * axis_.weight[store_end];
      if (access.limit && position >= *access.limit) continue;
      if (access.hermitian && 2 * position > access.hermitian->length) {
        if (2 * position % access.hermitian->period == 0) continue;
        at += (access.hermitian->length - 2 * position) * access.hermitian->stride;
        value = conj(value);
      }
      output.at(at) = value.real();
      if (access.format != Format::real) {
        output.at(at + access.imaginary_offset.value_or(plane_)) = value.imag();
      }
    }
  }

  const Pass& pass_;
  const Dimension& axis_;
  const TableSource& tables_;
  int64_t plane_;
};

}  // namespace skipper::test
