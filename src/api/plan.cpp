#include "skipper/plan.hpp"

#include "api/explain.hpp"
#include "api/internal.hpp"
#include "api/plan_state.hpp"
#include "api/staging.hpp"
#include "api/tables.hpp"
#include "api/tuning_file.hpp"
#include "infra/fail.hpp"
#include "infra/idle.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

Tuning tuning_for(const Problem& problem, const Device& device) {
  return device.machine().is_gpu() ? stored_tuning(device.name(), problem) : Tuning{};
}

}  // namespace

Plan::State::State(const Problem& problem, const Options& options, Runtime& runtime,
                   std::shared_ptr<const Device> device, Prepared prepared)
    : problem(problem),
      options{.backend = options.backend, .planning = options.planning, .load = options.load, .store = options.store},
      has_windows(skipper::has_windows(options)),
      deferred(problem, options),
      runtime(runtime),
      device(std::move(device)),
      design(std::move(prepared.design)),
      executor(std::move(prepared.executor)),
      aliasing(problem, design->schedule, design->kernels.empty() || !design->kernels[0].relay,
               design->direct && design->direct->swaps) {
  const bool is_planar = problem.input_layout == Layout::planar || problem.output_layout == Layout::planar;
  if (is_planar || is_set(options.load) || is_set(options.store) || !deferred.empty() ||
      precision_of(problem, Side::input) != problem.precision)
    return;
  shortcuts[0] = aliasing.checked(executor->shortcut(false), problem.precision);
  if (problem.kind == Kind::c2c) shortcuts[1] = aliasing.checked(executor->shortcut(true), problem.precision);
}

void Plan::State::run(Call&& call, const Execution& execution) const {
  aliasing.check_output(call.output);

  std::shared_ptr<void> work;
  if (const std::size_t bytes = design->schedule.work_bytes; bytes > 0 && (!call.work || aliasing.meets_work(call))) {
    work = scratch.take(bytes, call.stream);
    call.work = work.get();
  }
  const auto run_passes = [&] {
    // Staging reads all of the input before it writes any of the output.
    if (needs_staging(options, execution))
      return run_staged({problem, options, runtime.backend(), *device, scratch, *executor}, execution, call);
    aliasing.spoils_input(call) ? run_apart(call) : executor->run(call);
  };
  if (deferred.empty()) return run_passes();
  DeferredOperands::Copies copies;
  device->while_current([&] { copies = deferred.protect(call, aliasing, scratch, runtime); });
  run_passes();
}

void Plan::State::run_apart(Call call) const {
  // Only a callback knows what its buffer holds, so it is the other side that moves. With two, neither can.
  const Side side = is_set(options.load) ? Side::output : Side::input;
  if (side == Side::output && is_set(options.store)) return executor->run(call);
  const Footprint& footprint = aliasing.footprint(side);
  const auto take = [&](std::size_t bytes) { return scratch.take(bytes, call.stream); };
  Arrays<void>& arrays = side == Side::input ? call.input : call.output;
  auto* const callers = static_cast<std::byte*>(arrays.data);
  device->while_current([&] {
    const auto copy = internal::move_aside(arrays, footprint, take, runtime, call.stream);
    executor->run(call);
    if (side == Side::input) return;
    runtime.copy(callers + footprint.begin, static_cast<std::byte*>(arrays.data) + footprint.begin,
                 footprint.end - footprint.begin, call.stream);
  });
}

Plan::Plan(const Problem& problem, const Options& options) : Plan(problem, options, nullptr) {}

Plan::Plan(const Problem& problem, const Options& options, const Tuning* tuning) {
  const NoFork no_fork;
  state_ = reporting_memory([&] {
    validate(problem);
    Runtime& runtime = internal::runtime(options.backend);
    return with_room([&] {
      const std::shared_ptr<const Device> device = runtime.device();
      return std::make_shared<State>(
          problem, options, runtime, device,
          prepare(problem, options, *device, tuning != nullptr ? *tuning : tuning_for(problem, *device)));
    });
  });
}

