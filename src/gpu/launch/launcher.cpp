#include "gpu/launch/launcher.hpp"

#include "gpu/launch/general_program.hpp"
#include "gpu/plan/general_choice.hpp"
#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

void check_threads(const Launch& launch, const Machine& machine, Cause refusal) {
  if (int64_t{launch.blocks} * launch.threads <= machine.launch_threads) return;
  fail(refusal, "a pass would have {} blocks of {} threads, and a launch at most {} threads", launch.blocks,
       launch.threads, machine.launch_threads);
}

}  // namespace

template <class Real>
Launcher<Real>::Launcher(const KernelPlan& plan, const Device& device, const TableSource& tables) : device_(device) {
  const LoweredPass& first = plan.passes[0];
  for (const LoweredPass& lowered : plan.passes) passes_.emplace_back(lowered, device, tables);
  launch_ = {.blocks = tile_count(first.pass) * first.pass.cluster_blocks,
             .threads = first.program.threads,
             .shared_bytes = std::ranges::max_element(plan.passes, {}, &LoweredPass::shared_bytes)->shared_bytes,
             .cluster_blocks = first.pass.cluster_blocks,
             .dependent_launch = !plan.relay && device.machine().has_dependent_launch};
  check_threads(launch_, device.machine(), Cause::invalid_size);
  if (!plan.relay) return;
  relay_ = *plan.relay;
  schedule_ = schedule_of(relay_, plan.passes);
  schedule_.assignment_offset = round_up(launch_.shared_bytes, alignof(kernel::Assignment));
  launch_.shared_bytes = static_cast<int>(schedule_.assignment_offset + sizeof(kernel::Assignment));
  launch_.blocks =
      schedule_.round_tickets * (relay_.chunks * relay_.chunk_rounds + (std::ssize(passes_) - 1) * relay_.lag_rounds);
}

template <class Real>
void Launcher<Real>::prepare_general(const KernelPlan& plan) {
  auto& [kernel, launch, arguments, constants] = general_;
  int tile_bytes = 0;
  int program_words = 0;
  for (std::size_t p = 0; p < passes_.size(); ++p) {
    const GeneralProgram program = general_program(plan.passes[p], passes_[p].prepared(), device_);
    constants.insert(constants.end(), program.constants.begin(), program.constants.end());
    arguments.passes[p] = program.tiling;
    tile_bytes = std::max(tile_bytes, program.tile_bytes);
    program_words = std::max(program_words, program.tiling.program_words);
  }
  arguments.pass_count = passes_.size();
  arguments.schedule = schedule_;
  arguments.schedule.assignment_offset = round_up(tile_bytes, alignof(kernel::GeneralBlock));
  launch = launch_;
  launch.shared_bytes = static_cast<int>(arguments.schedule.assignment_offset + sizeof(kernel::GeneralBlock) +
                                         program_words * sizeof(kernel::ProgramWord));
  const GeneralChoice choice = choose_general(plan, launch.shared_bytes, device_.machine());
  launch.threads = choice.threads;
  check_threads(launch, device_.machine(), Cause::unsupported);  // The specialised kernel may have fewer.
  kernel = device_.general_kernel(choice.kind);
}

template <class Real>
unsigned* Launcher<Real>::fresh_counters(const Call& call) const {
  auto* counters = reinterpret_cast<unsigned*>(static_cast<std::byte*>(call.work) + relay_.counters_offset);
  device_.clear(counters, relay_.counter_bytes(), call.stream);
  return counters;
}

template <class Real>
void Launcher<Real>::launch(const Kernel& specialised, const Call& call) const {
  Launch launch = launch_;
  launch.stream = call.stream;
  if (passes_.size() == 1) {
    kernel::Arguments<Real> arguments;
    passes_[0].fill(&arguments, call);
    return specialised.launch(launch, std::as_bytes(std::span(&arguments, 1)).first(passes_[0].bytes()));
  }
  kernel::RelayArguments<Real> arguments{.schedule = schedule_, .passes = {}};
  arguments.schedule.counters = fresh_counters(call);
  for (std::size_t p = 0; p < passes_.size(); ++p) passes_[p].fill(&arguments.passes[p], call);
  specialised.launch(launch, std::as_bytes(std::span(&arguments, 1)));
}

template <class Real>
void Launcher<Real>::launch_general(const Call& call) const {
  Launch launch = general_.launch;
  launch.stream = call.stream;
  kernel::GeneralArguments arguments = general_.arguments;
  if (passes_.size() > 1) arguments.schedule.counters = fresh_counters(call);
  for (std::size_t p = 0; p < passes_.size(); ++p) {
    for (const End end : both_ends) arguments.passes[p].arrays[end] = passes_[p].array(end, call);
    arguments.passes[p].spectrum = passes_[p].spectrum(call);
  }
  general_.kernel->launch(launch, std::as_bytes(std::span(&arguments, 1)));
}

template class Launcher<float>;
template class Launcher<double>;

}  // namespace skipper::gpu
