#include <numbers>

#include "api/tuner.hpp"
#include "base/callback_text.hpp"
#include "base/checked_plan.hpp"
#include "base/operands.hpp"
#include "base/sizes.hpp"
#include "base/values.hpp"
#include "bench/contender.hpp"
#include "bench/projection.hpp"
#include "infra/fail.hpp"
#include "input/shape_list.hpp"

namespace skipper::tools {
namespace {

Contender contender_of(const CheckedPlan& checked, const Buffers& buffers, const Allocation& load_data = {}) {
  const Plan plan = checked.plan;
  const Problem problem = plan.problem();
  const auto arrays = [&](std::byte* buffer, Side side) -> Arrays<void> {
    const int64_t plane = plane_scalars(problem) * scalar_bytes_of(problem, side);
    return {buffer, array_of(problem, side).planar ? buffer + plane : nullptr};
  };
  const Arrays<void> input = arrays(buffers.input, Side::input);
  const Arrays<void> output = arrays(buffers.output, Side::output);
  Execution execution = buffers.deferred;
  execution.stream = buffers.stream;
  execution.work_bytes = plan.work_bytes();
  execution.load_data = load_data.get();
  const auto run = [=, kept = std::pair{load_data, buffers.deferred_memory}](std::byte* work) mutable {
    execution.work = work;
    plan.execute({input.data, input.imaginary}, output, execution);
  };
  return {.run = run, .work_bytes = plan.work_bytes(), .route = "c++", .remark = checked.remark};
}

}  // namespace

Buffers Buffers::with_operands(const Case& test) && {
  operands = operands_of(test);
  if (test.deferred) {
    const DeferredValues values(test);
    deferred_memory = allocate(values.bytes().size());
    copy_now(deferred_memory.get(), values.bytes().data(), values.bytes().size());
    values.give(deferred_memory.get(), deferred);
  }
  return std::move(*this);
}

Contender native_contender(const Problem& problem, const Buffers& buffers, Planning planning) {
  Options options = buffers.operands;
  options.planning = planning;
  return contender_of(checked_plan(problem, options), buffers);
}

Contender unchecked_contender(const Problem& problem, const Buffers& buffers) {
  return contender_of({Plan(problem, buffers.operands), ""}, buffers);
}

Contender tuned_contender(const Problem& problem, const Buffers& buffers, const Tuning& tuning) {
  const Plan plan = internal::Tuner::plan(problem, tuning);
  return contender_of({plan, check_kernels(plan, {.planning = Planning::specialised})}, buffers);
}

std::vector<float> hann_window(const Problem& problem) {
  std::vector<float> window(array_of(problem, Side::input).extents[problem.axes.size() - 1].length);
  for (std::size_t index = 0; index < window.size(); ++index) {
    window[index] = std::pow(std::sin(std::numbers::pi * (index + 0.5) / window.size()), 2);
  }
  return window;
}

Contender windowed_contender(const Problem& problem, const Buffers& buffers) {
  const Problem rows = reshaped(problem, lengths_of(problem), product(problem.loops), problem.placement);
  if (packed(rows).axes != problem.axes || rows.loops != problem.loops || problem.input_offset != 0) {
    fail(Cause::unsupported, "the window needs packed rows");
  }
  const int64_t pitch = (rows.axes.size() > 1 ? rows.axes[rows.axes.size() - 2] : rows.loops[0]).input_stride;
  const std::vector<float> window = hann_window(problem);
  Options options = buffers.operands;
  options.planning = Planning::specialised;

  if (internal::runtime().backend() == Backend::cpu) {
    options.load = [=, precision = problem.precision, real = is_real(problem.kind, Side::input)](const void* buffer,
                                                                                                 std::size_t offset) {
      const int bytes = scalar_bytes(precision);
      const std::byte* element = static_cast<const std::byte*>(buffer) + offset * bytes * (real ? 1 : 2);
      return std::complex(read_scalar(precision, element), real ? 0 : read_scalar(precision, element + bytes)) *
             double{window[offset % pitch]};
    };
    return contender_of(checked_plan(problem, options), buffers);
  }
  const Allocation table = allocate(window.size() * sizeof(float));
  copy_now(table.get(), window.data(), window.size() * sizeof(float));
  const std::string factor = fmt::format("const float factor = ((const float*)data)[offset % {}];", pitch);
  options.load = scaling_callback(problem, Side::input, factor, true);
  return contender_of(checked_plan(problem, options), buffers, table);
}

}  // namespace skipper::tools
