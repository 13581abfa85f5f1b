#include "gpu/launch/executor.hpp"

#include "gpu/launch/launcher.hpp"
#include "gpu/launch/source.hpp"
#include "model/table_bytes.hpp"

namespace skipper::gpu {
namespace {

std::vector<Blueprint> specialise(const Schedule& schedule, std::span<const Lowered> lowered, const Options& options) {
  std::vector<Blueprint> blueprints;
  for (std::size_t first = 0; first < schedule.passes.size(); first += blueprints.back().passes.size()) {
    const auto found = std::ranges::find(schedule.relays, first, &Relay::first_pass);
    const Relay* relay = found == schedule.relays.end() ? nullptr : &*found;
    const std::size_t count = relay != nullptr ? relay->passes() : 1;
    Blueprint& blueprint = blueprints.emplace_back(
        Blueprint{std::span(schedule.passes).subspan(first, count), relay, lowered.subspan(first, count)});
    blueprint.source = kernel_source(blueprint.passes, blueprint.lowered, schedule.precision, options);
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
  Launches(const Schedule& schedule, const std::vector<Blueprint>& blueprints,
           const std::vector<std::shared_ptr<const Kernel>>& kernels, const Device& device, std::string reason,
           const TableSource& tables)
      : bytes_(table_bytes(schedule, schedule.precision) + kernels.size() * least_kernel_bytes),
        reason_(std::move(reason)) {
    launchers_.reserve(blueprints.size());
    for (std::size_t i = 0; i < blueprints.size(); ++i) {
      launchers_.emplace_back(blueprints[i], kernels[i], device, tables);
    }
  }

  void run(const Call& call) const override {
    for (const Launcher<Real>& launcher : launchers_) launcher.launch(call);
  }
  [[nodiscard]] std::size_t bytes() const override { return bytes_; }
  [[nodiscard]] std::string reason_for_general_kernels() const override { return reason_; }

 private:
  std::vector<Launcher<Real>> launchers_;
  std::size_t bytes_;
  std::string reason_;
};

template <class... Arguments>
std::unique_ptr<Executor> make_launches(const Schedule& schedule, const Arguments&... arguments) {
  if (schedule.precision == Precision::f64) return std::make_unique<Launches<double>>(schedule, arguments...);
  return std::make_unique<Launches<float>>(schedule, arguments...);
}

}  // namespace

std::vector<KernelSource> kernel_sources(const Schedule& schedule, std::span<const Lowered> lowered,
                                         const Options& options) {
  return sources_of(specialise(schedule, lowered, options));
}

std::unique_ptr<Executor> make_specialised_executor(const Schedule& schedule, std::span<const Lowered> lowered,
                                                    const Device& device, const Options& options,
                                                    const TableSource& tables) {
  const auto blueprints = specialise(schedule, lowered, options);
  return make_launches(schedule, blueprints, device.kernels(sources_of(blueprints)), device, std::string(), tables);
}

std::unique_ptr<Executor> make_general_executor(const Schedule& schedule, std::span<const Lowered> lowered,
                                                const Device& device, const std::string& reason,
                                                const TableSource& tables) {
  const std::string& name = lowered[0].kernel_name;
  const std::vector kernels(schedule.passes.size(), device.general_kernel(name));
  std::vector<Blueprint> blueprints;
  for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
    blueprints.push_back({{&schedule.passes[p], 1}, nullptr, lowered.subspan(p, 1), {.name = name, .text = {}}});
  }
  return make_launches(schedule, blueprints, kernels, device, reason, tables);
}

}  // namespace skipper::gpu
