#include "api/prepare.hpp"

#include <sys/sysinfo.h>

#include <cmath>

#include "api/deferred.hpp"
#include "api/tables.hpp"
#include "cpu/cpu.hpp"
#include "gpu/launch/executor.hpp"
#include "infra/environment.hpp"
#include "infra/fail.hpp"

namespace skipper {
namespace {

template <class Callback>
bool is_fused(const Callback& callback, const Problem& problem, const Machine& machine) {
  if (!is_set(callback)) return false;
  check_takes_callbacks(problem);
  const bool fused =
      std::holds_alternative<SourceCallback>(callback) || std::holds_alternative<LinkedCallback>(callback);
  if (fused && !machine.is_gpu()) {
    fail(Cause::unsupported, "callbacks given as device source or code need a GPU; the CPU takes callables");
  }
  if (!fused && machine.is_gpu()) {
    fail(Cause::unsupported, "a callable runs only on the CPU; a GPU takes callbacks as source or code");
  }
  return fused;
}

/// What the options come to on one machine.
struct Intent {
  Problem problem;
  Extras extras;

  Intent(const Problem& given, const Options& options, const Machine& machine)
      : problem(given),
        extras{.load_callback = is_fused(options.load, problem, machine),
               .store_callback = is_fused(options.store, problem, machine),
               .windows = windowed_axes(problem, options, Side::input),
               .many_filters = filter_count(problem, options) > 1,
               .output_windows = windowed_axes(problem, options, Side::output),
               .deferred = completed(problem, options)} {
    fold_lone_windows(extras.windows, options.windows);
    fold_lone_windows(extras.output_windows, options.output_windows);
  }

 private:
  /// A window of an axis of length 1 is a scale. Such axes add nothing to N in the error bound, so they must not each
  /// add a rounding.
  void fold_lone_windows(std::vector<bool>& windowed, const std::vector<std::vector<double>>& windows) {
    long double scale = problem.scale;
    for (std::size_t a = 0; a < windowed.size(); ++a) {
      if (!windowed[a] || problem.axes[a].length > 1) continue;
      const long double product = scale * windows[a][0];
      if (!std::isnormal(static_cast<float>(product))) continue;
      scale = product;
      windowed[a] = false;
    }
    problem.scale = static_cast<double>(scale);
  }
};

/// Tables are computed on the host in double. Linux would promise the memory for any, and then end the process.
void check_room_for_tables(const Schedule& schedule) {
  constexpr std::size_t surely_fits = std::size_t{1} << 30;
  const std::size_t bytes = table_bytes(schedule, Precision::f64);
  struct sysinfo host{};
  if (bytes <= surely_fits || sysinfo(&host) != 0) return;
  if (const std::size_t memory = (host.totalram + host.totalswap) * host.mem_unit; bytes > memory) {
    fail(Cause::out_of_memory, "the plan's tables take {} bytes of host memory to compute, and there are {}", bytes,
         memory);
  }
}

}  // namespace

Planning resolved(Planning planning) {
  if (planning != Planning::automatic) return planning;
  const std::string name = setting("SKIPPER_PLANNING", "auto");
  if (name != "quick" && name != "specialised" && name != "auto") {
    fail(Cause::invalid_argument, "SKIPPER_PLANNING is '{}'; it must be auto, specialised or quick", name);
  }
  return name == "quick" ? Planning::quick : name == "specialised" ? Planning::specialised : planning;
}

void check_takes_callbacks(const Problem& problem) {
  if (problem.input_layout == Layout::planar || problem.output_layout == Layout::planar) {
    fail(Cause::unsupported, "a plan with a planar side cannot have callbacks");
  }
  if (problem.precision == Precision::bf16 || precision_of(problem, Side::input) != problem.precision) {
    fail(Cause::unsupported, "a plan in bf16, or whose input has a precision of its own, cannot have callbacks");
  }
}

std::shared_ptr<const Design> design_for(const Problem& problem, const Options& options, const Machine& machine,
                                         const Tuning& tuning) {
  const Intent intent(problem, options, machine);
  return design(intent.problem, machine, intent.extras, tuning);
}

Prepared prepare(const Problem& problem, const Options& options, const Device& device, const Tuning& tuning) {
  const Intent intent(problem, options, device.machine());
  if (is_convolution(problem.kind) && options.spectrum.empty() && !options.deferred.spectrum)
    fail(Cause::invalid_argument, "a convolution needs a spectrum in its options, or a deferred one");
  const TableSource tables = [&](const Table& table) { return compute_table(table, problem, options); };
  const Planning planning = resolved(options.planning);
  Prepared prepared{design(intent.problem, device.machine(), intent.extras, tuning), {}};
  const auto& [schedule, kernels, sweeps, direct, usage] = *prepared.design;
  check_room_for_tables(schedule);
  try {
    if (direct) {
      prepared.executor = cpu::make_executor(*direct);
    } else if (kernels.empty()) {
      prepared.executor = cpu::make_executor(sweeps, schedule.precision, tables, schedule.work_bytes);
    } else {
      prepared.executor = gpu::make_executor({.plans = kernels,
                                              .usage = usage,
                                              .device = static_cast<const gpu::Device&>(device),
                                              .options = options,
                                              .tables = tables,
                                              .table_bytes = table_bytes(schedule, schedule.precision)},
                                             planning, intent.extras.load_callback || intent.extras.store_callback);
    }
  } catch (const std::bad_alloc&) {
    fail(Cause::out_of_memory, "the host ran out of memory for the plan, whose tables take {} bytes to compute",
         table_bytes(schedule, Precision::f64));
  }
  return prepared;
}

}  // namespace skipper
