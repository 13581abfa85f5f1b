// The distributed plan: ranks compare what they were asked, pool their boxes, and each makes its own schedule.
#include <fmt/format.h>

#include "api/aliasing.hpp"
#include "api/deferred.hpp"
#include "api/internal.hpp"
#include "api/prepare.hpp"
#include "api/tables.hpp"
#include "distributed/convolution.hpp"
#include "distributed/explain.hpp"
#include "distributed/runner.hpp"
#include "infra/environment.hpp"
#include "infra/fail.hpp"
#include "infra/fork.hpp"

namespace skipper {
namespace {

using namespace distributed;

/// Every rank's subdomains, in the order of the ranks. Each travels as its brick, its device and its bounds.
Decomposition pooled(Transport& transport, const Decomposition& mine, std::size_t dimensions) {
  Index numbers;
  for (const Subdomain& subdomain : mine) {
    numbers.insert(numbers.end(), {subdomain.brick, subdomain.place.device});
    numbers.insert(numbers.end(), subdomain.box.lower.begin(), subdomain.box.lower.end());
    numbers.insert(numbers.end(), subdomain.box.upper.begin(), subdomain.box.upper.end());
  }
  const auto all = transport.gather({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(int64_t)});
  Decomposition decomposition;
  for (int rank = 0; rank < std::ssize(all); ++rank) {
    if (rank == transport.rank()) {
      decomposition.insert(decomposition.end(), mine.begin(), mine.end());
      continue;
    }
    numbers.resize(all[rank].size() / sizeof(int64_t));
    all[rank].copy(reinterpret_cast<char*>(numbers.data()), all[rank].size());
    for (auto at = numbers.begin(); at != numbers.end(); at += 2 + 2 * dimensions) {
      const auto upper = at + 2 + dimensions;
      decomposition.push_back(
          {{{at + 2, upper}, {upper, upper + dimensions}}, {rank, static_cast<int>(at[1])}, static_cast<int>(at[0])});
    }
  }
  return decomposition;
}

void check_devices(const Task& task, Runtime& runtime) {
  std::map<int, int> device_of_brick;
  for (const Decomposition* side : {&task.input, &task.output}) {
    for (const Subdomain& subdomain : *side) {
      const int device = subdomain.place.device;
      if (device < 0 || device >= runtime.device_count()) {
        fail(Cause::invalid_argument, "a brick is on device {}, but there are {}", device, runtime.device_count());
      }
      const int first = device_of_brick.try_emplace(subdomain.brick, device).first->second;
      if (first != device && task.problem.placement == Placement::in_place) {
        fail(Cause::invalid_layout, "in place, input and output brick {} must be on one device, not on {} and {}",
             subdomain.brick, first, device);
      }
    }
  }
}

/// On a CPU a round should stay in the cache. On a GPU it should hide the waits between rounds.
int64_t round_bytes(Backend backend) {
  const std::size_t usual = backend == Backend::cpu ? 1 << 20 : 16 << 20;
  return std::clamp<std::size_t>(numeric_setting("SKIPPER_EXCHANGE_BYTES", usual), 1, INT64_MAX);
}

/// Collective. Task::inner_loops, from this rank's subdomains.
Mask inner_loops(const Task& task, Transport* transport) {
  const std::size_t loops = task.problem.loops.size();
  Index is_outer(loops);
  for (const Decomposition* side : {&task.input, &task.output}) {
    for (const auto& [box, place, brick, strides] : *side) {
      for (std::size_t loop = 0; loop < loops; ++loop) {
        for (std::size_t d = loops; d < strides.size(); ++d)
          is_outer[loop] |= box.length(d) > 1 && std::abs(strides[d]) <= std::abs(strides[loop]);
      }
    }
  }
  if (transport) transport->take_largest(is_outer);
  Mask inner = 0;
  for (std::size_t loop = 0; loop < loops; ++loop) {
    if (is_outer[loop] == 0 && task.problem.loops[loop].length > 1) inner |= bit(loop);
  }
  return inner;
}

/// Enough of the windows for ranks to compare.
std::string windows_text(const Options& options) {
  std::string text;
  for (const Side side : both_sides) {
    const char* separator = side == Side::input ? " windows=" : " out-windows=";
    for (const std::vector<double>& window : windows_of(options, side)) {
      const std::string_view bytes(reinterpret_cast<const char*>(window.data()), window.size() * sizeof(double));
      text += fmt::format("{}#{:x}", std::exchange(separator, ","), std::hash<std::string_view>{}(bytes));
    }
  }
  return text;
}

/// All that can be settled without a device. Making it is collective.
struct Agreement {
  Agreement(const Problem& problem, const Distribution& distribution, const Options& options)
      : communicator(duplicate(distribution.communicator)),
        transport(Transport::of(communicator)),
        rank(transport ? transport->rank() : 0),
        task{problem, {}, {}, is_set(options.load), is_set(options.store)},
        brick_counts{distribution.input.size(), distribution.output.size()} {
    collectively(communicator, [&] {
      outline = to_string(outline_of(problem)) + windows_text(options);
      // A step sees only some axes, so these are checked against the whole problem.
      for (const Side side : both_sides) windowed_axes(problem, options, side);
      filter_count(problem, options);
      if (const Deferred deferred = completed(problem, options);
          !deferred.windows.empty() || !deferred.output_windows.empty())
        fail(Cause::unsupported, "a distributed plan takes its windows when it is made");
      const Space space(problem);
      if (task.has_load || task.has_store) check_takes_callbacks(problem);
      runtime = &internal::runtime(options.backend);
      task.input = subdomains_of(distribution.input, space, Side::input, {rank, runtime->current_device()});
      task.output = subdomains_of(distribution.output, space, Side::output, {rank, runtime->current_device()});
      check_devices(task, *runtime);
      task.round_bytes = round_bytes(runtime->backend());
    });
    const Space space(problem);
    if (transport) consult(space);
    task.inner_loops = inner_loops(task, transport);
    collectively(communicator, [&] {
      check_cover(task.input, space, Side::input);
      check_cover(task.output, space, Side::output);
      route = find_route(space, task.input, task.output);
      schedule = make_rank_schedule(task, route, rank);
    });
  }

