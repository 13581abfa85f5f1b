#include "bench/projection.hpp"

#include <bit>
#include <numeric>
#include <type_traits>
#include <vector>

#include "base/fftw.hpp"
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
    for (std::size_t bits = 0; bits < all.size(); ++bits) all[bits] = std::bit_cast<_Float16>(std::uint16_t(bits));
    return all;
  }();
  return values;
}

/// F r for one axis, with the factor 2 for each element of a half spectrum that stands for its mirror image too.
Values input_weights(const Problem& problem, std::size_t axis) {
  const int64_t length = problem.axes[axis].length;
  Values weights(length);
  const int64_t outputs = array_of(problem, Side::output).extents[axis].length;
  for (int64_t index = 0; index < outputs; ++index) weights[index] = random_weight(axis, index);
  weights = reference_transform(
      {.axes = {{length}}, .direction = is_inverse(problem) ? Direction::inverse : Direction::forward},
      std::move(weights));
  if (problem.kind == Kind::c2r && axis + 1 == problem.axes.size()) {
    weights.resize(length / 2 + 1);
    for (int64_t index = 1; 2 * index < length; ++index) weights[index] *= 2;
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
         scalar_bytes(problem.precision);
}

void Transfer::fill(std::byte* buffer, Precision precision, std::size_t buffer_bytes) const {
  with_scalar(precision, [&]<class Stored>(Stored) {
    std::vector<Stored> levels(sample_levels);
    for (int level = 0; level < sample_levels; ++level) levels[level] = static_cast<Stored>(sample_of_level(level));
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

Projection::Projection(const Problem& problem, std::span<const float> window) : problem_(problem) {
  std::vector<Values> tables(problem.axes.size());
  for (std::size_t axis = 0; axis < tables.size(); ++axis) tables[axis] = input_weights(problem, axis);
  for (std::size_t index = 0; index < window.size(); ++index) tables.back()[index] *= window[index];

  const Array input = array_of(problem, Side::input);
  const int64_t imaginary = input.planar ? plane_scalars(problem) : 1;
  const auto read = [imaginary, real = input.real](int64_t at) {
    return std::complex(sample(at), real ? 0 : sample(at + imaginary));
  };
  const Box box = whole_box(input, tables);
  expected_ = problem.precision == Precision::f64 ? parallel_sum<double>(box, read) : parallel_sum<float>(box, read);
  if (problem.kind == Kind::c2r) expected_.imag(0);
  expected_ *= problem.scale;

  // A sample has variance 1/12, and a random weight a mean square of 7/12.
  long double variance = (problem.kind == Kind::c2c ? 2 : 1) / 12.0;
  for (const Axis& loop : problem.loops) variance *= loop.length * 7 / 12.0;
  for (const Values& table : tables) {
    variance *= std::accumulate(table.begin(), table.end(), 0.0L, [](auto sum, Sum x) { return sum + std::norm(x); });
  }
  typical_size_ = std::sqrt(variance) * (problem.scale == 0 ? 1 : std::abs(problem.scale));
}

double Projection::error(const std::byte* output, const Transfer& transfer) const {
  const Array array = array_of(problem_, Side::output);
  Sum sum;
  with_scalar(problem_.precision, [&]<class Stored>(Stored) {
    const int64_t capacity = Transfer::bytes / sizeof(Stored) / (array.planar ? 2 : 1);
    std::vector<Box> pieces;
    cut(whole_box(array, {}), [&](const Array& piece) { return piece.end() - piece.begin() < capacity; }, pieces);

    auto* const scalars = reinterpret_cast<Stored*>(transfer.data());
    const auto scalar = [scalars, halves = half_values().data()](int64_t at) -> double {
      if constexpr (sizeof(Stored) == 2) {
        return halves[std::bit_cast<std::uint16_t>(scalars[at])];
      } else {
        return scalars[at];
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
