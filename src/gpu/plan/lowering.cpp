#include "gpu/plan/lowering.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "gpu/plan/draft.hpp"
#include "model/factors.hpp"

namespace skipper::gpu {
namespace {

kernel::Digit finished(kernel::Digit digit) {
  digit.reciprocal = static_cast<int>(divide_up(int64_t{1} << 32, digit.extent));
  return digit;
}

/// Neighbours that count on where the other stops become one digit, which saves each thread a division.
void add_digit(kernel::Stage& stage, const kernel::Digit& digit) {
  using kernel::Digit;
  stage.reverses_digits |= digit.kind == Digit::digit_reversed;
  if (stage.digit_count > 0) {
    Digit& lower = stage.digits[stage.digit_count - 1];
    const auto continues = [&](int Digit::* step) { return digit.*step == lower.*step * lower.extent; };
    if (lower.kind == Digit::whole && digit.kind == Digit::whole && lower.dimension == digit.dimension &&
        std::ranges::all_of(
            std::array{&Digit::weight, &Digit::twiddle_weight, &Digit::read_stride, &Digit::write_stride}, continues)) {
      lower.extent *= digit.extent;
      lower = finished(lower);
      return;
    }
  }
  stage.digits[stage.digit_count++] = finished(digit);
}

/// A batch is unrolled, which takes compile time, so only stages that wait for device memory have one.
int batch_of(const kernel::Stage& stage, const Choice& choice, bool waits) {
  const auto rounds = static_cast<int>(divide_up(stage.butterflies, choice.threads));
  if (stage.exchanges) return rounds;
  // A mix has one butterfly more than half of its axis, which is not worth a batch of its own.
  const int fair = std::max(1, (choice.thread_values + stage.radix / 4) / stage.radix) + (stage.real_step ? 1 : 0);
  constexpr int roots_at_once = 3;
  const int most = waits ? fair : stage.real_step ? std::min(fair, roots_at_once) : 1;
  return static_cast<int>(divide_up(rounds, divide_up(rounds, most)));
}

/// Half of the axis where that is enough, so that all lengths with the same padding share a kernel.
int index_bound(const Pass& pass, kernel::End end) {
  const Access& access = access_at(pass, end);
  const Dimension& axis = pass.axes[0];
  const bool halved = access.hermitian && access.hermitian->period == 1;
  const int64_t limit =
      halved ? access.hermitian->length / 2 + 1 : access.limit.value_or(std::numeric_limits<int64_t>::max());
  const int64_t half = divide_up(axis.length, 2);
  return static_cast<int>(half * weight_at(axis, end) >= limit ? half : axis.length);
}

kernel::MapSteps map_steps_of(const Map& map, bool whole_line) {
  const auto& [real, imaginary] = map.parts;
  return {.step = {real.begin < real.end ? real.step : 0, imaginary.begin < imaginary.end ? imaginary.step : 0},
          .negated = {real.negated, imaginary.negated},
          .turned_step = map.turned_step,
          .turn_negates = map.turn_negates,
          .windows = map.window.has_value(),
          .twists = map.twist.has_value(),
          .bounds = whole_line ? bounds_of<int>(map) : kernel::MapBounds<int>{},
          .fixed_stride = map.stride == 1 || map.stride == 2 ? static_cast<int>(map.stride) : 0};
}

kernel::Steps steps_of(const Pass& pass, const std::vector<Dimension>& dimensions, kernel::End end) {
  const Access& access = access_at(pass, end);
  const int64_t weight = weight_at(pass.axes[0], end);
  const int fixed_weight = weight <= (access.format == Format::real_pair ? 2 : 1) ? static_cast<int>(weight) : -1;
  const bool whole_line = fixed_weight > 0 && std::ranges::all_of(pass.loops, [&](const Dimension& loop) {
                            return weight_at(loop, end) == 0;
                          });
  kernel::Steps steps{.precision = static_cast<int>(access.precision),
                      .format = static_cast<int>(access.format),
                      .adjacent = access.format != Format::real && access.imaginary_offset == 1 &&
                                  !(access.map && access.format == Format::real_pair),
                      .limits = access.limit.has_value(),
                      .hermitian = access.hermitian.has_value(),
                      .hermitian_rows = access.hermitian && access.hermitian->period > 1,
                      .multiplies = access.factors.has_value(),
                      .conjugates_factors = access.conjugate_factors,
                      .twiddles = access.twiddle_period != 0,
                      .index_bound = index_bound(pass, end),
                      .fixed_weight = fixed_weight,
                      .whole_line = whole_line,
                      .non_temporal = !access.in_cache && (pass.load.in_cache || pass.store.in_cache),
                      .fixed_dimension = -1,
                      .fixed_stride = 0,
                      .maps = access.map.has_value(),
                      .map = access.map ? map_steps_of(*access.map, whole_line) : kernel::MapSteps{}};
  // Only the unit stride is fixed, so that padding and placement leave the kernel as it is.
  const int unit = steps.adjacent || fixed_weight == 2 ? 2 : 1;
  const auto found = std::ranges::find(dimensions, unit, [&](const Dimension& d) { return stride_at(d, end); });
  if (found != dimensions.end()) {
    steps.fixed_dimension = static_cast<int>(found - dimensions.begin());
    steps.fixed_stride = unit;
  }
  return steps;
}

}  // namespace

Lowered lower(const Pass& pass, const Choice& choice, Precision computed, const Machine& machine) {
  const std::vector<Dimension> dimensions = kernel_dimensions(pass);
  Draft stages = draft(pass, dimensions, choice);
  Lowered lowered;
  lowered.shared_bytes = lay_out(stages, pass, computed, machine, lowered.bank_cycles) * value_bytes(computed);

  int twiddles = 0;
  for (const DraftStage& drafted : stages.stages) {
    kernel::Stage& stage = lowered.stages.emplace_back(drafted.stage);
    const bool twists = stage.real_step && &drafted == &stages.stages.back() && pass.store.map && pass.store.map->twist;
    stage.batch = batch_of(stage, choice, lowered.stages.size() == 1 || twists);
    stage.twiddle_offset = twiddles;
    twiddles += stage.twiddle_count * binary_powers(stage.radix);
    stage.own = finished(drafted.own);
    for (const DraftDigit& digit : drafted.digits) add_digit(stage, digit);
  }

  kernel::Program& program = lowered.program;
  program.threads = choice.threads;
  program.cluster_blocks = pass.cluster_blocks;
  program.stage_count = static_cast<int>(lowered.stages.size());
  program.axis_count = static_cast<int>(pass.axes.size());
  program.loop_count = static_cast<int>(dimensions.size()) - kernel::max_axes;
  program.length = static_cast<int>(pass.axes[0].length);
  program.convolves = convolves(pass.operation);
  program.unit_spectrum_stride = pass.axes[0].spectrum_stride == 1;
  for (const auto end : {kernel::load_end, kernel::store_end}) program.steps[end] = steps_of(pass, dimensions, end);
  if (has_real_step(pass.operation)) {
    for (const DraftDigit& digit : stages.digits) {
      if (digit.dimension == 0) program.spectrum_digits[program.spectrum_digit_count++] = finished(digit);
    }
  }

  constexpr int reserved_block_bytes = 1024;
  constexpr int most_occupancy = 16;
  const int by_registers = machine.sm_registers / (choice.registers * choice.threads);
  const auto by_memory = static_cast<int>(machine.sm_bytes / (lowered.shared_bytes + reserved_block_bytes));
  lowered.occupancy =
      std::max(1, std::min({by_registers, by_memory, machine.sm_threads / choice.threads, most_occupancy}));
  return lowered;
}

std::string to_string(const Lowered& lowered) {
  std::vector<std::string> stages;
  for (const kernel::Stage& stage : lowered.stages) {
    const char* hermitian = stage.convolves                                 ? "real convolve"
                            : stage.real_step == kernel::Stage::postprocess ? "r2c"
                                                                            : "c2r";
    stages.push_back(stage.real_step ? hermitian
                     : stage.copies  ? "copy"
                                     : fmt::format("{}{}", stage.radix, stage.convolves ? " convolve" : ""));
    if (stage.exchanges) stages.back() += fmt::format(" across {} blocks", lowered.program.cluster_blocks);
  }
  return fmt::format("{}; stages {}; {} threads; {} bytes shared; occupancy {}; {:.2f} bank cycles",
                     lowered.kernel_name, fmt::join(stages, ", "), lowered.program.threads, lowered.shared_bytes,
                     lowered.occupancy, lowered.bank_cycles);
}

}  // namespace skipper::gpu
