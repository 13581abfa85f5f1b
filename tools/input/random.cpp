#include "input/random.hpp"

#include <array>
#include <bit>
#include <numeric>

#include "base/sizes.hpp"
#include "base/values.hpp"

namespace skipper::tools {
namespace {

/// Uniform in the logarithm.
int64_t any_scale(Random& random, double low, double high) {
  return std::max<int64_t>(1, std::llround(low * std::pow(high / low, random.between(0, 1 << 20) * 0x1p-20)));
}

template <class Suits>
int64_t down_to(int64_t length, const Suits& suits) {
  while (length > 1 && !suits(length)) --length;
  return length;
}

bool is_prime(int64_t number) { return prime_factors(number).size() == 1; }

int64_t length_near(Random& random, int64_t length) {
  switch (random.between(0, 5)) {
    case 0: return static_cast<int64_t>(std::bit_floor<std::uint64_t>(length));
    case 1: return down_to(length, is_prime);
    case 2: return length;
    case 3: return down_to(length, [](int64_t n) { return is_smooth(n, 5); });
    default: return down_to(length, [](int64_t n) { return is_smooth(n, 13); });
  }
}

template <class Range>
void shuffle(Random& random, Range& range) {
  for (int64_t index = std::ssize(range) - 1; index > 0; --index)
    std::swap(range[index], range[random.between(0, index)]);
}

/// `count` lengths whose product is at most `total`.
std::vector<Axis> random_axes(Random& random, int count, int64_t total) {
  std::vector<Axis> axes;
  for (int left = count; left > 0; --left) {
    const int64_t share = left == 1 ? total : any_scale(random, 1, std::pow(total, 1.6 / left));
    axes.push_back({.length = length_near(random, share)});
    total /= axes.back().length;
  }
  shuffle(random, axes);
  return axes;
}

/// Gives `side` strides that are packed, or else permuted, padded or negative, and an offset that keeps it above 0.
/// With `dense_rows`, the last axis has stride 1.
void lay_out(Random& random, Problem& problem, Side side, const std::vector<Extent>& extents, bool dense_rows) {
  const auto rank = std::ssize(problem.axes);
  std::vector<int64_t> fastest_first(extents.size());
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  std::reverse(fastest_first.begin(), fastest_first.begin() + rank);
  const bool plain = random.one_in(3);
  if (!plain && random.one_in(2)) shuffle(random, fastest_first);
  if (dense_rows) std::iter_swap(fastest_first.begin(), std::ranges::find(fastest_first, rank - 1));

  int64_t stride = plain || dense_rows || !random.one_in(3) ? 1 : random.between(2, 3);
  int64_t offset = plain || random.one_in(2) ? 0 : random.between(1, 9);
  for (const int64_t index : fastest_first) {
    Axis& axis = index < rank ? problem.axes[index] : problem.loops[index - rank];
    const bool backwards = !plain && (!dense_rows || index != rank - 1) && random.one_in(6);
    (side == Side::input ? axis.input_stride : axis.output_stride) = backwards ? -stride : stride;
    if (backwards) offset += (extents[index].length - 1) * stride;
    stride = stride * extents[index].length + (plain || random.one_in(2) ? 0 : random.between(1, 3));
  }
  (side == Side::input ? problem.input_offset : problem.output_offset) = offset;
}

void lay_out_in_place(Random& random, Problem& problem) {
  const bool halved = is_halved(problem.kind);
  const bool from_output = problem.kind == Kind::r2c;
  const Side leader = from_output ? Side::output : Side::input;
  // Each axis gets the room of the side that stores more.
  std::vector<Extent> room = array_of(problem, leader).extents;
  const Array follower = array_of(problem, from_output ? Side::input : Side::output);
  for (std::size_t a = 0; a < problem.axes.size(); ++a) {
    const int64_t share = halved && a + 1 == problem.axes.size() ? 2 : 1;
    room[a].length = std::max(room[a].length, divide_up(follower.extents[a].length, share));
  }
  lay_out(random, problem, leader, room, halved);
  const auto follow = [&](int64_t& input, int64_t& output) {
    (from_output ? input : output) = (from_output ? output : input) * (halved ? 2 : 1);
  };
  for (Axis& axis : problem.axes) follow(axis.input_stride, axis.output_stride);
  for (Axis& loop : problem.loops) follow(loop.input_stride, loop.output_stride);
  follow(problem.input_offset, problem.output_offset);
  if (halved) problem.axes.back().input_stride = problem.axes.back().output_stride = 1;
  if (!follower.real && random.one_in(4)) problem.input_layout = problem.output_layout = Layout::planar;
}

void lay_out_apart(Random& random, Problem& problem) {
  for (const Side side : {Side::input, Side::output})
    lay_out(random, problem, side, array_of(problem, side).extents, false);
  if (!is_real(problem.kind, Side::input) && random.one_in(4)) problem.input_layout = Layout::planar;
  if (!is_real(problem.kind, Side::output) && random.one_in(4)) problem.output_layout = Layout::planar;
  problem.may_overwrite_input = random.one_in(5);
  // Frames that overlap, as in a spectrogram.
  if (!problem.may_overwrite_input && !problem.loops.empty() && random.one_in(10)) problem.loops[0].input_stride /= 3;
}

Span random_span(Random& random, const Problem& problem, std::size_t axis, Side side) {
  const int64_t whole = whole_length(problem, axis, side);
  const int64_t count = random.pick(
      std::array{whole, divide_up(whole, 2), random.between(1, whole), std::min(whole, random.between(1, 16))});
  const bool half_spectrum = is_halved(problem.kind) && !is_real(problem.kind, side) && axis + 1 == problem.axes.size();
  if (half_spectrum || problem.kind == Kind::r2r) return {0, count};
  const int64_t first = random.between(-whole, 2 * whole);
  return random.pick(
      std::array{Span{0, count}, centred(count), lowest(count), Span{first, count, random.one_in(3)}, Span{first, 0}});
}

/// Keeps what integers sum to within the range of half precision.
double scale_for_half(const Problem& problem) {
  const double terms = static_cast<double>(array_of(problem, Side::input).count()) / product(problem.loops);
  const int growth_bits = is_convolution(problem.kind) ? 0 : static_cast<int>(std::log2(terms) / 2);
  return std::ldexp(1, -8 * scalar_bytes_of(problem, Side::input) - growth_bits);
}

/// Turns a basic case that has yet to be laid out into an extended one.
void extend(Random& random, Case& test) {
  Problem& problem = test.problem;
  problem.kind = random.pick(std::array{Kind::c2c, Kind::r2c, Kind::c2r, Kind::r2r, Kind::r2r, Kind::r2r,
                                        Kind::complex_convolution, Kind::real_convolution});
  if (problem.kind != Kind::c2c) problem.direction = Direction::forward;
  for (Axis& axis : problem.axes) {
    const Basis first = axis.length == 1 ? Basis::dct2 : Basis::dct1;
    if (problem.kind == Kind::r2r)
      axis.basis = static_cast<Basis>(random.between(static_cast<int>(first), static_cast<int>(Basis::dht)));
  }
  test.spectra = is_convolution(problem.kind) && !problem.loops.empty() && random.one_in(2);
  do {
    const bool pads = random.one_in(3);
    const bool crops = random.one_in(3);
    const bool windowed = random.one_in(4);
    const bool output_windowed = random.one_in(6);
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
      if (pads && !random.one_in(3)) problem.axes[a].input = random_span(random, problem, a, Side::input);
      if (crops && !random.one_in(3)) problem.axes[a].output = random_span(random, problem, a, Side::output);
      if (windowed) test.windows.push_back(!random.one_in(3));
      if (output_windowed) test.output_windows.push_back(!random.one_in(3));
    }
    if (random.one_in(8)) problem.precision = Precision::bf16;
    if (!is_in_place(problem) && random.one_in(4)) {
      problem.input_precision = random.pick(
          std::array{Precision::f16, Precision::bf16, Precision::i8, Precision::u8, Precision::i16, Precision::u16});
    }
  } while (is_basic(problem) && !test.has_windows());
  test.deferred = (is_convolution(problem.kind) || test.has_windows()) && random.one_in(2);
  if (problem.precision == Precision::f16 && is_integer(precision_of(problem, Side::input)))
    problem.scale = scale_for_half(problem);
}

Case random_case(Random& random, int64_t most_elements, bool extended) {
  Case test;
  Problem& problem = test.problem;
  problem.kind = random.pick(std::array{Kind::c2c, Kind::c2c, Kind::r2c, Kind::c2r});
  problem.precision =
      random.pick(std::array{Precision::f16, Precision::f32, Precision::f32, Precision::f64, Precision::f64});
  const int64_t elements = any_scale(random, random.one_in(4) ? 1 : std::sqrt(most_elements), most_elements);
  const int loops = random.pick(std::array{0, 1, 1, 1, 2, 3});
  problem.loops = random_axes(random, loops, any_scale(random, 1, std::pow(elements, 0.6)));
  const int rank = random.pick(std::array{1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5});
  problem.axes = random_axes(random, rank, elements / product(problem.loops));
  if (problem.kind == Kind::c2c && random.one_in(2)) problem.direction = Direction::inverse;
  if (random.one_in(4)) problem.scale = random.pick(std::array{0.1239, -3.0, 0.125});
  if (random.one_in(3)) problem.placement = Placement::in_place;
  if (extended) extend(random, test);
  (is_in_place(problem) ? lay_out_in_place : lay_out_apart)(random, problem);

  const bool takes_callbacks =
      !has_planar_side(problem) && problem.precision != Precision::bf16 && !problem.input_precision;
  test.load_callback = random.one_in(5) && takes_callbacks;
  test.store_callback = random.one_in(5) && takes_callbacks;
  test.own_work = random.one_in(2);
  test.misaligned = random.one_in(3);
  test.reversed = problem.kind == Kind::c2c && random.one_in(4);
  return test;
}

/// A length within a factor `spread` of `model`, and of its sort: prime, with a large prime, or smooth, and as odd.
int64_t length_like(Random& random, int64_t model, double spread, bool power_of_two) {
  const int64_t length = std::max<int64_t>(2, any_scale(random, model / spread, model * spread));
  if (power_of_two) return static_cast<int64_t>(std::bit_floor<std::uint64_t>(length + length / 2));
  if (is_smooth(model, 13)) {
    const int largest = is_smooth(model, 7) ? 7 : 13;
    return down_to(length, [&](int64_t n) { return n % 2 == model % 2 && is_smooth(n, largest); });
  }
  if (is_prime(model)) return down_to(length, is_prime);
  return down_to(length, [&](int64_t n) { return n % 2 == model % 2 && (n < 34 || !is_smooth(n, 13)); });
}

}  // namespace

