#include "gpu/executor.hpp"

#include <fmt/core.h>

#include "gpu/launcher.hpp"
#include "gpu/source.hpp"

namespace skipper::gpu {
namespace {

/// The passes of a relay share a kernel, and so its threads and registers.
std::vector<Lowered> lower_together(std::span<const Pass> passes, Precision precision, const Machine& machine) {
  std::vector<Choice> choices;
  for (const Pass& pass : passes) choices.push_back(ranked_choices(pass, precision, machine).front());
  const int registers = std::ranges::max_element(choices, {}, &Choice::registers)->registers;
  int threads = 0;
  for (const Choice& choice : choices) threads = choice.registers == registers ? std::max(threads, choice.threads) : threads;
  std::vector<Lowered> lowered;
  for (std::size_t p = 0; p < passes.size(); ++p) {
    choices[p].threads = threads;
    choices[p].registers = registers;
    lowered.push_back(lower(passes[p], choices[p], precision, machine));
  }
  return lowered;
}

std::vector<Blueprint> specialise(const Schedule& schedule, const Machine& machine, const Options& options) {
  std::vector<Blueprint> blueprints;
  for (std::size_t first = 0; first < schedule.passes.size(); first += blueprints.back().passes.size()) {
    const auto found = std::ranges::find(schedule.relays, first, &Relay::first_pass);
    const Relay* relay = found == schedule.relays.end() ? nullptr : &*found;
    const auto passes = std::span(schedule.passes).subspan(first, relay != nullptr ? relay->chunk_indices.size() : 1);
    std::vector<Lowered> lowered = lower_together(passes, schedule.precision, machine);
    KernelSource source = kernel_source(passes, lowered, schedule.precision, options);
    blueprints.push_back({passes, relay, std::move(lowered), std::move(source)});
  }
  return blueprints;
}

std::vector<KernelSource> sources_of(const std::vector<Blueprint>& blueprints) {
  std::vector<KernelSource> sources(blueprints.size());
  std::ranges::transform(blueprints, sources.begin(), &Blueprint::source);
  return sources;
}

template <class Real>
class Launches final : public Executor {
 public:
  Launches(const std::vector<Blueprint>& blueprints,
           const std::vector<std::shared_ptr<const Kernel>>& kernels, const Device& device, std::string reason,
           const TableSource& tables)
      : reason_(std::move(reason)) {
    launchers_.reserve(blueprints.size());
    for (std::size_t i = 0; i < blueprints.size(); ++i) {
      launchers_.emplace_back(blueprints[i], kernels[i], device, tables);
      for (const Lowered& lowered : blueprints[i].lowered) descriptions_.push_back(fmt::format("{}; {}", blueprints[i].source.name, to_string(lowered)));
    }
  }

  void run(const Call& call) const override {
    for (const Launcher<Real>& launcher : launchers_) launcher.launch(call);
  }
  [[nodiscard]] std::string describe(std::size_t index) const override { return descriptions_[index]; }
  [[nodiscard]] std::string reason_for_general_kernels() const override { return reason_; }

 private:
  std::vector<Launcher<Real>> launchers_;
  std::vector<std::string> descriptions_;
  std::string reason_;
};

template <class... Arguments>
std::unique_ptr<Executor> make_launches(const Schedule& schedule, const Arguments&... arguments) {
  if (schedule.precision == Precision::f64) return std::make_unique<Launches<double>>(arguments...);
  return std::make_unique<Launches<float>>(arguments...);
}

}  // namespace

std::vector<KernelSource> kernel_sources(const Schedule& schedule, const Machine& machine, const Options& options) {
  return sources_of(specialise(schedule, machine, options));
}

std::unique_ptr<Executor> make_specialised_executor(const Schedule& schedule, const Device& device,
                                                    const Options& options, const TableSource& tables) {
  const auto blueprints = specialise(schedule, device.machine(), options);
  return make_launches(schedule, blueprints, device.kernels(sources_of(blueprints)), device, std::string(), tables);
}

Machine general_machine(Machine machine) {
  machine.largest_prime_f32 = machine.largest_prime_f64 = kernel::largest_general_prime;
  machine.cluster_blocks = 1;
  machine.has_relays = false;
  return machine;
}

std::unique_ptr<Executor> make_general_executor(const Schedule& schedule, const Device& device,
                                                const std::string& reason, const TableSource& tables) {
  const char* name = schedule.precision == Precision::f64 ? "skipper_general_f64" : "skipper_general_f32";
  const std::vector kernels(schedule.passes.size(), device.general_kernel(name));
  std::vector<Blueprint> blueprints;
  for (const Pass& pass : schedule.passes) {
    const Choice choice = general_choice(pass, schedule.precision, device.machine());
    blueprints.push_back({{&pass, 1}, nullptr, {lower(pass, choice, schedule.precision, device.machine())}, {.name = name, .text = {}}});
  }
  return make_launches(schedule, blueprints, kernels, device, reason, tables);
}

}  // namespace skipper::gpu
