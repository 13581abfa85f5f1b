#include <cmath>
#include <utility>

#include "infra/fail.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

Basis inverse_of(Basis basis) {
  constexpr std::pair<Basis, Basis> pairs[] = {
      {Basis::dct2, Basis::dct3}, {Basis::dst2, Basis::dst3}, {Basis::r2hc, Basis::hc2r}};
  for (const auto& [one, other] : pairs) {
    if (basis == one || basis == other) return basis == one ? other : one;
  }
  return basis;
}

/// What a transform along the axis and its inverse together multiply by.
int64_t round_trip_gain(Kind kind, const Axis& axis) {
  if (kind != Kind::r2r || axis.basis >= Basis::r2hc) return axis.length;
  return 2 * (axis.length + (axis.basis == Basis::dct1 ? -1 : axis.basis == Basis::dst1 ? 1 : 0));
}

}  // namespace

Problem inverse(Problem problem) {
  check_transform(problem);
  if (is_convolution(problem.kind))
    fail(Cause::invalid_argument, "a convolution has no inverse problem: give it the reciprocal spectrum");
  long double gain = problem.scale;
  for (Axis& axis : problem.axes) {
    gain *= static_cast<long double>(round_trip_gain(problem.kind, axis));
    if (problem.kind == Kind::r2r) axis.basis = inverse_of(axis.basis);
    std::swap(axis.input, axis.output);
  }
  const auto scale = static_cast<double>(1 / gain);
  if (!std::isnormal(scale)) fail(Cause::invalid_argument, "no scale can undo one of {}", problem.scale);
  problem.scale = scale;
  for (auto* list : {&problem.axes, &problem.loops}) {
    for (Axis& axis : *list) std::swap(axis.input_stride, axis.output_stride);
  }
  std::swap(problem.input_layout, problem.output_layout);
  std::swap(problem.input_offset, problem.output_offset);
  if (problem.kind == Kind::c2c) problem.direction = opposite(problem.direction);
  if (is_halved(problem.kind)) problem.kind = problem.kind == Kind::r2c ? Kind::c2r : Kind::r2c;
  problem.may_overwrite_input = false;
  problem.input_precision.reset();
  return problem;
}

}  // namespace skipper
