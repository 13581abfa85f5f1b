#include "plan/rules.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "model/factors.hpp"
#include "plan/bases.hpp"

namespace skipper {
namespace {

using Factors = std::vector<int64_t>;

/// One butterfly, which no layout makes worth splitting.
constexpr int64_t longest_whole_line = 16;

int64_t product(std::span<const int64_t> factors) {
  return std::accumulate(factors.begin(), factors.end(), int64_t{1}, std::multiplies<>());
}

/// What digit i of a sample's index counts for, and what the same digit of a frequency does.
int64_t sample_weight(const Factors& factors, std::size_t i) { return product(std::span(factors).subspan(i + 1)); }
int64_t frequency_weight(const Factors& factors, std::size_t i) { return product(std::span(factors).first(i)); }

int64_t spectrum_length(int64_t length, bool real) { return real ? length / 2 + 1 : length; }

/// The most even ways to write n as `parts` ordered factors above 1.
std::vector<Factors> splits(int64_t n, int parts) {
  if (parts == 1) return {{n}};
  Factors firsts = divisors(n);
  std::erase_if(firsts, [&](int64_t divisor) { return divisor == 1 || divisor == n; });
  const double even_share = std::log(static_cast<double>(n)) / parts;
  std::ranges::stable_sort(firsts, {},
                           [&](int64_t f) { return std::abs(std::log(static_cast<double>(f)) - even_share); });
  firsts.resize(std::min<std::size_t>(firsts.size(), parts == 2 ? 7 : parts == 3 ? 4 : 2));
  std::vector<Factors> all;
  for (const int64_t first : firsts) {
    for (Factors& rest : splits(n / first, parts - 1)) {
      rest.insert(rest.begin(), first);
      all.push_back(std::move(rest));
    }
  }
  return all;
}

/// The length, of those that keep Bluestein's convolution for n from wrapping, with the least work in it.
int64_t padded_length(int64_t n) {
  const int64_t least = 2 * n - 2;  // The chirp is even, so its two ends may share a place.
  const auto work = [](int64_t length) { return static_cast<double>(length) * (butterfly_work(length) + 20); };
  auto best = static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  for (const int64_t odd : {3, 5, 7, 9, 15, 21, 25, 27, 35, 45}) {
    const auto length = odd * static_cast<int64_t>(std::bit_ceil(static_cast<std::uint64_t>(divide_up(least, odd))));
    if (work(length) < work(best)) best = length;
  }
  return best;
}

/// A real DFT as a complex one of the same length, of which half is kept.
void take_real_by_full_length(Access& load, Access& store, int64_t length) {
  load.format = Format::real;
  store.limit.reset();
  store.hermitian = HermitianHalf{.length = length, .period = 1, .stride = 1};
}

/// Bluestein: X[k] = c[k]·Σ x[n]·c[n]·conj c[k-n] for the chirp c, which is a convolution once it is padded.
void wrap_in_chirps(Access& load, Access& store, int64_t length, bool real) {
  load.limit = store.limit = length;
  load.factors = store.factors = Table{Table::Kind::chirp, length};
  if (real) take_real_by_full_length(load, store, length);
}

/// One DFT on chip, from steps of `load_stride` to steps of `store_stride`.
Pass leaf(int64_t length, bool real, int64_t load_stride, int64_t store_stride, int largest_prime) {
  Pass pass{.axes = {{length, load_stride, store_stride, 1, 1}}};
  Dimension& axis = pass.axes[0];
  if (!is_smooth(length, largest_prime)) {
    axis.length = padded_length(length);
    pass.operation = Operation::convolve;
    pass.spectrum = Table{Table::Kind::chirp_spectrum, length, {axis.length}};
    axis.spectrum_stride = 1;
    wrap_in_chirps(pass.load, pass.store, length, real);
  } else if (real && length % 2 == 0) {
    axis.length /= 2;
    pass.load.imaginary_offset = load_stride;
    axis.load_stride *= 2;
    pass.operation = Operation::r2c;
    pass.load.format = Format::real_pair;
  } else if (real) {
    take_real_by_full_length(pass.load, pass.store, length);
  }
  if (pass.store.hermitian) pass.store.hermitian->stride = store_stride;
  return pass;
}

/// Cooley and Tukey: trip i twiddles by the digits before i, and transforms digit i. The digits of a frequency count
/// in the reverse order, so one trip must transpose. In a complex line the first does, and the others can work in
/// the output. A real line keeps half of its first digit, and its last trip folds the rows into the half spectrum.
std::optional<Trips> four_step(const Line& line, const Factors& factors, int largest_prime) {
  const std::size_t last = factors.size() - 1;
  const bool folds = line.real && last > 0;
  // A chirp needs the position within its own digit, and a fold or a map that within the line.
  if (last > 0 && line.samples.map && !is_smooth(factors[0], largest_prime)) return std::nullopt;
  if (last > 0 && (folds || line.spectrum.map) && !is_smooth(factors[last], largest_prime)) return std::nullopt;
  const int64_t first_rows = spectrum_length(factors[0], line.real);
  const int64_t between = first_rows * sample_weight(factors, 0);
  const std::size_t transposing = line.real || line.transposes_last ? last : 0;

  Trips trips;
  for (std::size_t i = 0; i <= last; ++i) {
    const auto load_stride = i <= transposing ? sample_weight : frequency_weight;
    const auto store_stride = i < transposing ? sample_weight : frequency_weight;
    Pass pass = leaf(factors[i], line.real && i == 0, load_stride(factors, i), store_stride(factors, i), largest_prime);
    for (std::size_t j = 0; j <= last; ++j) {
      if (j == i) continue;
      pass.loops.push_back({.length = j == 0 ? first_rows : factors[j],
                            .load_stride = load_stride(factors, j),
                            .store_stride = store_stride(factors, j),
                            .store_weight = folds && i == last ? frequency_weight(factors, j) : 0,
                            .twiddle_weight = j < i ? frequency_weight(factors, j) : 0});
    }
    if (i > 0) pass.load.twiddle_period = frequency_weight(factors, i + 1);
    if (folds && i == last) {
      pass.axes[0].store_weight = frequency_weight(factors, i);
      pass.store.hermitian = HermitianHalf{.length = line.length, .period = factors[0], .stride = 1};
    }
    trips.push_back({std::move(pass), {line.dimension}, between, between});
  }
  return trips;
}

/// Makes an access that of a half-complex array.
void keep_half_complex(Access& access, int64_t length, int64_t stride) {
  access.format = Format::real_pair;
  access.imaginary_offset = 0;
  access.map = basis_line(Basis::r2hc, length, 0).spectrum.map;
  access.map->stride = stride;
}

/// Stockham, for a real line: after trip i, each column holds the half-complex DFT over the digits up to i.
Trips half_complex_steps(const Line& line, const Factors& factors, int largest_prime) {
  Trips trips;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const int64_t columns = sample_weight(factors, i);
    const int64_t before = frequency_weight(factors, i);
    const int64_t after = before * factors[i];
    Pass pass = leaf(factors[i], i == 0, columns, before * columns, largest_prime);
    pass.loops.push_back({columns, 1, 1});
    if (i > 0) {
      pass.loops.push_back({before / 2 + 1, factors[i] * columns, columns, 1, 1, 1});
      pass.axes[0].load_weight = 0;
      pass.axes[0].store_weight = before;
      keep_half_complex(pass.load, before, factors[i] * columns);
      pass.load.twiddle_period = after;
      pass.store.hermitian = HermitianHalf{.length = after, .period = before, .stride = columns};
    }
    if (columns > 1) keep_half_complex(pass.store, after, columns);
    trips.push_back({std::move(pass), {line.dimension}, line.length, line.length});
  }
  trips.front().stays_in_tile = !line.samples.map;
  return trips;
}

/// A convolution over a trip for each digit, there and back. Nothing is transposed: the way back is the adjoint of the
/// way there, and the two share the trip over the last digit. So that it needs no twiddle, each trip twiddles as it
/// stores. A real line keeps half of its first digit, unless that is odd and the only one.
Trips convolution(std::size_t dimension, const Factors& factors, bool real, Table spectrum, int largest_prime) {
  const std::size_t last = factors.size() - 1;
  const int64_t first_rows = spectrum_length(factors[0], real && (last > 0 || factors[0] % 2 == 0));
  const int64_t between = first_rows * sample_weight(factors, 0);
  Trips trips;
  for (std::size_t i = 0; i <= last; ++i) {
    Pass pass = leaf(factors[i], real && i == 0, sample_weight(factors, i), sample_weight(factors, i), largest_prime);
    for (std::size_t j = 0; j <= last; ++j) {
      const int64_t stride = sample_weight(factors, j);
      if (j == i) continue;
      pass.loops.push_back(
          {j == 0 ? first_rows : factors[j], stride, stride, 0, 0, j > i ? stride : 0, i == last ? stride : 0});
    }
    if (i < last) pass.store.twiddle_period = factors[i] * sample_weight(factors, i);
    trips.push_back({std::move(pass), {dimension}, between, between});
  }
  for (std::size_t j = last + 1; spectrum.kind == Table::Kind::filter && j-- > 0;) {
    const Factors digit{j == 0 ? first_rows : factors[j], static_cast<int64_t>(dimension),
                        frequency_weight(factors, j)};
    spectrum.factors.insert(spectrum.factors.end(), digit.begin(), digit.end());
  }
  Pass& middle = trips.back().pass;
  middle.operation = middle.operation == Operation::r2c ? Operation::convolve_real : Operation::convolve;
  middle.spectrum = std::move(spectrum);
  middle.store = middle.load;
  middle.axes[0].store_stride = middle.axes[0].load_stride;
  middle.axes[0].spectrum_stride = 1;
  const Trips back = adjoint({trips.begin(), trips.end() - 1});
  trips.insert(trips.end(), back.begin(), back.end());
  return trips;
}

/// Bluestein over several trips.
Trips long_chirp(const Line& line, const Factors& factors, int largest_prime) {
  const Table spectrum{Table::Kind::chirp_spectrum, line.length, factors};
  Trips trips = convolution(line.dimension, factors, false, spectrum, largest_prime);
  weigh(trips.front(), Side::input);
  weigh(trips.back(), Side::output);
  wrap_in_chirps(trips.front().pass.load, trips.back().pass.store, line.length, line.real);
  trips.back().pass.store.conjugate_factors = true;  // That pass is inverse, and conjugates after it multiplies.
  return trips;
}

Trips between_edges(Trips trips, const Edge& first, const Edge& last) {
  meet(trips.front(), Side::input, first);
  meet(trips.back(), Side::output, last);
  return trips;
}

Trips finished(Trips trips, const Line& line) {
  trips = between_edges(std::move(trips), line.samples, line.spectrum);
  return line.backwards ? adjoint(std::move(trips)) : trips;
}

Trip pointwise(std::size_t dimension, int64_t length) {
  return {Pass{.axes = {{1, 1, 1}}, .loops = {{length, 1, 1}}}, {dimension}, length, length};
}

}  // namespace

