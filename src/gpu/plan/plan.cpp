// Lowers a whole schedule, launch by launch.
#include "gpu/launch/launcher.hpp"
#include "gpu/plan/lowering.hpp"

namespace skipper::gpu {
namespace {

Choice choose(const Pass& pass, Precision computed, const Machine& machine, const std::string& name) {
  if (name.empty()) return best_choice(pass, computed, machine);
  const std::vector<Choice> choices = likely_choices(pass, computed, machine);
  const auto named = std::ranges::find_if(choices, [&](const Choice& choice) { return to_string(choice) == name; });
  return named == choices.end() ? choices.front() : *named;
}

/// The passes of a relay share a kernel, and so the threads and registers of the most demanding.
void make_alike(std::span<Choice> choices) {
  const Choice most = std::ranges::max(choices, {}, [](const Choice& c) { return std::pair{c.registers, c.threads}; });
  for (Choice& choice : choices) {
    choice.threads = most.threads;
    choice.registers = most.registers;
  }
}

}  // namespace

std::vector<Lowered> lower(const Schedule& schedule, const Machine& machine, const Tuning& tuning) {
  std::vector<Choice> choices;
  for (std::size_t p = 0; const Pass& pass : schedule.passes) {
    choices.push_back(choose(pass, schedule.precision, machine, p < tuning.kernels.size() ? tuning.kernels[p] : ""));
    ++p;
  }
  for (const Relay& relay : schedule.relays) make_alike(std::span(choices).subspan(relay.first_pass, relay.passes()));
  std::vector<Lowered> lowered;
  for (const Pass& pass : schedule.passes) {
    Machine room = machine;
    if (pass.load.in_cache || pass.store.in_cache) room.block_bytes -= assignment_bytes;
    lowered.push_back(lower(pass, choices[lowered.size()], schedule.precision, room));
  }
  for (std::size_t first = 0, end = 0; first < lowered.size(); first = end) {
    const auto relay = std::ranges::find(schedule.relays, first, &Relay::first_pass);
    end = first + (relay == schedule.relays.end() ? 1 : relay->passes());
    std::string name = schedule.precision == Precision::f64 ? "fft_double" : "fft_float";
    for (std::size_t p = first; p < end; ++p) {
      for (const Dimension& axis : schedule.passes[p].axes) name.append("_").append(std::to_string(axis.length));
    }
    for (std::size_t p = first; p < end; ++p) lowered[p].kernel_name = name;
  }
  return lowered;
}

Machine general_machine(Machine machine) {
  machine.largest_prime_f32 = machine.largest_prime_f64 = kernel::largest_general_prime;
  machine.cluster_blocks = 1;
  machine.has_relays = false;
  machine.copies_tiles = true;
  return machine;
}

std::vector<Lowered> lower_for_general_kernels(const Schedule& schedule, const Machine& machine) {
  std::vector<Lowered> lowered;
  for (const Pass& pass : schedule.passes) {
    lowered.push_back(lower(pass, general_choice(pass, machine), schedule.precision, machine));
    lowered.back().kernel_name = schedule.precision == Precision::f64 ? "skipper_general_f64" : "skipper_general_f32";
  }
  return lowered;
}

}  // namespace skipper::gpu
