#include "model/validate.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "infra/fail.hpp"
#include "model/factors.hpp"
#include "model/overlap.hpp"

namespace skipper {
namespace {

template <class Enum>
void check_enum(Enum value, Enum last, const char* name) {
  if (value < Enum{} || value > last) fail(Cause::invalid_argument, "{} is not a {}", static_cast<int>(value), name);
}

void check_settings(const Problem& problem) {
  check_enum(problem.kind, Kind::real_convolution, "kind");
  check_enum(problem.precision, Precision::u16, "precision");
  if (problem.precision > Precision::bf16) {
    const bool is_signed = problem.precision == Precision::i8 || problem.precision == Precision::i16;
    fail(Cause::invalid_argument,
         "{0}{1} is not a floating-point precision; only an input can have it, as in from={0}{1}",
         is_signed ? 'i' : 'u', 8 * scalar_bytes(problem.precision));
  }
  check_enum(precision_of(problem, Side::input), Precision::u16, "precision");
  if (const Precision input = precision_of(problem, Side::input); input != problem.precision) {
    if (scalar_bytes(input) > 2) fail(Cause::invalid_argument, "an input's own precision must have 8 or 16 bits");
    if (problem.placement == Placement::in_place)
      fail(Cause::invalid_layout, "in place, the input cannot have a precision of its own");
  }
  check_enum(problem.direction, Direction::inverse, "direction");
  check_enum(problem.placement, Placement::in_place, "placement");
  check_enum(problem.input_layout, Layout::planar, "layout");
  check_enum(problem.output_layout, Layout::planar, "layout");
  if (!std::isfinite(problem.scale)) fail(Cause::invalid_argument, "the scale must be finite, not {}", problem.scale);
}

void check_lengths(const Problem& problem) {
  if (problem.kind != Kind::c2c && problem.kind != Kind::r2r && problem.axes.empty())
    fail(Cause::invalid_size, "only c2c and r2r can do without an axis");
  int64_t values = 1;
  int dimensions = 0;
  for (const auto* list : {&problem.axes, &problem.loops}) {
    for (const Axis& axis : *list) {
      if (axis.length < 1) {
        fail(Cause::invalid_size, "a {} is {}; it must be at least 1",
             list == &problem.axes ? "length" : "batch count or loop length", axis.length);
      }
      if (axis.length > max_values / values) fail(Cause::invalid_size, "the problem has more than 2^40 values");
      values *= axis.length;
      dimensions += axis.length > 1 ? 1 : 0;
    }
  }
  if (dimensions > max_dimensions) {
    fail(Cause::invalid_size, "{} axes and loops are longer than 1; the limit is {}", dimensions, max_dimensions);
  }
}

void check_axes(const Problem& problem) {
  for (std::size_t a = 0; a < problem.axes.size(); ++a) {
    const Axis& axis = problem.axes[a];
    if (problem.kind == Kind::r2r) check_enum(axis.basis, Basis::dht, "basis");
    if (problem.kind == Kind::r2r && axis.basis == Basis::dct1 && axis.length < 2)
      fail(Cause::invalid_size, "dct1 needs a length of at least 2");
    for (const Side side : {Side::input, Side::output}) {
      const auto [first, count, ascending] = span_of(axis, side);
      const int64_t whole = whole_length(problem, a, side);
      if (count < 0 || count > whole)
        fail(Cause::invalid_size, "an {} span holds {} of an axis's {} elements", name_of(side), count, whole);
      const bool halved = is_halved(problem.kind) && !is_real(problem.kind, side) && a + 1 == problem.axes.size();
      if (first != 0 && (halved || problem.kind == Kind::r2r))
        fail(Cause::invalid_layout, "a span along a half spectrum or in r2r must start at 0, not at {}", first);
    }
  }
  if (std::ranges::any_of(problem.loops,
                          [](const Axis& loop) { return loop.input != Span{} || loop.output != Span{}; }))
    fail(Cause::invalid_layout, "a loop cannot have a span");
}

/// A span does not shorten the reach, since addresses are worked out for the whole axis.
void check_reach(const Problem& problem, Array array, Side side) {
  for (std::size_t a = 0; a < problem.axes.size(); ++a) array.extents[a].length = whole_length(problem, a, side);
  const auto size = [](int64_t n) { return std::abs(static_cast<double>(n)); };
  double reach = size(array.offset);
  for (const Extent& extent : array.extents) reach += size(extent.length - 1) * size(extent.stride);
  if (reach > size(max_offset)) {
    fail(Cause::invalid_size, "the {}'s strides and offset reach more than 2^56 elements", name_of(side));
  }
  if (array.real && array.planar) fail(Cause::invalid_layout, "the {} is real, so it cannot be planar", name_of(side));
}

/// A collision of more than two dimensions can be too hard to find.
void check_distinct(Array array, Side side) {
  std::erase_if(array.extents, [](const Extent& extent) { return extent.length == 1; });
  for (auto a = array.extents.begin(); a != array.extents.end(); ++a) {
    if (a->stride == 0) fail(Cause::invalid_layout, "{} elements coincide: a stride is 0", name_of(side));
    for (auto b = array.extents.begin(); b != a; ++b) {
      const int64_t common = std::gcd(a->stride, b->stride);
      if (std::abs(b->stride) / common < a->length && std::abs(a->stride) / common < b->length) {
        fail(Cause::invalid_layout, "{} elements coincide: {} at stride {} run into {} at stride {}", name_of(side),
             b->length, b->stride, a->length, a->stride);
      }
    }
  }
  if (array.count() > array.end() - array.begin()) {
    fail(Cause::invalid_layout, "{} elements coincide: {} lie in {} places", name_of(side), array.count(),
         array.end() - array.begin());
  }
  if (self_overlap(array) == Overlap::yes) {
    fail(Cause::invalid_layout, "{} elements coincide: the strides of three or more dimensions add up alike",
         name_of(side));
  }
}

/// What an r2r transform of one element multiplies it by, as a power of √2.
int lone_element_gain(Basis basis) {
  if (basis == Basis::dct4 || basis == Basis::dst4) return 1;
  return basis == Basis::dct2 || basis == Basis::dst1 || basis == Basis::dst2 ? 2 : 0;
}

}  // namespace

void check_transform(const Problem& problem) {
  check_settings(problem);
  check_lengths(problem);
  check_axes(problem);
}

void validate(const Problem& problem) {
  check_transform(problem);
  const Array input = array_of(problem, Side::input);
  const Array output = array_of(problem, Side::output);
  check_reach(problem, input, Side::input);
  check_reach(problem, output, Side::output);
  check_distinct(output, Side::output);
  if (problem.placement == Placement::in_place && input.planar != output.planar)
    fail(Cause::invalid_layout, "in place, both sides must be planar or neither");
}

Problem normalised(Problem problem) {
  validate(problem);
  if (problem.axes.empty()) problem.axes.push_back({.basis = problem.kind == Kind::r2r ? Basis::r2hc : Axis{}.basis});
  for (Axis& axis : problem.axes) {
    for (Span* span : {&axis.input, &axis.output})
      span->first = (span->first % axis.length + axis.length) % axis.length;
  }
  for (auto* list : {&problem.axes, &problem.loops}) {
    for (Axis& axis : *list) {
      if (axis.length == 1) axis.input_stride = axis.output_stride = 1;
    }
  }
  // Such axes add nothing to N in the error bound, so they must add no rounding either.
  int gain = 0;
  for (Axis& axis : problem.axes) {
    if (problem.kind == Kind::r2r && axis.length == 1)
      gain += lone_element_gain(std::exchange(axis.basis, Basis::r2hc));
  }
  problem.scale = std::ldexp(problem.scale * (gain % 2 == 0 ? 1 : std::numbers::sqrt2), gain / 2);
  if (problem.may_overwrite_input)
    problem.may_overwrite_input = self_overlap(array_of(problem, Side::input)) == Overlap::no;
  if (problem.kind != Kind::c2c)
    problem.direction = problem.kind == Kind::c2r ? Direction::inverse : Direction::forward;
  return problem;
}

Problem packed(Problem problem) {
  check_lengths(problem);
  check_axes(problem);
  const Array input = array_of(problem, Side::input);
  const Array output = array_of(problem, Side::output);
  int64_t input_stride = 1;
  int64_t output_stride = 1;
  const auto append = [&](Axis& axis, int64_t input_length, int64_t output_length) {
    axis.input_stride = std::exchange(input_stride, input_stride * input_length);
    axis.output_stride = std::exchange(output_stride, output_stride * output_length);
  };
  for (std::size_t a = problem.axes.size(); a-- > 0;) {
    int64_t lengths[] = {input.extents[a].length, output.extents[a].length};
    if (problem.placement == Placement::in_place) {
      // Both sides get the room of the larger. Two real samples fill the place of one complex value.
      const bool halved = is_halved(problem.kind) && a + 1 == problem.axes.size();
      const int64_t share[] = {halved && input.real ? 2 : 1, halved && output.real ? 2 : 1};
      const int64_t places = std::max(divide_up(lengths[0], share[0]), divide_up(lengths[1], share[1]));
      for (const int side : {0, 1}) lengths[side] = places * share[side];
    }
    append(problem.axes[a], lengths[0], lengths[1]);
  }
  for (std::size_t l = problem.loops.size(); l-- > 0;)
    append(problem.loops[l], problem.loops[l].length, problem.loops[l].length);
  return problem;
}

Problem packed(Kind kind, Precision precision, const std::vector<int64_t>& lengths, int64_t batch,
               Placement placement) {
  Problem problem{.kind = kind, .precision = precision, .loops = {{.length = batch}}, .placement = placement};
  for (const int64_t length : lengths) problem.axes.push_back({.length = length});
  return packed(std::move(problem));
}

void check_identifier(std::string_view name) {
  constexpr std::string_view allowed = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  if (name.empty() || allowed.find(name[0]) < 10 || name.find_first_not_of(allowed) != std::string_view::npos)
    fail(Cause::invalid_argument, "the callback's name '{}' is not an identifier", name);
}

}  // namespace skipper