std::optional<Trips> together(std::span<const Line> lines, int largest_prime) {
  if (!std::ranges::all_of(lines, [&](const Line& line) { return is_smooth(line.length, largest_prime); })) return {};
  // Only the first axis of a pass has positions.
  if (!std::ranges::all_of(lines.subspan(1), &Line::is_plain)) return {};
  std::optional<Trips> trips = finished(*four_step(lines[0], {lines[0].length}, largest_prime), lines[0]);
  for (const Line& line : lines.subspan(1)) {
    trips->front().pass.axes.push_back({line.length, 1, 1});
    trips->front().dimensions.push_back(line.dimension);
  }
  return trips;
}

std::vector<Trips> in_parts(const Line& line, int parts, int largest_prime) {
  if (parts > 1 && line.length <= longest_whole_line) return {};
  std::vector<Trips> ways;
  const bool stays_real = line.stays_real && parts > 1 && is_smooth(line.length, largest_prime);
  for (const Factors& factors : splits(line.length, parts)) {
    auto trips =
        stays_real ? half_complex_steps(line, factors, largest_prime) : four_step(line, factors, largest_prime);
    if (trips) ways.push_back(finished(std::move(*trips), line));
  }
  if (parts > 1 && !is_smooth(line.length, largest_prime)) {
    for (const Factors& factors : splits(padded_length(line.length), parts)) {
      ways.push_back(finished(long_chirp(line, factors, largest_prime), line));
    }
  }
  return ways;
}

std::vector<Trips> convolution_in_parts(const Line& line, const Edge& output, int parts, int largest_prime) {
  std::vector<Trips> ways;
  for (const Factors& factors : splits(line.length, parts)) {
    Trips trips = convolution(line.dimension, factors, line.real, {Table::Kind::filter, 0}, largest_prime);
    ways.push_back(between_edges(std::move(trips), line.samples, output));
  }
  return ways;
}

Trip multiplication(const Line& line) {
  Trip trip = pointwise(line.dimension, line.spectrum.count);
  trip.pass.operation = Operation::convolve;
  trip.pass.spectrum = Table{Table::Kind::filter, 0, {line.spectrum.count, static_cast<int64_t>(line.dimension), 1}};
  trip.pass.loops[0].spectrum_stride = 1;
  return trip;
}

Trip copy_after(const Trip& trip) {
  Trip copy = pointwise(trip.dimensions[0], trip.store_length);
  if (trip.pass.store.format != Format::complex) copy.pass.load.format = copy.pass.store.format = Format::real;
  return copy;
}

}  // namespace skipper
