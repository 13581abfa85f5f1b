#include "api/checks.hpp"

#include <utility>

#include "api/prepare.hpp"
#include "infra/fail.hpp"

namespace skipper {
namespace {

using Scalar = detail::ElementType::Scalar;

void check_arrays(Arrays<const void> arrays, Layout layout, Precision precision, const char* side) {
  if (arrays.data == nullptr) fail(Cause::invalid_argument, "the {} pointer is null", side);
  if (layout == Layout::planar && arrays.imaginary == nullptr) {
    fail(Cause::invalid_argument, "the {} is planar, but its imaginary pointer is null", side);
  }
  const auto addresses = reinterpret_cast<std::uintptr_t>(arrays.data) |
                         reinterpret_cast<std::uintptr_t>(layout == Layout::planar ? arrays.imaginary : nullptr);
  if ((addresses & (scalar_bytes(precision) - 1)) != 0) {
    fail(Cause::invalid_argument, "the {} pointer is not aligned to its {}-byte scalars", side,
         scalar_bytes(precision));
  }
}

Scalar scalar_of(Precision precision) {
  if (precision == Precision::i8 || precision == Precision::i16) return Scalar::signed_integer;
  return precision == Precision::u8 || precision == Precision::u16 ? Scalar::unsigned_integer : Scalar::floating;
}

std::string describe(detail::ElementType type) {
  constexpr char letters[] = "fiu";
  return fmt::format("{} {}{}", type.complex ? "complex" : "real", letters[static_cast<int>(type.scalar)],
                     8 * type.scalar_bytes);
}

}  // namespace

void check_call(const Problem& problem, const Options& options, const Schedule& schedule, Arrays<const void> input,
                Arrays<void> output, const Execution& execution) {
  check_arrays(input, problem.input_layout, precision_of(problem, Side::input), "input");
  check_arrays({output.data, output.imaginary}, problem.output_layout, problem.precision, "output");
  if (problem.placement == Placement::in_place &&
      (input.data != output.data || (problem.input_layout == Layout::planar && input.imaginary != output.imaginary))) {
    fail(Cause::invalid_argument, "the plan is in place, but its input and output pointers differ");
  }
  if (execution.load_function != nullptr || execution.store_function != nullptr) check_takes_callbacks(problem);
  if ((execution.load_function != nullptr && is_set(options.load)) ||
      (execution.store_function != nullptr && is_set(options.store))) {
    fail(Cause::invalid_argument, "a function pointer was given for a side that already has the plan's own callback");
  }
  if (execution.work == nullptr || schedule.work_bytes == 0) return;
  if (execution.work_bytes < schedule.work_bytes) {
    fail(Cause::short_work_buffer, "the work buffer has {} bytes, but the plan needs {}", execution.work_bytes,
         schedule.work_bytes);
  }
  check_arrays(execution.work, Layout::interleaved, schedule.precision, "work buffer");
}

template <class Void>
void check_elements(const Problem& problem, Side side, const Footprint& footprint, const Elements<Void>& elements) {
  const char* name = side == Side::input ? "input" : "output";
  const Precision precision = precision_of(problem, side);
  const bool planar = (side == Side::input ? problem.input_layout : problem.output_layout) == Layout::planar;
  const bool complex = !planar && !is_real(problem.kind, side);
  // In place, one array holds both the real samples and their half spectrum.
  const bool takes_either = is_halved(problem.kind) && problem.placement == Placement::in_place;
  const detail::ElementType given = elements.type;
  if (given.scalar != scalar_of(precision) || given.scalar_bytes != scalar_bytes(precision) ||
      (given.complex != complex && !takes_either)) {
    fail(Cause::invalid_argument, "the {}'s elements are {}, but those of \"{}\" are {}", name, describe(given),
         to_string(problem), describe({scalar_of(precision), scalar_bytes(precision), complex}));
  }
  if (!planar && elements.imaginary != nullptr) {
    fail(Cause::invalid_argument, "the {} is not planar, but two arrays were given", name);
  }
  const int64_t element_bytes = int64_t{given.scalar_bytes} * (given.complex ? 2 : 1);
  if (footprint.begin < 0) {
    fail(Cause::invalid_argument, "the {} starts {} elements before its array: give the problem an offset", name,
         divide_up(-footprint.begin, element_bytes));
  }
  if (const int64_t needed = divide_up(footprint.end, element_bytes); std::cmp_less(elements.count, needed)) {
    fail(Cause::invalid_argument, "the {} has {} elements, but the plan needs {}", name, elements.count, needed);
  }
}

template void check_elements(const Problem&, Side, const Footprint&, const Elements<void>&);
template void check_elements(const Problem&, Side, const Footprint&, const Elements<const void>&);

}  // namespace skipper
