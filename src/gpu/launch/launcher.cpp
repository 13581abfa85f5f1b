#include "gpu/launch/launcher.hpp"

namespace skipper::gpu {

template <class Real>
Launcher<Real>::Launcher(const KernelPlan& plan, std::shared_ptr<const Kernel> kernel, const Device& device,
                         const TableSource& tables)
    : device_(device), kernel_(std::move(kernel)) {
  const LoweredPass& first = plan.passes[0];
  for (const LoweredPass& lowered : plan.passes) passes_.emplace_back(lowered, device, tables);
  launch_ = {.blocks = tile_count(first.pass) * first.pass.cluster_blocks,
             .threads = first.program.threads,
             .shared_bytes = std::ranges::max_element(plan.passes, {}, &LoweredPass::shared_bytes)->shared_bytes,
             .cluster_blocks = first.pass.cluster_blocks};
  if (plan.kind == KernelKind::general) {
    program_ = upload_program(first, device);
  } else if (!plan.relay) {
    launch_.dependent_launch = device.machine().has_dependent_launch;
  } else {
    relay_ = *plan.relay;
    schedule_ = schedule_of(relay_, plan.passes);
    schedule_.assignment_offset = round_up(launch_.shared_bytes, alignof(kernel::Assignment));
    launch_.shared_bytes = static_cast<int>(schedule_.assignment_offset + sizeof(kernel::Assignment));
    launch_.blocks =
        schedule_.round_tickets * (relay_.chunks * relay_.chunk_rounds + (std::ssize(passes_) - 1) * relay_.lag_rounds);
  }
}

template <class Real>
void Launcher<Real>::launch(const Call& call) const {
  Launch launch = launch_;
  launch.stream = call.stream;
  if (passes_.size() > 1) {
    kernel::RelayArguments<Real> arguments{.schedule = schedule_, .passes = {}};
    arguments.schedule.counters =
        reinterpret_cast<unsigned*>(static_cast<std::byte*>(call.work) + relay_.counters_offset);
    for (std::size_t p = 0; p < passes_.size(); ++p) passes_[p].fill(&arguments.passes[p], call);
    device_.clear(arguments.schedule.counters, relay_.counter_bytes(), call.stream);
    kernel_->launch(launch, std::as_bytes(std::span(&arguments, 1)));
    return;
  }
  kernel::GeneralArguments<Real> general;
  general.program = static_cast<const kernel::Program*>(program_.get());
  passes_[0].fill(&general.arguments, call);
  kernel_->launch(launch, program_ ? std::as_bytes(std::span(&general, 1))
                                   : std::as_bytes(std::span(&general.arguments, 1)).first(passes_[0].bytes()));
}

template class Launcher<float>;
template class Launcher<double>;

}  // namespace skipper::gpu
