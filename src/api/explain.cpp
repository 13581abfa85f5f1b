#include "api/explain.hpp"

#include <fmt/format.h>

#include "api/kernels.hpp"
#include "api/prepare.hpp"
#include "cpu/cpu.hpp"
#include "gpu/device/cards.hpp"
#include "model/validate.hpp"

namespace skipper {

std::string explain(const Design& design, bool reversed) {
  std::string text;
  const Schedule& schedule = design.schedule;
  for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
    Pass pass = schedule.passes[i];
    if (reversed) pass.direction = opposite(pass.direction);
    text += fmt::format("pass {}: {}\n  kernel: {}\n", i + 1, to_string(pass),
                        design.sweeps.empty() ? to_string(design.lowered[i]) : to_string(design.sweeps[i]));
    for (const Relay& relay : schedule.relays) {
      if (relay.first_pass + relay.passes() != i + 1) continue;
      text += fmt::format("relay: passes {} to {}; {} chunks of {} bytes; ring of {}\n", relay.first_pass + 1, i + 1,
                          relay.chunks, relay.chunk_bytes, relay.ring_chunks);
    }
  }
  return text + fmt::format("work memory: {} bytes\n", schedule.work_bytes);
}

std::string internal::explain(const Problem& problem, const Extras& extras, std::string_view architecture) {
  const std::optional<Machine> processor = cpu::find_machine(architecture);
  const Machine machine = processor ? *processor : gpu::machine_for(architecture, cpu::machine_names());
  const bool general = machine.is_gpu() && asks_for_quick(Planning::automatic);
  validate(problem);
  return fmt::format("{}\ndevice: {}\n{}{}", to_string(problem), architecture,
                     general ? "general kernels: quick planning was asked for\n" : "",
                     skipper::explain(*design(problem, machine, general, extras, {})));
}

}  // namespace skipper
