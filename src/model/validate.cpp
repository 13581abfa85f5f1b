#include "model/validate.hpp"

#include <cmath>
#include <numeric>

#include "model/fail.hpp"

namespace skipper {
namespace {

const char* name_of(Side side) { return side == Side::input ? "input" : "output"; }

template <class Enum>
void check_enum(Enum value, Enum last, const char* name) {
  if (value < Enum{} || value > last) fail(Cause::invalid_argument, "{} is not a {}", static_cast<int>(value), name);
}

void check_settings(const Problem& problem) {
  check_enum(problem.kind, Kind::c2r, "kind");
  check_enum(problem.precision, Precision::f64, "precision");
  check_enum(problem.direction, Direction::inverse, "direction");
  check_enum(problem.placement, Placement::in_place, "placement");
  check_enum(problem.input_layout, Layout::planar, "layout");
  check_enum(problem.output_layout, Layout::planar, "layout");
  if (!std::isfinite(problem.scale)) fail(Cause::invalid_argument, "the scale must be finite, not {}", problem.scale);
}

void check_lengths(const Problem& problem) {
  if (problem.kind != Kind::c2c && problem.axes.empty()) fail(Cause::invalid_size, "a real transform needs an axis");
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

void check_reach(const Array& array, Side side) {
  const auto size = [](int64_t n) { return std::abs(static_cast<double>(n)); };
  double reach = size(array.offset);
  for (const Extent& extent : array.extents) reach += size(extent.length - 1) * size(extent.stride);
  if (reach > size(max_offset)) {
    fail(Cause::invalid_size, "the {}'s strides and offset reach more than 2^56 elements", name_of(side));
  }
  if (array.real && array.planar) fail(Cause::invalid_layout, "the {} is real, so it cannot be planar", name_of(side));
}

/// Finds the collisions of one or two dimensions, and of more where the elements outnumber their places.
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
}

void check_in_place(const Problem& problem, const Array& input, const Array& output) {
  if (input.planar != output.planar) fail(Cause::invalid_layout, "in place, both sides must be planar or neither");
  for (std::size_t d = 0; d < input.extents.size(); ++d) {
    const int64_t in = input.extents[d].stride;
    const int64_t out = output.extents[d].stride;
    if (std::max(input.extents[d].length, output.extents[d].length) == 1) continue;
    if (problem.kind == Kind::c2c) {
      if (in != out)
        fail(Cause::invalid_layout, "in place, input stride {} and output stride {} must be equal", in, out);
    } else if (d + 1 == problem.axes.size()) {
      if (in != 1 || out != 1) {
        fail(Cause::invalid_layout, "in place, a real transform needs stride 1 along its halved axis, not {} and {}",
             in, out);
      }
    } else if (const auto [real, complex] = input.real ? std::pair{in, out} : std::pair{out, in}; real != 2 * complex) {
      fail(Cause::invalid_layout, "in place, real stride {} must be twice the complex stride {}", real, complex);
    }
  }
  check_distinct(input, Side::input);
}

}  // namespace

void validate(const Problem& problem) {
  check_settings(problem);
  check_lengths(problem);
  const Array input = array_of(problem, Side::input);
  const Array output = array_of(problem, Side::output);
  check_reach(input, Side::input);
  check_reach(output, Side::output);
  check_distinct(output, Side::output);
  if (problem.placement == Placement::in_place) check_in_place(problem, input, output);
}

Problem normalised(Problem problem) {
  validate(problem);
  const auto idle = [](const Axis& axis) { return axis.length == 1; };
  // A halved axis of length 1 stays: it still turns real values into complex ones.
  const bool keeps_idle_axis = problem.kind != Kind::c2c && idle(problem.axes.back());
  std::erase_if(problem.axes, idle);
  std::erase_if(problem.loops, idle);
  if (keeps_idle_axis || problem.axes.empty()) problem.axes.emplace_back();
  if (problem.kind != Kind::c2c)
    problem.direction = problem.kind == Kind::r2c ? Direction::forward : Direction::inverse;
  return problem;
}

Problem packed(Kind kind, Precision precision, const std::vector<int64_t>& lengths, int64_t batch,
               Placement placement) {
  Problem problem{.kind = kind, .precision = precision, .loops = {{.length = batch}}, .placement = placement};
  for (const int64_t length : lengths) problem.axes.push_back({.length = length});
  check_lengths(problem);
  int64_t input_stride = 1;
  int64_t output_stride = 1;
  for (auto axis = problem.axes.rbegin(); axis != problem.axes.rend(); ++axis) {
    *axis = {axis->length, input_stride, output_stride};
    const bool halved = kind != Kind::c2c && axis == problem.axes.rbegin();
    const int64_t complex_length = halved ? axis->length / 2 + 1 : axis->length;
    const int64_t real_length = halved && placement == Placement::in_place ? 2 * complex_length : axis->length;
    input_stride *= kind == Kind::r2c ? real_length : complex_length;
    output_stride *= kind == Kind::c2r ? real_length : complex_length;
  }
  problem.loops[0] = {batch, input_stride, output_stride};
  return problem;
}

}  // namespace skipper
