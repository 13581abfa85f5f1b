#include "compat/fftw/transform.hpp"

#include "api/aliasing.hpp"
#include "api/idle.hpp"
#include "api/internal.hpp"
#include "compat/translation.hpp"

const skipper::Backend skipper::compat::backend = Backend::automatic;
const char* const skipper::compat::interface_name = "FFTW";

namespace skipper::fftw {
namespace {

/// Runs `work` with that GPU current, in the caller's own context if that is on it.
template <class Work>
void on_device(const Residence& residence, const Work& work) {
  Runtime& runtime = internal::runtime(residence.backend);
  residence.backend == Backend::cpu ? work(runtime) : runtime.on_device(residence.device, [&] { work(runtime); });
}

Problem placed(Problem problem, bool in_place) {
  problem.placement = in_place ? Placement::in_place : Placement::out_of_place;
  return problem;
}

}  // namespace

Transform::Transform(Problem problem, const std::string& text, Arrays<void> input, Arrays<void> output,
                     const internal::Team& team)
    : problem_(std::move(problem)), input_(input), output_(output), team_(team) {
  const bool empty = std::ranges::count(problem_.loops, 0, &Axis::length) > 0;
  Problem rest = placed(problem_, false);
  if (empty) rest.loops.clear();
  internal::validate(rest);
  if (empty) return;
  works_in_place_ = sides_coincide(problem_);
  notice_gpu_runtimes();
  planned_route_ = route_for(input, output);
  planned_ = make_variant(planned_route_, text);
  if (planned_route_.to.backend != Backend::cpu || planned_route_.from.backend != Backend::cpu) return;
  const internal::CheckedShortcut& quick = internal::shortcut_of(*planned_->plan);
  if (!quick.takes(input.data, output.data)) {
    if (input.data != nullptr) reserve_memory();
  } else if (!internal::is_tallying() && !internal::logging(compat::Log::plan)) {
    shortcut = &quick;
    shortcut_input = input.data;
    shortcut_output = output.data;
    shortcut_kind = problem_.kind;
  }
}

// A planner can say that memory is short, and an execution cannot.
void Transform::reserve_memory() {
  const Footprint input(array_of(problem_, Side::input), problem_.precision);
  const bool copies = !planned_route_.in_place && input_.data == output_.data;
  const std::size_t bytes = std::max<std::size_t>(planned_->plan->work_bytes(), copies ? input.end - input.begin : 0);
  if (bytes == 0) return;
  reservation_ = planned_->device->reserve_scratch(bytes);
  static_cast<void>(planned_->device->scratch(bytes, nullptr));
}

void Transform::execute(Kind kind, Layout layout, Arrays<void> input, Arrays<void> output) const {
  if (problem_.kind != kind || std::max(problem_.input_layout, problem_.output_layout) != layout)
    throw Error(Cause::invalid_argument, "the plan was made for another kind of transform or of array");
  if (input_.data == nullptr || output_.data == nullptr) notice_gpu_runtimes();
  run(route_for(input, output), input, output);
}

Transform::Route Transform::route_for(Arrays<void> input, Arrays<void> output) const {
  Route route{.from = residence_of(input.data), .to = residence_of(output.data)};
  route.in_place = works_in_place_ && input.data == output.data && input.imaginary == output.imaginary;
  return route;
}

Transform::Variant Transform::make_variant(const Route& route, const std::string& text) const {
  // Planning transforms tables too.
  const internal::ThreadLimit limit(team_);
  const auto make = [&] { return Plan(placed(problem_, route.in_place), {.backend = route.to.backend}); };
  // Some programs plan for every transform.
  const bool is_shared = route.to.backend == Backend::cpu && !text.empty();
  std::optional<Variant> variant;
  on_device(route.to, [&](Runtime& runtime) {
    variant = {route,
               is_shared ? internal::shared_cpu_plan(text + (route.in_place ? "+" : "-"), make)
                         : std::make_shared<Plan>(make()),
               runtime.device()};
  });
  return *std::move(variant);
}

const Transform::Variant& Transform::variant_for(const Route& route) const {
  if (planned_->serves(route)) return *planned_;
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(others_, [&](const Variant& variant) { return variant.serves(route); });
  return found != others_.end() ? *found : others_.emplace_back(make_variant(route));
}

void Transform::run(const Route& route, Arrays<void> input, Arrays<void> output) const {
  if (!planned_) return;
  const Variant& variant = variant_for(route);
  const bool on_cpu = route.to.backend == Backend::cpu;
  on_device(on_cpu ? route.from : route.to, [&](Runtime& runtime) {
    std::shared_ptr<void> copy;
    if (!route.from.same_device(route.to)) {
      compat::required(static_cast<std::byte*>(input.data), "the input");
      const auto take = [&](std::size_t bytes) { return variant.device->scratch(bytes, nullptr); };
      copy = internal::move_aside(input, {array_of(problem_, Side::input), problem_.precision}, take, runtime, nullptr);
    }
    if (on_cpu) runtime.synchronize_stream(nullptr);
    const internal::ThreadLimit limit(team_);
    compat::logged(*variant.plan).execute({input.data, input.imaginary}, output, {});
    if (!on_cpu && (route.from.host_accessible || route.to.host_accessible)) runtime.synchronize_stream(nullptr);
  });
}

std::string Transform::explain() const {
  if (!planned_) return "nothing to transform\n";
  const bool copies = !planned_route_.from.same_device(planned_route_.to) ||
                      (!planned_route_.in_place && input_.data != nullptr && input_.data == output_.data);
  return planned_->plan->explain() + (copies ? "the input is copied first\n" : "");
}

}  // namespace skipper::fftw
