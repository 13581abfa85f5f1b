#include "compat/fftw/transform.hpp"

#include <cmath>

#include "api/internal.hpp"
#include "compat/thread_limit.hpp"
#include "compat/translation.hpp"

namespace skipper::fftw {
namespace {

/// Keeps a GPU current while it lives.
class OnDevice {
 public:
  explicit OnDevice(const Residence& residence) : runtime(internal::runtime(residence.backend)) {
    if (const int current = runtime.current_device(); current != residence.device) {
      runtime.select_device(residence.device);
      previous_ = current;
    }
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() {
    try {
      if (previous_) runtime.select_device(*previous_);
    } catch (const Error& error) {
      internal::set_last_error(error.what());
    }
  }

  Runtime& runtime;

 private:
  std::optional<int> previous_;
};

Problem placed(Problem problem, bool in_place) {
  problem.placement = in_place ? Placement::in_place : Placement::out_of_place;
  return problem;
}

bool works_in_place(const Problem& problem) {
  try {
    internal::validate(placed(problem, true));
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Points `input` to a copy of itself, gaps and all, which lasts as long as the result.
std::shared_ptr<void> copy_input(const Problem& problem, Arrays<void>& input, const Device& device, Runtime& copier) {
  const Array array = array_of(problem, Side::input);
  const int64_t element_bytes = array.element_scalars() * scalar_bytes(problem.precision);
  const int64_t first_byte = array.begin() * element_bytes;
  const int64_t bytes = array.end() * element_bytes - first_byte;
  std::shared_ptr<void> memory = device.scratch(array.planar ? 2 * bytes : bytes, nullptr);
  const auto move = [&](void*& from, int64_t offset) {
    std::byte* to = static_cast<std::byte*>(memory.get()) + offset;
    copier.copy(to, &compat::required(static_cast<std::byte*>(from), "the input") + first_byte, bytes, nullptr);
    from = to - first_byte;
  };
  move(input.data, 0);
  if (array.planar) move(input.imaginary, bytes);
  return memory;
}

}  // namespace

Transform::Transform(Problem problem, Arrays<void> input, Arrays<void> output, int threads)
    : problem_(std::move(problem)), input_(input), output_(output), threads_(threads) {
  const auto is_empty = [](const Axis& loop) { return loop.length == 0; };
  Problem rest = problem_;
  const bool empty = std::erase_if(rest.loops, is_empty) > 0;
  if (empty) rest.loops.clear();
  internal::validate(placed(rest, false));
  if (empty) return;
  works_in_place_ = works_in_place(problem_);
  notice_gpu_runtimes();
  planned_route_ = route_for(input, output);
  planned_ = make_variant(planned_route_);
}

void Transform::execute(Arrays<void> input, Arrays<void> output) const {
  if (input_.data == nullptr || output_.data == nullptr) notice_gpu_runtimes();
  run(route_for(input, output), input, output);
}

Transform::Route Transform::route_for(Arrays<void> input, Arrays<void> output) const {
  const auto in_output = [&](const void* array) {
    return array && (array == output.data || array == output.imaginary);
  };
  Route route{.from = residence_of(input.data), .to = residence_of(output.data)};
  route.in_place = works_in_place_ && input.data == output.data && input.imaginary == output.imaginary;
  route.copies_input =
      !route.in_place && (in_output(input.data) || in_output(input.imaginary) || !route.from.same_device(route.to));
  return route;
}

Transform::Variant Transform::make_variant(const Route& route) const {
  const OnDevice current(route.to);
  return {route, Plan(placed(problem_, route.in_place), {.backend = route.to.backend}), current.runtime.device()};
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
  const OnDevice current(on_cpu ? route.from : route.to);
  const auto copy = route.copies_input ? copy_input(problem_, input, *variant.device, current.runtime) : nullptr;
  if (on_cpu) current.runtime.synchronize_stream(nullptr);
  const compat::ThreadLimit limit(threads_);
  compat::execute(variant.plan, {input.data, input.imaginary}, output, {});
  if (!on_cpu && (route.from.host_accessible || route.to.host_accessible)) current.runtime.synchronize_stream(nullptr);
}

std::string Transform::explain() const {
  if (!planned_) return "nothing to transform\n";
  return planned_->plan.explain() + (planned_route_.copies_input ? "the input is copied first\n" : "");
}

double Transform::nominal_operations() const {
  double length = 1;
  double count = problem_.kind == Kind::c2c ? 1 : 0.5;
  for (const Axis& axis : problem_.axes) length *= static_cast<double>(axis.length);
  for (const Axis& loop : problem_.loops) count *= static_cast<double>(loop.length);
  return 5 * count * length * std::log2(length);
}

}  // namespace skipper::fftw
