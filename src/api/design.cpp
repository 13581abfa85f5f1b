#include "api/design.hpp"

#include <fmt/ranges.h>

#include "infra/lru.hpp"

namespace skipper {
namespace {

constexpr std::size_t idle_design_bytes = std::size_t{8} << 20;
/// More than a pass takes, with its lowered form.
constexpr std::size_t pass_bytes = 16 << 10;

Lru& designs() {
  return *lasting([] {
    auto lru = make_cache<Lru>();
    lru->set_capacity(idle_design_bytes);
    return lru;
  });
}

// These bindings name every member, so that a new one cannot be left out of the key.
std::string key_of(const Machine& machine) {
  const auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, rates] = machine;
  const auto& [n, o, p, q] = rates;
  return fmt::to_string(fmt::join(std::tie(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q), " "));
}

std::string key_of(const Extras& extras) {
  const auto& [load_callback, store_callback, windows, many_filters, output_windows, deferred] = extras;
  const auto& [spectrum, deferred_windows, deferred_output_windows] = deferred;
  std::string key = fmt::format("{} {} {}", load_callback, store_callback, many_filters);
  for (const auto* flags : {&windows, &output_windows, &deferred_windows, &deferred_output_windows}) {
    key += ' ';
    for (const bool windowed : *flags) key += windowed ? '1' : '0';
  }
  if (!spectrum) return key;
  const auto& [strides, real, conjugated, direction] = *spectrum;
  return fmt::format("{} {} {} {} {}", key, fmt::join(strides, ","), real, conjugated, static_cast<int>(direction));
}

}  // namespace

std::shared_ptr<const Design> design(const Problem& problem, const Machine& machine, const Extras& extras,
                                     const Tuning& tuning) {
  const std::string key =
      fmt::format("{};{};{};{}", to_string(problem), key_of(machine), key_of(extras), to_string(tuning));
  return std::static_pointer_cast<const Design>(designs().obtain(key, [&] {
    const auto fresh = std::make_shared<Design>();
    if (machine.is_gpu()) {
      const gpu::TiledSchedule tiled = gpu::plan(problem, machine, extras, tuning);
      fresh->schedule = {tiled.precision, {tiled.passes.begin(), tiled.passes.end()}, tiled.work_bytes};
      fresh->kernels = gpu::lower(tiled, machine, tuning);
      for (const gpu::KernelPlan& kernel : fresh->kernels) fresh->usage.seconds += kernel.seconds;
    } else if (fresh->direct = cpu::plan_direct(problem, machine, extras); fresh->direct) {
      fresh->schedule.precision = problem.precision;
    } else {
      fresh->schedule = cpu::plan(problem, machine, extras);
      fresh->sweeps = cpu::lower(fresh->schedule, machine);
    }
    return Lru::Item{fresh, key.size() + std::max<std::size_t>(fresh->schedule.passes.size(), 1) * pass_bytes};
  }));
}

}  // namespace skipper
