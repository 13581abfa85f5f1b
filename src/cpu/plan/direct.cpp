#include "cpu/plan/direct.hpp"

#include <fmt/format.h>

#include <climits>
#include <cmath>

#include "cpu/processor.hpp"
#include "model/overlap.hpp"
#include "model/validate.hpp"

namespace skipper::cpu {
namespace {

/// Fewer transforms than this leave the lanes of a tile empty.
constexpr int64_t tile_transforms = 4;
/// With longer rows than this, a matrix takes more operations than tiles that are full.
constexpr int most_vectors_in_batches = 8;

bool has_only_dft(const Problem& problem, const Extras& extras) {
  for (const Side side : both_sides) {
    if (precision_of(problem, side) != computed(problem.precision)) return false;
    for (std::size_t a = 0; a < problem.axes.size(); ++a) {
      if (span_of(problem.axes[a], side) != Span{} || extras.has_window(side, a)) return false;
    }
  }
  return !is_convolution(problem.kind);
}

/// Whether two loops of a copy trade their strides, and the others keep theirs.
bool transposes_squares(const Problem& problem) {
  std::vector<Axis> moved = problem.loops;
  std::erase_if(moved, [](const Axis& loop) { return loop.input_stride == loop.output_stride; });
  return moved.size() == 2 && moved[0] == problem.loops[0] && moved[0].length == moved[1].length &&
         moved[0].output_stride == 1 && moved[1].input_stride == 1 && moved[0].input_stride == moved[1].output_stride &&
         problem.input_offset == problem.output_offset && problem.input_layout == Layout::interleaved &&
         self_overlap(array_of(problem, Side::input)) == Overlap::no;
}

/// The widest that have its butterfly, if that is the quickest way.
const Kernels* butterfly_kernels(const Problem& problem, const Machine& machine) {
  const Axis& axis = problem.axes[0];
  // A matrix would do a few real rows too, but its terms do not cancel exactly as a butterfly's do.
  const bool are_few = problem.loops.empty() || (is_halved(problem.kind) && problem.loops.size() == 1 &&
                                                 problem.loops[0].length < tile_transforms);
  if (problem.kind == Kind::r2r || !are_few || problem.axes.size() > 1 || axis.length > largest_radix) return nullptr;
  const bool is_row = problem.kind == Kind::c2c && axis.input_stride == 1 && axis.output_stride == 1;
  for (const InstructionSet& set : instruction_sets(machine)) {
    const Kernels& kernels = set.kernels(problem.precision);
    if (kernels.lone[axis.length].c2c == nullptr) continue;
    // The longest rows fill vectors by themselves.
    return is_row && axis.length == largest_radix && kernels.lanes > 2 ? nullptr : &kernels;
  }
  return nullptr;
}

/// The widest whose vectors a row of the output fills, if matrices are the quickest way.
const Kernels* matrix_kernels(const Problem& problem, const Machine& machine) {
  const Axis& inner = problem.axes.back();
  int64_t transforms = 1;
  for (const Axis& loop : problem.loops) transforms *= loop.length;
  // A real step is slow on the shortest rows.
  const bool is_awkward = !is_smooth(inner.length, largest_radix) ||
                          (is_halved(problem.kind) && (inner.length % 2 != 0 || inner.length < 2 * largest_radix));
  const bool suits = problem.kind == Kind::r2r ? problem.axes.size() <= 2
                                               : problem.axes.size() == 1 && is_awkward && transforms < tile_transforms;
  const auto is_short = [&](const Axis& axis) {
    return axis.length <= longest_matrix_axis && std::abs(axis.input_stride) < INT_MAX / 16 / axis.length;
  };
  // The scale goes into a matrix, whose entries must stay normal.
  const bool is_moderate = std::abs(problem.scale) > 0x1p-40 && std::abs(problem.scale) < 0x1p40;
  if (!suits || !is_moderate || inner.output_stride != 1 || !std::ranges::all_of(problem.axes, is_short))
    return nullptr;
  const int64_t reals =
      whole_length(problem, problem.axes.size() - 1, Side::output) * (is_real(problem.kind, Side::output) ? 1 : 2);
  for (const InstructionSet& set : instruction_sets(machine)) {
    const Kernels& kernels = set.kernels(problem.precision);
    if (kernels.lanes > reals) continue;
    const int most = transforms < tile_transforms ? most_matrix_vectors : most_vectors_in_batches;
    const auto fits = [&](const Axis& axis) { return std::max(axis.length, reals) <= int64_t{most} * kernels.lanes; };
    return std::ranges::all_of(problem.axes, fits) ? &kernels : nullptr;
  }
  return nullptr;
}

}  // namespace

std::optional<DirectPlan> plan_direct(const Problem& given, const Machine& machine, const Extras& extras) {
  Problem problem = normalised(given);
  if (!has_only_dft(problem, extras)) return {};
  // A halved axis of length 1 still makes real values complex.
  if (!is_halved(problem.kind)) std::erase_if(problem.axes, [](const Axis& axis) { return axis.length == 1; });
  std::erase_if(problem.loops, [](const Axis& loop) { return loop.length == 1; });
  std::ranges::stable_sort(problem.loops, {}, [](const Axis& loop) { return std::abs(loop.output_stride); });
  if (problem.kind == Kind::r2r)
    std::ranges::stable_sort(problem.axes, {}, [](const Axis& axis) { return -std::abs(axis.output_stride); });

  using enum DirectPlan::Way;
  const auto sets = instruction_sets(machine);
  const bool swaps = problem.axes.empty() && transposes_squares(problem);
  if (problem.placement == Placement::in_place && !swaps && !sides_coincide(given)) return {};
  if (problem.axes.empty()) {
    if (problem.scale != 1 || problem.input_layout != problem.output_layout) return {};
    return DirectPlan{copy, &sets.front().kernels(problem.precision), problem, swaps};
  }
  if (problem.input_layout == Layout::planar || problem.output_layout == Layout::planar) return {};
  if (const Kernels* kernels = butterfly_kernels(problem, machine)) return DirectPlan{butterfly, kernels, problem};
  if (const Kernels* kernels = matrix_kernels(problem, machine)) return DirectPlan{matrices, kernels, problem};
  return {};
}

std::string to_string(const DirectPlan& plan) {
  const std::vector<Axis>& axes = plan.problem.axes;
  if (plan.way == DirectPlan::Way::copy) return fmt::format("{}, a copy", plan.kernels->name);
  const char* what = plan.way == DirectPlan::Way::butterfly ? "one butterfly"
                     : axes.size() == 1                     ? "a matrix"
                                                            : "matrices";
  return fmt::format("{}, {} of {}{}", plan.kernels->name, what, axes[0].length,
                     axes.size() == 1 ? "" : fmt::format(" and {}", axes[1].length));
}

Bytes element_bytes(const Problem& problem, Side side) {
  return Bytes{array_of(problem, side).element_scalars()} * scalar_bytes(problem.precision);
}

Pass loops_of(const Problem& problem) {
  Pass pass{.ends = {{{.precision = problem.precision}, {.precision = problem.precision}}}};
  const int in = array_of(problem, Side::input).element_scalars();
  const int out = array_of(problem, Side::output).element_scalars();
  for (const Axis& loop : problem.loops)
    pass.loops.push_back({.length = loop.length, .stride = {loop.input_stride * in, loop.output_stride * out}});
  if (pass.loops.empty()) pass.loops.emplace_back();
  return pass;
}

}  // namespace skipper::cpu
