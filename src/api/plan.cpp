#include "skipper/plan.hpp"

#include "api/internal.hpp"
#include "api/plan_state.hpp"
#include "api/staging.hpp"
#include "api/tuning_file.hpp"
#include "infra/idle.hpp"
#include "model/fail.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

void check_arrays(Arrays<const void> arrays, Layout layout, Precision precision, const char* side) {
  if (arrays.data == nullptr) fail(Cause::invalid_argument, "the {} pointer is null", side);
  if (layout == Layout::planar && arrays.imaginary == nullptr) {
    fail(Cause::invalid_argument, "the {} is planar, but its imaginary pointer is null", side);
  }
  const auto addresses = reinterpret_cast<std::uintptr_t>(arrays.data) |
                         reinterpret_cast<std::uintptr_t>(layout == Layout::planar ? arrays.imaginary : nullptr);
  if (addresses % scalar_bytes(precision) != 0) {
    fail(Cause::invalid_argument, "the {} pointer is not aligned to its {}-byte scalars", side,
         scalar_bytes(precision));
  }
}

void check_call(const Problem& problem, const Schedule& schedule, Arrays<const void> input, Arrays<void> output,
                const Execution& execution) {
  check_arrays(input, problem.input_layout, precision_of(problem, Side::input), "input");
  check_arrays({output.data, output.imaginary}, problem.output_layout, problem.precision, "output");
  if (problem.placement == Placement::in_place &&
      (input.data != output.data || (problem.input_layout == Layout::planar && input.imaginary != output.imaginary))) {
    fail(Cause::invalid_argument, "the plan is in place, but its input and output pointers differ");
  }
  if (execution.work == nullptr || schedule.work_bytes == 0) return;
  if (execution.work_bytes < schedule.work_bytes) {
    fail(Cause::short_work_buffer, "the work buffer has {} bytes, but the plan needs {}", execution.work_bytes,
         schedule.work_bytes);
  }
  check_arrays(execution.work, Layout::interleaved, schedule.precision, "work buffer");
}

Tuning tuning_for(const Problem& problem, const Device& device) {
  return device.machine().is_gpu() ? stored_tuning(device.name(), problem) : Tuning{};
}

}  // namespace

Plan::State::State(const Problem& problem, const Options& options, Runtime& runtime, const Tuning* tuning)
    : problem(problem),
      options{.load = options.load, .store = options.store},
      runtime(runtime),
      device(runtime.device()) {
  Prepared prepared = prepare(problem, options, *device, tuning != nullptr ? *tuning : tuning_for(problem, *device));
  design = std::move(prepared.design);
  executor = std::move(prepared.executor);
}

Plan::Plan(const Problem& problem, const Options& options) : Plan(problem, options, nullptr) {}

Plan::Plan(const Problem& problem, const Options& options, const Tuning* tuning) {
  const NoFork no_fork;
  state_ = reporting_memory([&] {
    validate(problem);
    return with_room(
        [&] { return std::make_shared<State>(problem, options, internal::runtime(options.backend), tuning); });
  });
}

void Plan::execute(Arrays<const void> input, Arrays<void> output, const Execution& execution) const {
  const auto& [problem, options, runtime, device, scratch, design, executor] = *state_;
  const Schedule& schedule = design->schedule;
  check_call(problem, schedule, input, output, execution);
  if (execution.load_function != nullptr || execution.store_function != nullptr) check_takes_callbacks(problem);
  if ((execution.load_function != nullptr && is_set(options.load)) ||
      (execution.store_function != nullptr && is_set(options.store))) {
    fail(Cause::invalid_argument, "a function pointer was given for a side that already has the plan's own callback");
  }

  const bool needs_scratch = schedule.work_bytes > 0 && execution.work == nullptr;
  device->tie_to_graph(execution.stream, state_);
  const auto borrowed = needs_scratch ? scratch.take(schedule.work_bytes, execution.stream) : nullptr;
  const Call call{.input = {const_cast<void*>(input.data), const_cast<void*>(input.imaginary)},
                  .output = output,
                  .work = needs_scratch ? borrowed.get() : execution.work,
                  .stream = execution.stream,
                  .reversed = reversed_,
                  .load_data = execution.load_data,
                  .store_data = execution.store_data};
  if (needs_staging(options, execution)) {
    run_staged({problem, options, runtime.backend(), *device, scratch, *executor}, execution, call);
  } else {
    executor->run(call);
  }
}

Plan Plan::reversed() const {
  if (state_->problem.kind != Kind::c2c) fail(Cause::invalid_argument, "only a c2c plan can be reversed");
  Plan plan = *this;
  plan.reversed_ = !reversed_;
  return plan;
}

Problem Plan::problem() const {
  Problem problem = state_->problem;
  if (reversed_) problem.direction = opposite(problem.direction);
  return problem;
}

Backend Plan::backend() const { return state_->runtime.backend(); }

Planning Plan::planning() const {
  return state_->executor->reason_for_general_kernels().empty() ? Planning::specialised : Planning::quick;
}

std::size_t Plan::work_bytes() const { return state_->design->schedule.work_bytes; }

std::string Plan::explain() const {
  std::string text = fmt::format("{}\ndevice: {}\n", to_string(problem()), state_->device->name());
  if (const std::string reason = state_->executor->reason_for_general_kernels(); !reason.empty()) {
    text += fmt::format("general kernels: {}\n", reason);
  }
  for (std::size_t i = 0; i < state_->design->schedule.passes.size(); ++i) {
    Pass pass = state_->design->schedule.passes[i];
    if (reversed_) pass.direction = opposite(pass.direction);
    text += fmt::format("pass {}: {}\n  kernel: {}\n", i + 1, to_string(pass), state_->executor->describe(i));
  }
  return text + fmt::format("work memory: {} bytes\n", work_bytes());
}

std::size_t work_bytes(const Problem& problem, const Options& options) {
  const NoFork no_fork;
  return reporting_memory([&] {
    validate(problem);
    const std::shared_ptr<const Device> device = internal::runtime(options.backend).device();
    return most_work_bytes(problem, options, device->machine(), tuning_for(problem, *device));
  });
}

void internal::validate(const Problem& problem) { skipper::validate(problem); }

}  // namespace skipper