void Plan::State::execute(const Plan& plan, Arrays<const void> input, Arrays<void> output, const Execution& execution) {
  const State& state = *plan.state_;
  const Problem& problem = state.problem;
  const auto used = [](Layout layout, const void* imaginary) {
    return layout == Layout::planar ? const_cast<void*>(imaginary) : nullptr;
  };
  reporting_memory([&] {
    check_call(problem, state.options, state.design->schedule, input, output, execution);
    state.deferred.check(execution);
    if (!state.design->kernels.empty()) state.device->tie_to_graph(execution.stream, plan.state_);
    state.run({.input = {const_cast<void*>(input.data), used(problem.input_layout, input.imaginary)},
               .output = {output.data, used(problem.output_layout, output.imaginary)},
               .work = execution.work,
               .stream = execution.stream,
               .reversed = plan.reversed_,
               .load_data = execution.load_data,
               .store_data = execution.store_data,
               .spectrum = execution.spectrum,
               .windows = {execution.windows.data(), execution.output_windows.data()}},
              execution);
  });
}

void Plan::execute(Arrays<const void> input, Arrays<void> output, const Execution& execution) const {
  const bool is_plain = (!state_->has_work || execution.work == nullptr) && execution.load_function == nullptr &&
                        execution.store_function == nullptr && execution.spectrum == nullptr &&
                        execution.windows.empty() && execution.output_windows.empty();
  const internal::CheckedShortcut& shortcut = state_->shortcuts[reversed_];
  if (is_plain && shortcut.takes(input.data, output.data)) return shortcut.run(input.data, output.data);
  State::execute(*this, input, output, execution);
}

void Plan::execute(Elements<const void> input, Elements<void> output, const Execution& execution) const {
  state_->check(Side::input, input, execution);
  state_->check(Side::output, output, execution);
  execute({input.data, input.imaginary}, {output.data, output.imaginary}, execution);
}

void Plan::execute_in_place(Elements<void> data, const Execution& execution) const {
  for (const Side side : {Side::input, Side::output}) state_->check(side, data, execution);
  execute_in_place({data.data, data.imaginary}, execution);
}

Plan Plan::reversed() const {
  if (state_->problem.kind != Kind::c2c) fail(Cause::invalid_argument, "only a c2c plan can be reversed");
  Plan plan = *this;
  plan.reversed_ = !reversed_;
  return plan;
}

Plan Plan::inverse() const {
  const Problem undoing = skipper::inverse(problem());
  const Options& options = state_->options;
  if (state_->has_windows || !state_->deferred.empty() || is_set(options.load) || is_set(options.store))
    fail(Cause::invalid_argument, "a plan with windows or callbacks has no inverse");
  std::optional<Plan> plan;
  state_->runtime.on_device(state_->device_number,
                            [&] { plan.emplace(undoing, Options{backend(), options.planning}); });
  return *plan;
}

Problem Plan::problem() const {
  Problem problem = state_->problem;
  if (reversed_) problem.direction = opposite(problem.direction);
  return problem;
}

Backend Plan::backend() const { return state_->runtime.backend(); }

Planning Plan::planning() const { return state_->executor->is_general() ? Planning::quick : Planning::specialised; }

Planning Plan::specialise() const {
  reporting_memory([&] { state_->executor->specialise(); });
  return planning();
}

std::size_t Plan::work_bytes() const { return state_->design->schedule.work_bytes; }

std::string Plan::explain() const {
  return skipper::explain(problem(), state_->device->name(), state_->executor->general_reason(), *state_->design,
                          reversed_);
}

std::size_t work_bytes(const Problem& problem, const Options& options) {
  const NoFork no_fork;
  return reporting_memory([&] {
    validate(problem);
    const std::shared_ptr<const Device> device = internal::runtime(options.backend).device();
    return design_for(problem, options, device->machine(), tuning_for(problem, *device))->schedule.work_bytes;
  });
}

struct internal::Shortcuts {
  static const CheckedShortcut& of(const Plan& plan) { return plan.state_->shortcuts[plan.reversed_]; }
};

const internal::CheckedShortcut& internal::shortcut_of(const Plan& plan) { return Shortcuts::of(plan); }

void internal::validate(const Problem& problem) { skipper::validate(problem); }

}  // namespace skipper
