#include "bench/projection.hpp"

#include <atomic>
#include <bit>
#include <numeric>
#include <type_traits>
#include <vector>

#include "base/fftw.hpp"
#include "base/operands.hpp"
#include "base/sizes.hpp"
#include "base/values.hpp"

namespace skipper::tools {
namespace {

using Sum = std::complex<long double>;

constexpr int64_t elements_per_task = 1 << 17;

/// Between 0.5 and 1 in size, so that no element counts for little.
double random_weight(std::uint64_t dimension, int64_t index) {
  const double value = sample(((dimension + 1) << 58) + index);
  return value + std::copysign(0.5, value);
}

/// Indices first to first + length - 1 of an axis or loop. Without a table, their weights are the random ones.
struct Range {
  std::size_t dimension;
  int64_t first;
  int64_t length;
  int64_t stride;
  const Sum* table;
};

/// A part of one side, with the largest stride first. Strides and the origin are in scalars.
struct Box {
  int64_t origin;
  std::vector<Range> ranges;

  [[nodiscard]] Array array() const {
    Array array{.real = true, .planar = false, .offset = origin, .extents = {}};
    for (const Range& range : ranges) array.extents.push_back({range.length, range.stride});
    return array;
  }
};

Box whole_box(const Array& array, const std::vector<Values>& tables) {
  Box box{array.offset * array.element_scalars(), {}};
  for (std::size_t d = 0; d < array.extents.size(); ++d) {
    const auto [length, stride] = array.extents[d];
    box.ranges.push_back(
        {d, 0, length, stride * array.element_scalars(), d < tables.size() ? tables[d].data() : nullptr});
  }
  std::ranges::sort(box.ranges, std::greater{},
                    [](const Range& range) { return std::pair(range.length == 1, std::abs(range.stride)); });
  return box;
}

/// Halves `box` along its largest strides until each part is `small`.
template <class Small>
void cut(Box box, const Small& small, std::vector<Box>& parts) {
  if (small(box.array())) return parts.push_back(std::move(box));
  Range& range = *std::ranges::find_if(box.ranges, [](const Range& each) { return each.length > 1; });
  const int64_t length = range.length;
  range.length = length / 2;
  cut(box, small, parts);
  box.origin += range.length * range.stride;
  range.first += range.length;
  range.length = length - range.length;
  cut(std::move(box), small, parts);
}

template <class Real, class Read>
std::complex<Real> weighted_sum(std::span<const Range> ranges, int64_t at, const Read& read) {
  const Range range = ranges[0];
  Real re = 0;
  Real im = 0;
  for (int64_t index = range.first; index < range.first + range.length; ++index, at += range.stride) {
    const auto value =
        ranges.size() == 1 ? std::complex<Real>(read(at)) : weighted_sum<Real>(ranges.subspan(1), at, read);
    if (range.table == nullptr) {
      const Real weight = random_weight(range.dimension, index);
      re += weight * value.real();
      im += weight * value.imag();
    } else {
      const std::complex<Real> weight(range.table[index]);
      re += weight.real() * value.real() - weight.imag() * value.imag();
      im += weight.real() * value.imag() + weight.imag() * value.real();
    }
  }
  return {re, im};
}

/// `read(at)` is the element whose real part is scalar `at`. Sums are one precision wider than `Stored`.
template <class Stored, class Read>
Sum parallel_sum(const Box& box, const Read& read) {
  using Real = std::conditional_t<std::is_same_v<Stored, double>, long double, double>;
  std::vector<Box> parts;
  cut(box, [](const Array& part) { return part.count() <= elements_per_task; }, parts);
  std::vector<Sum> sums(parts.size());
  in_parallel(parts.size(), core_count(),
              [&](std::size_t i) { sums[i] = weighted_sum<Real>(parts[i].ranges, parts[i].origin, read); });
  return std::accumulate(sums.begin(), sums.end(), Sum{});
}

/// By their bits. Converting one is a slow library call on many processors.
const std::vector<float>& half_values() {
  static const std::vector<float> values = [] {
    std::vector<float> all(1 << 16);
    for (std::size_t bits = 0; bits < all.size(); ++bits) all[bits] = std::bit_cast<Float16>(std::uint16_t(bits));
    return all;
  }();
  return values;
}

/// The matrix of a basis is one of plain cosines or sines, with column j multiplied by this.
int column_factor(Basis basis, int64_t j, int64_t length) {
  switch (basis) {
    case Basis::dct1: return j == 0 || j == length - 1 ? 1 : 2;
    case Basis::dct3: return j == 0 ? 1 : 2;
    case Basis::dst3: return j == length - 1 ? 1 : 2;
    case Basis::hc2r: return 2 * j % length == 0 ? 1 : 2;
    case Basis::r2hc:
    case Basis::dht: return 1;
    default: return 2;
  }
}

/// The basis whose plain matrix is the transpose of this one's.
Basis partner_of(Basis basis) {
  for (const auto& [a, b] :
       {std::pair{Basis::dct2, Basis::dct3}, {Basis::dst2, Basis::dst3}, {Basis::r2hc, Basis::hc2r}}) {
    if (basis == a || basis == b) return basis == a ? b : a;
  }
  return basis;
}

/// Aᵀr along the whole of one axis. An element of a half spectrum that stands for its mirror image too counts twice.
Values transposed_transform(const Problem& problem, std::size_t axis, Values r) {
  const int64_t length = problem.axes[axis].length;
  const auto fourier = [&](Direction direction) {
    r = reference_transform({.axes = {{length}}, .direction = direction}, std::move(r));
  };
  if (problem.kind == Kind::r2r) {
    const Basis basis = problem.axes[axis].basis;
    const Basis partner = partner_of(basis);
    for (int64_t j = 0; j < length; ++j) r[j] /= column_factor(partner, j, length);
    r = reference_transform({.kind = Kind::r2r, .axes = {{.length = length, .basis = partner}}}, std::move(r));
    for (int64_t j = 0; j < length; ++j) r[j] *= column_factor(basis, j, length);
    return r;
  }
  if (is_convolution(problem.kind)) {
    fourier(Direction::inverse);
    const std::vector<std::complex<double>> factors = spectrum_factors(problem, axis);
    for (int64_t k = 0; k < length; ++k) r[k] *= Sum(factors[k]) / static_cast<long double>(length);
  }
  fourier(is_inverse(problem) ? Direction::inverse : Direction::forward);
  if (problem.kind == Kind::c2r && axis + 1 == problem.axes.size()) {
    r.resize(length / 2 + 1);
    for (int64_t index = 1; 2 * index < length; ++index) r[index] *= 2;
  }
  return r;
}

/// The weights of the input along one axis or loop, and what their squares add up to on average.
struct Weights {
  Values table;
  long double power = 0;
};

Weights input_weights(const Problem& problem, std::size_t axis, const std::vector<double>& window,
                      const std::vector<double>& output_window) {
  const Axis& along = problem.axes[axis];
  Values whole(along.length);
  const int64_t outputs = array_of(problem, Side::output).extents[axis].length;
  for (int64_t j = 0; j < outputs; ++j)
    whole[index_of(along, Side::output, j)] =
        Sum(random_weight(axis, j)) * static_cast<long double>(output_window.empty() ? 1 : output_window[j]);
  whole = transposed_transform(problem, axis, std::move(whole));
  const long double mean_square =
      std::accumulate(whole.begin(), whole.end(), 0.0L, [](auto sum, Sum x) { return sum + std::norm(x); }) /
      whole.size();

  Weights weights{Values(array_of(problem, Side::input).extents[axis].length)};
  for (int64_t j = 0; j < std::ssize(weights.table); ++j) {
    const long double factor = window.empty() ? 1 : window[j];
    weights.table[j] = whole[index_of(along, Side::input, j)] * factor;
    weights.power += mean_square * factor * factor;
  }
  return weights;
}

}  // namespace

int64_t plane_scalars(const Problem& problem) {
  return round_up(std::max(array_of(problem, Side::input).end(), array_of(problem, Side::output).end()), 128);
}

std::size_t buffer_bytes(const Problem& problem, Side side) {
  const Array array = array_of(problem, side);
  return (array.planar ? 2 * plane_scalars(problem) : array.end() * array.element_scalars()) *
         scalar_bytes_of(problem, side);
}

void Transfer::fill(std::byte* buffer, Precision precision, std::size_t buffer_bytes) const {
  with_scalar(precision, [&]<class Stored>(Stored) {
    std::vector<Stored> levels(sample_levels);
    for (int level = 0; level < sample_levels; ++level)
      levels[level] = static_cast<Stored>(sample_of_level(level, precision));
    auto* const scalars = reinterpret_cast<Stored*>(data());
    for (std::size_t done = 0; done < buffer_bytes; done += bytes) {
      const int64_t count = std::min<std::size_t>(bytes, buffer_bytes - done) / sizeof(Stored);
      in_parallel(divide_up(count, elements_per_task), core_count(), [&](int64_t task) {
        const int64_t end = std::min(count, (task + 1) * elements_per_task);
        for (int64_t i = task * elements_per_task; i < end; ++i)
          scalars[i] = levels[sample_level(done / sizeof(Stored) + i)];
      });
      copy_now(buffer + done, scalars, count * sizeof(Stored));
    }
  });
}

std::size_t Transfer::hash(const std::byte* buffer, std::size_t buffer_bytes) const {
  constexpr int64_t task_bytes = 1 << 20;
  std::atomic<std::size_t> sum = 0;
  for (std::size_t done = 0; done < buffer_bytes; done += bytes) {
    const std::string_view piece(reinterpret_cast<char*>(data()), std::min<std::size_t>(bytes, buffer_bytes - done));
    copy_now(data(), buffer + done, piece.size());
    in_parallel(divide_up(std::ssize(piece), task_bytes), core_count(), [&](std::size_t task) {
      sum += scramble(std::hash<std::string_view>()(piece.substr(task * task_bytes, task_bytes)) + done + task);
    });
  }
  return sum;
}

Projection::Projection(const Case& test, std::span<const float> window) : problem_(test.problem) {
  const Problem& problem = test.problem;
  const Array input = array_of(problem, Side::input);
  const Array output = array_of(problem, Side::output);
  std::vector<double> samples(sample_levels);
  for (int level = 0; level < sample_levels; ++level)
    samples[level] = sample_of_level(level, precision_of(problem, Side::input));

  long double variance = std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) / sample_levels *
                         (input.real || output.real ? 1 : 2);
  // A random weight has a mean square of 7/12.
  for (const Axis& loop : problem.loops) variance *= loop.length * 7 / 12.0;
  std::vector<Values> tables;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    std::vector<double> factors = window_of(test, Side::input, axis);
    if (axis + 1 == problem.axes.size() && !window.empty()) {
      factors.resize(window.size(), 1);
      std::ranges::transform(factors, window, factors.begin(), std::multiplies{});
    }
    Weights weights = input_weights(problem, axis, factors, window_of(test, Side::output, axis));
    variance *= weights.power;
    tables.push_back(std::move(weights.table));
  }
  if (test.spectra) {
    Values& gains = tables.emplace_back(problem.loops[0].length);
    for (int64_t j = 0; j < std::ssize(gains); ++j) gains[j] = random_weight(problem.axes.size(), j) * spectrum_gain(j);
  }
  const double whole_over_kept = static_cast<double>(whole_count(problem, Side::output)) / output.count();
  typical_size_ = std::sqrt(variance) * yardstick(problem.precision, 1, std::sqrt(whole_over_kept)) *
                  (problem.scale == 0 ? 1 : std::abs(problem.scale));

  const int64_t imaginary = input.planar ? plane_scalars(problem) : 1;
  const auto read = [&samples, imaginary, real = input.real](int64_t at) {
    return std::complex(samples[sample_level(at)], real ? 0 : samples[sample_level(at + imaginary)]);
  };
  const Box box = whole_box(input, tables);
  expected_ = problem.precision == Precision::f64 ? parallel_sum<double>(box, read) : parallel_sum<float>(box, read);
  if (output.real) expected_.imag(0);
  expected_ *= problem.scale;
}