  void consult(const Space& space) {
    const std::vector<std::string> outlines = transport->gather(outline);
    for (std::size_t other = 1; other < outlines.size(); ++other) {
      if (outlines[other] == outlines[0]) continue;
      fail(Cause::invalid_argument, "the ranks disagree: rank 0 plans \"{}\", but rank {} plans \"{}\"", outlines[0],
           other, outlines[other]);
    }
    transport->take_largest({&task.round_bytes, 1});
    task.input = pooled(*transport, task.input, space.dimensions());
    task.output = pooled(*transport, task.output, space.dimensions());
  }

  Communicator communicator;
  Transport* transport;
  int rank;
  Task task;
  std::array<std::size_t, 2> brick_counts;
  /// What all ranks must agree on.
  std::string outline;
  Runtime* runtime = nullptr;
  Route route;
  RankSchedule schedule;
};

/// Equal for plans whose messages match. Each rank chooses its own placement and strides.
std::size_t signature_of(const Agreement& agreement) {
  std::string text = fmt::format("{} {} {}", agreement.outline, agreement.task.round_bytes, agreement.task.inner_loops);
  for (const Decomposition* side : {&agreement.task.input, &agreement.task.output}) {
    text += ';';
    for (const auto& subdomain : *side) {
      text += fmt::format(" {}:{}:{}:{}", subdomain.place.rank, subdomain.place.device,
                          fmt::join(subdomain.box.lower, ","), fmt::join(subdomain.box.upper, ","));
    }
  }
  return std::hash<std::string>{}(text);
}

void check_side(const Agreement& agreement, Side side, std::vector<Arrays<void>>& arrays,
                const std::vector<void*>& data, const std::vector<void*>& functions) {
  const bool input = side == Side::input;
  const char* name = input ? "input" : "output";
  const std::size_t count = agreement.brick_counts[input ? 0 : 1];
  if (arrays.size() != count)
    fail(Cause::invalid_argument, "{} {} arrays were given for {} bricks", arrays.size(), name, count);
  if ((!data.empty() && data.size() != count) || (!functions.empty() && functions.size() != count)) {
    fail(Cause::invalid_argument, "a callback takes one pointer for each of the {} {} bricks", count, name);
  }
  if (!functions.empty() && agreement.route.size() > 1) {
    fail(Cause::unsupported, "a plan that has exchanges takes callbacks when it is made, not as function pointers");
  }
  const bool planar = array_of(agreement.task.problem, side).planar;
  for (const Subdomain& subdomain : input ? agreement.task.input : agreement.task.output) {
    if (subdomain.place.rank != agreement.rank) continue;
    Arrays<void>& brick = arrays[subdomain.brick];
    if (!planar) brick.imaginary = nullptr;
    if (!brick.data || (planar && !brick.imaginary)) {
      fail(Cause::invalid_argument, "a pointer of {} brick {} is null", name, subdomain.brick);
    }
  }
}

/// An out-of-place plan keeps data in the output long before it has read all of the input.
void check_apart(const Agreement& agreement, const Arguments& arguments) {
  if (agreement.task.problem.placement == Placement::in_place) return;
  for (const Subdomain& subdomain : agreement.task.input) {
    if (subdomain.place.rank != agreement.rank || subdomain.brick >= std::ssize(arguments.output)) continue;
    if (arguments.input[subdomain.brick].data == arguments.output[subdomain.brick].data && agreement.route.size() > 1) {
      fail(Cause::invalid_argument, "the plan is out of place, but input and output brick {} have one pointer",
           subdomain.brick);
    }
  }
}

Footprint footprint_of(const Problem& problem, Side side, const Subdomain& subdomain) {
  Array array = array_of(problem, side);
  array.offset = 0;
  array.extents.clear();
  for (std::size_t d = 0; d < subdomain.strides.size(); ++d)
    array.extents.push_back({subdomain.box.length(d), subdomain.strides[d]});
  return {array, precision_of(problem, side)};
}

/// Points each input brick that an output brick may overlap to a copy of itself, which lasts as long as the result.
std::vector<std::shared_ptr<void>> copy_endangered_input(const Agreement& agreement, Arguments& arguments) {
  const Task& task = agreement.task;
  // Only a callback knows what its buffer holds.
  if (task.problem.placement == Placement::in_place || task.has_load || !arguments.execution.load_functions.empty())
    return {};
  std::vector<std::pair<void*, Footprint>> outputs;
  for (const Subdomain& subdomain : task.output) {
    if (subdomain.place.rank != agreement.rank) continue;
    for (void* array : {arguments.output[subdomain.brick].data, arguments.output[subdomain.brick].imaginary}) {
      if (array) outputs.emplace_back(array, footprint_of(task.problem, Side::output, subdomain));
    }
  }
  std::vector<std::shared_ptr<void>> copies;
  for (const Subdomain& subdomain : task.input) {
    if (subdomain.place.rank != agreement.rank) continue;
    Arrays<void>& arrays = arguments.input[subdomain.brick];
    const Footprint footprint = footprint_of(task.problem, Side::input, subdomain);
    const auto meets = [&](const auto& output) { return may_meet(arrays, footprint, output.first, output.second); };
    if (std::ranges::none_of(outputs, meets)) continue;
    const auto given = arguments.execution.devices.find(subdomain.place.device);
    void* const stream = given != arguments.execution.devices.end() ? given->second.stream : nullptr;
    const auto take = [&](std::size_t bytes) {
      return allocate_on(*agreement.runtime, subdomain.place.device, bytes, Memory::device);
    };
    agreement.runtime->on_device(subdomain.place.device, [&] {
      copies.push_back(internal::move_aside(arrays, footprint, take, *agreement.runtime, stream));
      agreement.runtime->synchronize_stream(stream);
    });
  }
  return copies;
}

bool convolves(const Problem& problem, const Options& options) {
  return is_convolution(problem.kind) && options.deferred.spectrum;
}

/// A plan of anything but a convolution.
struct Transform {
  Transform(const Problem& problem, Distribution given, const Options& options)
      : agreement(problem, given, options),
        distribution(std::move(given)),
        planning(options.planning),
        is_invertible(!has_windows(options) && !is_set(options.load) && !is_set(options.store)) {
    collectively(agreement.communicator,
                 [&] { runner.emplace(agreement.schedule, *agreement.runtime, agreement.transport, options); });
    distribution.communicator = agreement.communicator;
    for (auto* bricks : {&distribution.input, &distribution.output}) {
      for (Brick& brick : *bricks) brick.device = brick.device.value_or(agreement.runtime->current_device());
    }
  }

