#include "gpu/lowering.hpp"

#include <fmt/format.h>

#include "gpu/draft.hpp"
#include "model/factors.hpp"

namespace skipper::gpu {
namespace {

kernel::Digit finished(kernel::Digit digit) {
  digit.reciprocal = static_cast<int>(divide_up(int64_t{1} << 32, digit.extent));
  return digit;
}

kernel::Steps steps_of(const Pass& pass, const std::vector<Dimension>& dimensions, kernel::End end) {
  const Access& access = access_at(pass, end);
  kernel::Steps steps{.half = access.precision == Precision::f16,
                      .real = access.format == Format::real,
                      .real_elements = access.format != Format::complex,
                      .adjacent = access.format != Format::real && access.imaginary_offset == 1,
                      .limits = access.limit.has_value(),
                      .folds = access.fold.has_value(),
                      .folds_rows = access.fold && access.fold->period > 1,
                      .multiplies = access.factors.has_value(),
                      .conjugates_factors = access.conjugate_factors,
                      .twiddles = access.twiddle_period != 0,
                      .fixed_dimension = -1,
                      .fixed_stride = 0};
  // Only the unit stride is fixed, so that padding and placement leave the kernel as it is.
  const int unit = steps.adjacent ? 2 : 1;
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
  int held_values = choice.thread_values;
  for (const DraftStage& drafted : stages.stages) {
    kernel::Stage& stage = lowered.stages.emplace_back(drafted.stage);
    const auto rounds = static_cast<int>(divide_up(stage.butterflies, choice.threads));
    const int most = stage.scatters ? rounds : std::max(1, (choice.thread_values + stage.radix / 2) / stage.radix);
    stage.batch = static_cast<int>(divide_up(rounds, divide_up(rounds, most)));
    held_values = std::max(held_values, stage.batch * stage.radix);
    stage.twiddle_offset = twiddles;
    twiddles += stage.twiddle_count * binary_powers(stage.radix);
    stage.own = finished(drafted.own);
    for (const DraftDigit& digit : drafted.digits) stage.digits[stage.digit_count++] = finished(digit);
  }

  kernel::Program& program = lowered.program;
  program.threads = choice.threads;
  program.cluster_blocks = pass.cluster_blocks;
  program.stage_count = static_cast<int>(lowered.stages.size());
  program.axis_count = static_cast<int>(pass.axes.size());
  program.loop_count = static_cast<int>(dimensions.size()) - kernel::max_axes;
  program.length = static_cast<int>(pass.axes[0].length);
  program.convolves = pass.operation == Operation::convolve;
  for (const auto end : {kernel::load_end, kernel::store_end}) program.steps[end] = steps_of(pass, dimensions, end);
  if (pass.operation == Operation::untangle || pass.operation == Operation::tangle) {
    for (const DraftDigit& digit : stages.digits) {
      if (digit.dimension == 0) program.spectrum_digits[program.spectrum_digit_count++] = finished(digit);
    }
  }

  constexpr int reserved_block_bytes = 1024;
  constexpr int most_unit_blocks = 16;
  const int by_registers = machine.unit_registers / (registers_for(held_values, computed) * choice.threads);
  const auto by_memory = static_cast<int>(machine.unit_bytes / (lowered.shared_bytes + reserved_block_bytes));
  lowered.unit_blocks =
      std::max(1, std::min({by_registers, by_memory, machine.unit_threads / choice.threads, most_unit_blocks}));
  return lowered;
}

std::string to_string(const Lowered& lowered) {
  std::vector<std::string> stages;
  for (const kernel::Stage& stage : lowered.stages) {
    const bool mixes = stage.untangles || stage.tangles;
    stages.push_back(mixes              ? "mix"
                     : stage.radix == 1 ? "copy"
                                        : fmt::format("{}{}", stage.radix, stage.convolves ? " convolve" : ""));
    if (stage.scatters) stages.back() += fmt::format(" across {} blocks", lowered.program.cluster_blocks);
  }
  return fmt::format("stages {}; {} threads; {} bytes shared; {:.2f} bank cycles an access", fmt::join(stages, ", "),
                     lowered.program.threads, lowered.shared_bytes, lowered.bank_cycles);
}

}  // namespace skipper::gpu