double Projection::error(const std::byte* output, const Transfer& transfer) const {
  const Array array = array_of(problem_, Side::output);
  Sum sum;
  with_float(problem_.precision, [&]<class Stored>(Stored) {
    const int64_t capacity = Transfer::bytes / sizeof(Stored) / (array.planar ? 2 : 1);
    std::vector<Box> pieces;
    cut(whole_box(array, {}), [&](const Array& piece) { return piece.end() - piece.begin() < capacity; }, pieces);

    auto* const scalars = reinterpret_cast<Stored*>(transfer.data());
    const auto scalar = [scalars, halves = half_values().data()](int64_t at) -> double {
      if constexpr (std::is_same_v<Stored, Float16>) {
        return halves[std::bit_cast<std::uint16_t>(scalars[at])];
      } else {
        return static_cast<double>(scalars[at]);
      }
    };
    const auto read = [scalar, real = array.real, imaginary = array.planar ? capacity : 1](int64_t at) {
      return std::complex(scalar(at), real ? 0 : scalar(at + imaginary));
    };
    for (Box& piece : pieces) {
      const int64_t begin = piece.array().begin();
      const std::size_t bytes = (piece.array().end() - begin + array.element_scalars() - 1) * sizeof(Stored);
      copy_now(scalars, output + begin * sizeof(Stored), bytes);
      if (array.planar)
        copy_now(scalars + capacity, output + (plane_scalars(problem_) + begin) * sizeof(Stored), bytes);
      piece.origin -= begin;
      sum += parallel_sum<Stored>(piece, read);
    }
  });
  return static_cast<double>(std::abs(sum - expected_) / typical_size_);
}

}  // namespace skipper::tools
