#include "distributed/runner.hpp"

#include <set>
#include <utility>

#include "infra/environment.hpp"
#include "infra/fail.hpp"

namespace skipper::distributed {
namespace {

void for_each_round(const RankSchedule& schedule, const auto& visit) {
  for (const Phase& phase : schedule.phases) std::ranges::for_each(phase, visit);
}

void for_each_step(const RankSchedule& schedule, const auto& visit) {
  for_each_round(schedule, [&](const Round& round) {
    std::ranges::for_each(round.before, visit);
    std::ranges::for_each(round.after, visit);
  });
}

int64_t total_bytes(const std::vector<Message>& messages) {
  int64_t bytes = 0;
  for (const Message& message : messages) bytes += message.bytes;
  return bytes;
}

/// Gives a resource back on its device. A failure there has nobody to be reported to.
std::shared_ptr<void> own(Runtime& runtime, int device, void* resource, auto release) {
  return {resource, [&runtime, device, release](void* owned) {
            try {
              runtime.on_device(device, [&] { release(runtime, owned); });
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
            }
          }};
}

/// Callbacks go to the steps that read the input or write the output.
Options options_for(const Step& step, Options options) {
  if (step.from.region != Region::input) options.load = {};
  if (step.to.region != Region::output) options.store = {};
  // Axes are independent, so each one's window can wait until it is transformed.
  for (auto* all : {&options.windows, &options.output_windows}) {
    std::vector<std::vector<double>> windows;
    for (std::size_t a = 0; a < all->size(); ++a) {
      if (step.axes & bit(a)) windows.push_back(std::move((*all)[a]));
    }
    *all = std::move(windows);
  }
  return options;
}

/// Rounds and peers mostly repeat the same few problems. Steps with one key can share a plan.
using StepKey = std::tuple<int, bool, bool, Mask, std::string>;

StepKey key_of(const Step& step) {
  return {step.device, step.from.region == Region::input, step.to.region == Region::output, step.axes,
          to_string(step.problem)};
}

std::map<int, std::size_t> total_work_bytes(const RankSchedule& schedule, const auto& needed_by) {
  std::map<int, std::size_t> bytes;
  for_each_step(schedule,
                [&](const Step& step) { bytes[step.device] = std::max(bytes[step.device], needed_by(step)); });
  for (const auto& used : schedule.work) bytes[used.first] += region_bytes(schedule, used.first);
  return bytes;
}

}  // namespace

std::shared_ptr<void> allocate_on(Runtime& runtime, int device, std::size_t bytes, Memory memory) {
  void* pointer = nullptr;
  runtime.on_device(device, [&] { pointer = runtime.allocate(bytes, memory); });
  return own(runtime, device, pointer, [memory](Runtime& owner, void* owned) { owner.release(owned, memory); });
}

std::byte* work_memory(Runtime& runtime, int device, std::size_t bytes, const DistributedExecution::Resources& given,
                       std::shared_ptr<void>& own) {
  if (given.work && given.work_bytes < bytes) {
    fail(Cause::short_work_buffer, "the work buffer of device {} has {} bytes, but the plan needs {}", device,
         given.work_bytes, bytes);
  }
  if (!given.work && !own && bytes > 0) own = allocate_on(runtime, device, bytes, Memory::device);
  return static_cast<std::byte*>(given.work ? given.work : own.get());
}

std::map<int, std::size_t> work_bytes(const RankSchedule& schedule, Runtime& runtime, const Options& options) {
  std::map<StepKey, std::size_t> known;
  return total_work_bytes(schedule, [&](const Step& step) {
    const auto [entry, fresh] = known.try_emplace(key_of(step));
    std::size_t& bytes = entry->second;
    if (fresh) runtime.on_device(step.device, [&] { bytes = work_bytes(step.problem, options_for(step, options)); });
    return bytes;
  });
}

Runner::Runner(const RankSchedule& schedule, Runtime& runtime, Transport* transport, const Options& options)
    : schedule_(schedule), runtime_(runtime), transport_(transport) {
  std::map<StepKey, Plan> distinct;
  for_each_step(schedule, [&](const Step& step) {
    const StepKey key = key_of(step);
    if (!distinct.contains(key)) {
      runtime.on_device(step.device, [&] { distinct.try_emplace(key, step.problem, options_for(step, options)); });
    }
    plans_.emplace(&step, distinct.at(key));
  });
  work_bytes_ = total_work_bytes(schedule, [&](const Step& step) { return plans_.at(&step).work_bytes(); });

  const bool staged =
      transport && !switch_setting("SKIPPER_GPU_AWARE_MPI").value_or(transport->reaches(runtime.backend()));
  std::set<std::pair<int, int>> links;
  for_each_round(schedule, [&](const Round& round) {
    if (staged) staging_bytes_ = std::max({staging_bytes_, total_bytes(round.sends), total_bytes(round.receives)});
    for (const PeerCopy& copy : round.copies) {
      if (links.emplace(copy.device, copy.to_device).second) connect(copy);
    }
  });
}

void Runner::connect(const PeerCopy& copy) {
  runtime_.on_device(copy.device, [&] {
    runtime_.reach_peer(copy.to_device);
    std::shared_ptr<void>& stream = devices_[copy.device].copy_stream;
    if (!stream)
      stream = own(runtime_, copy.device, runtime_.create_stream(false), std::mem_fn(&Runtime::destroy_stream));
  });
}

void Runner::prepare(const DistributedExecution& execution) {
  for (const auto& [device, bytes] : work_bytes_) {
    const auto found = execution.devices.find(device);
    const auto given = found != execution.devices.end() ? found->second : DistributedExecution::Resources{};
    DeviceState& state = devices_[device];
    state.work = work_memory(runtime_, device, bytes, given, state.own_work);
    state.stream = given.stream;
  }
  if (staging_bytes_ > 0 && !staging_) {
    staging_ = allocate_on(runtime_, devices_.begin()->first, 4 * staging_bytes_, Memory::pinned_host);
  }
}

Arrays<void> Runner::resolve(const Address& address) const {
  Arrays<void> base = nullptr;
  int64_t bytes = address.bytes;
  if (address.region == Region::input || address.region == Region::output) {
    base = (address.region == Region::input ? arguments_->input : arguments_->output)[address.index];
  } else {
    base = devices_.at(address.index).work;
    for (int region = 0; region < static_cast<int>(address.region); ++region)
      bytes += schedule_.work.at(address.index)[region];
  }
  const auto moved = [bytes](void* array) { return static_cast<std::byte*>(array) + bytes; };
  return {moved(base.data), moved(base.imaginary ? base.imaginary : base.data)};
}

void Runner::attempt(int device, const std::function<void()>& work) {
  try {
    runtime_.on_device(device, work);
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
  }
}

void Runner::enqueue(const std::vector<Step>& steps) {
  const DistributedExecution& given = arguments_->execution;
  for (const Step& step : steps) {
    if (failure_) return;
    const auto of_brick = [](const std::vector<void*>& values, const Address& address, Region side) {
      return address.region == side && !values.empty() ? values[address.index] : nullptr;
    };
    const DeviceState& state = devices_.at(step.device);
    const Plan& plan = plans_.at(&step);
    const Execution execution{.stream = state.stream,
                              .work = state.work + region_bytes(schedule_, step.device),
                              .work_bytes = plan.work_bytes(),
                              .load_data = of_brick(given.load_data, step.from, Region::input),
                              .store_data = of_brick(given.store_data, step.to, Region::output),
                              .load_function = of_brick(given.load_functions, step.from, Region::input),
                              .store_function = of_brick(given.store_functions, step.to, Region::output)};
    const Arrays<void> from = resolve(step.from);
    attempt(step.device, [&] {
      (arguments_->reversed ? plan.reversed() : plan).execute({from.data, from.imaginary}, resolve(step.to), execution);
    });
  }
}

void Runner::for_each_message(const Round& round, std::size_t index, bool sends, const auto& visit) {
  int64_t at = (index % 2 * 2 + sends) * staging_bytes_;
  for (const Message& message : sends ? round.sends : round.receives) {
    visit(message, staging_ ? static_cast<std::byte*>(staging_.get()) + at : resolve(message.address).data);
    at += message.bytes;
  }
}

/// While round r is computed and round r - 2 unpacked, round r - 1 travels. Rounds that share memory are two apart: a
/// stream keeps their steps in order, and the waits in the middle of the loop keep transfers clear of both.
void Runner::run(const Phase& phase) {
  const auto stage_messages = [&](std::size_t r, bool sends) {
    if (!staging_) return;
    for_each_message(phase[r], r, sends, [&](const Message& message, void* host) {
      void* device = resolve(message.address).data;
      void* stream = devices_.at(message.device).stream;
      attempt(message.device,
              [&] { runtime_.copy(sends ? host : device, sends ? device : host, message.bytes, stream); });
    });
  };
  const int waiting_device = devices_.empty() ? runtime_.current_device() : devices_.begin()->first;
  for (std::size_t r = 0; r <= phase.size(); ++r) {
    if (r < phase.size()) {
      enqueue(phase[r].before);
      stage_messages(r, true);
    }
    if (transport_) runtime_.on_device(waiting_device, [&] { transport_->wait(); });
    for (const auto& [device, state] : devices_) {
      attempt(device, [&, &state = state] {
        if (state.copy_stream) runtime_.synchronize_stream(state.copy_stream.get());
        runtime_.synchronize_stream(state.stream);
      });
    }
    if (r < phase.size()) {
      // An MPI that reaches device memory takes it for the current device's.
      for (const bool sends : {false, true}) {
        for_each_message(phase[r], r, sends, [&](const Message& message, void* place) {
          runtime_.on_device(message.device, [&] {
            sends ? transport_->send(place, message.bytes, message.peer)
                  : transport_->receive(place, message.bytes, message.peer);
          });
        });
      }
      for (const PeerCopy& copy : phase[r].copies) {
        void* stream = devices_.at(copy.device).copy_stream.get();
        attempt(copy.device,
                [&] { runtime_.copy(resolve(copy.to).data, resolve(copy.from).data, copy.bytes, stream); });
      }
    }
    if (r > 0) {
      stage_messages(r - 1, false);
      enqueue(phase[r - 1].after);
    }
  }
}

void Runner::run(const Arguments& arguments) {
  arguments_ = &arguments;
  for (const Phase& phase : schedule_.phases) run(phase);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace skipper::distributed