  Agreement agreement;
  std::size_t signature = signature_of(agreement);
  std::optional<Runner> runner{};
  // For its inverse.
  Distribution distribution;
  Planning planning;
  bool is_invertible;
};

}  // namespace

struct DistributedPlan::State {
  Problem problem;
  /// It has one of these.
  std::optional<Transform> transform{};
  std::optional<Convolution> convolution{};
  Mutex mutex{};
};

DistributedPlan::DistributedPlan(const Problem& problem, const Distribution& distribution, const Options& options) {
  reporting_memory([&] {
    state_.reset(new State{problem});
    if (convolves(problem, options)) {
      state_->convolution.emplace(problem, distribution, options);
    } else {
      state_->transform.emplace(problem, distribution, options);
    }
  });
}

void DistributedPlan::execute(const std::vector<Arrays<const void>>& input, const std::vector<Arrays<void>>& output,
                              const DistributedExecution& execution) const {
  const std::lock_guard lock(state_->mutex);
  if (state_->convolution) return reporting_memory([&] { state_->convolution->execute(input, output, execution); });
  Transform& transform = *state_->transform;
  const Agreement& agreement = transform.agreement;
  Arguments arguments{{}, output, execution, reversed_};
  std::vector<std::shared_ptr<void>> copies;
  const auto prepare = [&] {
    for (const auto& [data, imaginary] : input)
      arguments.input.emplace_back(const_cast<void*>(data), const_cast<void*>(imaginary));
    check_side(agreement, Side::input, arguments.input, execution.load_data, execution.load_functions);
    check_side(agreement, Side::output, arguments.output, execution.store_data, execution.store_functions);
    check_apart(agreement, arguments);
    transform.runner->prepare(execution);
    copies = copy_endangered_input(agreement, arguments);
  };
  reporting_memory([&] {
    collectively(agreement.communicator, prepare, static_cast<int64_t>(transform.signature ^ reversed_));
    collectively(agreement.communicator, [&] { transform.runner->run(arguments); });
  });
}

DistributedPlan DistributedPlan::reversed() const {
  if (state_->problem.kind != Kind::c2c) fail(Cause::invalid_argument, "only a c2c plan can be reversed");
  DistributedPlan plan = *this;
  plan.reversed_ = !reversed_;
  return plan;
}

DistributedPlan DistributedPlan::inverse() const {
  const Problem undoing = skipper::inverse(problem());
  const Transform& transform = *state_->transform;
  if (!transform.is_invertible) fail(Cause::invalid_argument, "a plan with windows or callbacks has no inverse");
  return {
      undoing, skipper::inverse(transform.distribution), {transform.agreement.runtime->backend(), transform.planning}};
}

Problem DistributedPlan::problem() const {
  Problem problem = state_->problem;
  if (reversed_) problem.direction = opposite(problem.direction);
  return problem;
}

int DistributedPlan::exchanges() const {
  return state_->convolution ? state_->convolution->exchanges()
                             : static_cast<int>(state_->transform->agreement.route.size()) - 1;
}

std::map<int, std::size_t> DistributedPlan::work_bytes() const {
  return state_->convolution ? state_->convolution->work_bytes() : state_->transform->runner->work_bytes();
}

std::string DistributedPlan::explain() const {
  if (state_->convolution) return state_->convolution->explain();
  const Agreement& agreement = state_->transform->agreement;
  return fmt::format(
      "{}{}\n{}", agreement.outline, reversed_ ? ", reversed" : "",
      distributed::explain(agreement.task, agreement.route, agreement.schedule, agreement.rank, work_bytes()));
}

std::map<int, std::size_t> work_bytes(const Problem& problem, const Distribution& distribution,
                                      const Options& options) {
  return reporting_memory([&] {
    if (convolves(problem, options)) return Convolution::work_bytes(problem, distribution, options);
    const Agreement agreement(problem, distribution, options);
    std::map<int, std::size_t> bytes;
    collectively(agreement.communicator,
                 [&] { bytes = distributed::work_bytes(agreement.schedule, *agreement.runtime, options); });
    return bytes;
  });
}

std::string distributed::preview(const Problem& problem, int ranks, int rank,
                                 const std::function<Brick(const Space&, Side, int)>& brick_of) {
  const Problem outline = outline_of(problem);
  const Space space(problem);
  Runtime& runtime = internal::runtime();
  Task task{.problem = problem, .input = {}, .output = {}, .round_bytes = round_bytes(runtime.backend())};
  for (const Side side : {Side::input, Side::output}) {
    Decomposition& decomposition = side == Side::input ? task.input : task.output;
    for (int owner = 0; owner < ranks; ++owner) {
      std::ranges::move(subdomains_of({brick_of(space, side, owner)}, space, side, {owner, runtime.current_device()}),
                        std::back_inserter(decomposition));
    }
    check_cover(decomposition, space, side);
  }
  const Route route = find_route(space, task.input, task.output);
  const RankSchedule schedule = make_rank_schedule(task, route, rank);
  return fmt::format("{}\n{}", to_string(outline),
                     explain(task, route, schedule, rank, work_bytes(schedule, runtime, {})));
}

}  // namespace skipper
