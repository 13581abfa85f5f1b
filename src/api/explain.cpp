#include "api/explain.hpp"

#include <fmt/format.h>

#include "api/kernels.hpp"
#include "api/prepare.hpp"
#include "cpu/cpu.hpp"
#include "gpu/device/cards.hpp"
#include "gpu/launch/executor.hpp"
#include "model/validate.hpp"

namespace skipper {

std::string explain(const Problem& problem, std::string_view device, std::string_view general_reason,
                    const Design& design, bool reversed) {
  std::string text = fmt::format("{}\ndevice: {}\n", to_string(problem), device);
  if (!general_reason.empty()) text += fmt::format("general kernels: {}\n", general_reason);
  std::size_t number = 0;
  const auto add = [&](Pass pass, std::span<const int> tile, PerEnd<bool> in_cache, const std::string& kernel) {
    if (reversed) pass.direction = opposite(pass.direction);
    text += fmt::format("pass {}: {}\n  kernel: {}\n", ++number, to_string(pass, tile, in_cache), kernel);
  };
  if (design.direct) text += fmt::format("pass 1: the whole problem\n  kernel: {}\n", to_string(*design.direct));
  for (const cpu::SweepPlan& sweep : design.sweeps) add(design.schedule.passes[number], {}, {}, to_string(sweep));
  for (const gpu::KernelPlan& kernel : design.kernels) {
    for (const gpu::LoweredPass& lowered : kernel.passes)
      add(lowered.pass, lowered.pass.tile, lowered.pass.in_cache,
          fmt::format("{}; {}", kernel.name(), to_string(lowered)));
    if (const auto& relay = kernel.relay) {
      text += fmt::format("relay: passes {} to {}; {} chunks of {} bytes; ring of {}\n", relay->first_pass + 1, number,
                          relay->chunks, relay->chunk_bytes, relay->ring_chunks);
    }
  }
  return text + fmt::format("work memory: {} bytes\n", design.schedule.work_bytes);
}

std::string internal::explain(const Problem& problem, const Extras& extras, std::string_view architecture) {
  const std::optional<Machine> processor = cpu::find_machine(architecture);
  const Machine machine = processor ? *processor : gpu::machine_for(architecture, cpu::machine_names());
  const bool general = machine.is_gpu() && resolved(Planning::automatic) == Planning::quick;
  validate(problem);
  return skipper::explain(problem, architecture, general ? gpu::quick_reason : "",
                          *design(problem, machine, extras, {}));
}

}  // namespace skipper