std::vector<Case> random_cases(std::uint64_t seed, std::size_t count, int64_t most_elements, Variety variety) {
  Random random(seed);
  std::vector<Case> cases;
  while (cases.size() < count) {
    const bool extended = variety == Variety::all ? random.one_in(2) : variety == Variety::extended;
    cases.push_back(random_case(random, most_elements, extended));
  }
  return cases;
}

std::vector<Shape> random_shapes(std::uint64_t seed, std::size_t count, const std::vector<Shape>& models) {
  std::vector<std::vector<Shape>> families;
  for (const Shape& model : models) {
    auto family = std::ranges::find(families, model.family, [](const auto& members) { return members[0].family; });
    (family == families.end() ? families.emplace_back() : *family).push_back(model);
  }
  Random random(seed);
  std::vector<Shape> shapes;
  while (shapes.size() < count) {
    Shape shape = random.pick(families[shapes.size() % families.size()]);
    const Problem model = shape.test.problem;
    std::vector<int64_t> lengths = lengths_of(model);
    double batch = product(model.loops);
    for (int64_t& length : lengths) {
      // cuFFT has half precision for powers of two alone.
      const int64_t drawn = length_like(random, length, 1 + 1.0 / lengths.size(), model.precision == Precision::f16);
      batch *= static_cast<double>(length) / drawn;
      length = drawn;
    }
    const bool in_place = random.one_in(2) && !model.input_precision;
    shape.test.problem = reshaped(model, lengths, product(model.loops) == 1 ? 1 : std::max<int64_t>(1, batch),
                                  in_place ? Placement::in_place : Placement::out_of_place);
    shapes.push_back(shape);
  }
  return shapes;
}

}  // namespace skipper::tools
