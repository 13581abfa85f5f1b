#include "gpu/launch/launcher.hpp"

#include "model/factors.hpp"

namespace skipper::gpu {

static_assert(kernel::max_relay_passes == max_relay_passes);

template <class Real>
Launcher<Real>::Launcher(const Blueprint& blueprint, std::shared_ptr<const Kernel> kernel, const Device& device,
                         const TableSource& tables)
    : device_(device), kernel_(std::move(kernel)) {
  const auto& [passes, relay, lowered, source] = blueprint;
  for (std::size_t p = 0; p < passes.size(); ++p) passes_.emplace_back(passes[p], lowered[p], device, tables);
  launch_ = {.blocks = tile_count(passes[0]) * passes[0].cluster_blocks,
             .threads = lowered[0].program.threads,
             .shared_bytes = std::ranges::max_element(lowered, {}, &Lowered::shared_bytes)->shared_bytes,
             .cluster_blocks = passes[0].cluster_blocks};
  if (source.text.empty()) {
    program_ = upload_program(lowered[0], device);
  } else if (relay == nullptr) {
    launch_.dependent_launch = device.machine().cluster_blocks > 1;  // The two came with the same hardware.
  } else {
    relay_ = *relay;
    schedule_ = schedule_of(relay_, passes);
    schedule_.assignment_offset = round_up(launch_.shared_bytes, assignment_bytes);
    launch_.shared_bytes = static_cast<int>(schedule_.assignment_offset) + assignment_bytes;
    launch_.blocks =
        schedule_.round_tickets * (relay_.chunks * relay_.chunk_rounds + (std::ssize(passes) - 1) * relay_.lag_rounds);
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
