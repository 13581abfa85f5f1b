#include "gpu/plan/lowering.hpp"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "gpu/plan/draft.hpp"
#include "gpu/plan/packing.hpp"

namespace skipper::gpu {
namespace {

// Kernels cannot include the model, so they have these numbers again.
static_assert(kernel::max_axes == max_pass_axes && kernel::largest_inner_sum == DirectSum::largest_digit);
static_assert(kernel::Steps::f16 == int(Precision::f16) && kernel::Steps::f32 == int(Precision::f32) &&
              kernel::Steps::f64 == int(Precision::f64) && kernel::Steps::bf16 == int(Precision::bf16) &&
              kernel::Steps::i8 == int(Precision::i8) && kernel::Steps::u8 == int(Precision::u8) &&
              kernel::Steps::i16 == int(Precision::i16) && kernel::Steps::u16 == int(Precision::u16));
static_assert(kernel::Steps::complex == int(Format::complex) && kernel::Steps::real == int(Format::real) &&
              kernel::Steps::real_pair == int(Format::real_pair));

/// Neighbours that count on where the other stops become one digit, which saves each thread a division.
void add_digit(kernel::Stage& stage, const kernel::Digit& digit) {
  using kernel::Digit;
  stage.reverses_digits |= digit.kind == Digit::digit_reversed;
  stage.permutes |= digit.kind == Digit::permuted;
  if (stage.digit_count > 0) {
    Digit& lower = stage.digits[stage.digit_count - 1];
    const auto continues = [&](int Digit::* step) { return digit.*step == lower.*step * lower.extent; };
    if (lower.kind == Digit::whole && digit.kind == Digit::whole && lower.dimension == digit.dimension &&
        std::ranges::all_of(
            std::array{&Digit::weight, &Digit::twiddle_weight, &Digit::read_stride, &Digit::write_stride}, continues)) {
      lower.extent *= digit.extent;
      return;
    }
  }
  stage.digits[stage.digit_count++] = digit;
}

/// A batch is unrolled, which takes compile time, so only stages that wait for device memory have one.
int batch_of(const kernel::Stage& stage, const KernelChoice& choice, bool waits) {
  const auto thread_butterflies = static_cast<int>(divide_up(stage.butterflies, choice.threads));
  if (stage.exchanges) return thread_butterflies;
  // A real step has one butterfly more than half of its axis, which is not worth a batch of its own.
  const int fair = std::max(1, (choice.thread_values + stage.radix / 4) / stage.radix) + (stage.real_step ? 1 : 0);
  constexpr int roots_at_once = 3;
  const int most = waits ? fair : stage.real_step ? std::min(fair, roots_at_once) : 1;
  return static_cast<int>(divide_up(thread_butterflies, divide_up(thread_butterflies, most)));
}

/// Rolled, a prime is slower for each value. That pays once the large ones would not fit the instruction cache
/// together.
void roll_primes(std::span<kernel::Stage> stages) {
  constexpr int largest_composite = 32;
  constexpr int cached_instructions = 8192;
  int instructions = 0;
  for (const kernel::Stage& stage : stages)
    instructions +=
        stage.radix > largest_composite && !stage.sums ? stage.radix * stage.radix * (1 + stage.convolves) : 0;
  for (kernel::Stage& stage : stages)
    stage.rolls = stage.radix > largest_composite && instructions > cached_instructions;
}

/// In sixths of the axis, so that all lengths with the same padding share a kernel.
int index_bound(const TiledPass& pass, End end) {
  const Access& access = pass.ends[end];
  const Dimension& axis = pass.axes[0];
  if (pass.direct_sum && pass.direct_sum->few == end) return pass.direct_sum->digit;
  const bool halved = access.hermitian && access.hermitian->period == 1;
  const int64_t limit =
      halved ? access.hermitian->length / 2 + 1 : access.limit.value_or(std::numeric_limits<int64_t>::max());
  for (const int sixths : {2, 3, 4}) {
    const int64_t bound = divide_up(axis.length * sixths, 6);
    if (bound * axis.weight[end] >= limit) return static_cast<int>(bound);
  }
  return static_cast<int>(axis.length);
}

kernel::MapSteps map_steps_of(const Map& map, bool whole_line) {
  const auto& [real, imaginary] = map.parts;
  return {.step = {real.begin < real.end ? real.step : 0, imaginary.begin < imaginary.end ? imaginary.step : 0},
          .negated = {real.negated, imaginary.negated},
          .turned_step = map.turned_step,
          .turn_negates = map.turn_negates,
          .turn_skips = map.turn_skips,
          .windows = map.window.has_value(),
          .twists = map.twist.has_value(),
          .bounds = whole_line ? bounds_of<int>(map) : kernel::MapBounds<int>{},
          .fixed_stride = map.stride == 1 || map.stride == 2 ? static_cast<int>(map.stride) : 0};
}

kernel::Steps steps_of(const TiledPass& pass, const std::vector<TiledDimension>& dimensions, End end) {
  const Access& access = pass.ends[end];
  const int64_t weight = pass.axes[0].weight[end];
  const int fixed_weight = weight <= (access.format == Format::real_pair ? 2 : 1) ? static_cast<int>(weight) : -1;
  const bool whole_line = fixed_weight > 0 && has_whole_lines(pass, end);
  kernel::Steps steps{.precision = is_packed(access) ? kernel::Steps::packed : static_cast<int>(access.precision),
                      .format = static_cast<int>(access.format),
                      .adjacent = is_interleaved(access) && !(access.map && access.format == Format::real_pair),
                      .limits = access.limit.has_value(),
                      .hermitian = access.hermitian.has_value(),
                      .hermitian_rows = access.hermitian && access.hermitian->period > 1,
                      .multiplies = access.factors.has_value(),
                      .conjugates_factors = access.conjugate_factors,
                      .twiddles = access.twiddle_period != 0,
                      .index_bound = index_bound(pass, end),
                      .fixed_weight = fixed_weight,
                      .whole_line = whole_line,
                      .non_temporal = pass.non_temporal[end],
                      .fixed_dimension = -1,
                      .fixed_stride = 0,
                      .maps = access.map.has_value(),
                      .map = access.map ? map_steps_of(*access.map, whole_line) : kernel::MapSteps{}};
  // Only the unit stride is fixed, so that padding and placement leave the kernel as it is.
  const int unit = steps.adjacent || fixed_weight == 2 ? 2 : 1;
  const auto found = std::ranges::find(dimensions, unit, [&](const Dimension& d) { return d.stride[end]; });
  if (found != dimensions.end()) {
    steps.fixed_dimension = static_cast<int>(found - dimensions.begin());
    steps.fixed_stride = unit;
  }
  return steps;
}

/// An SM has four register files, and gives registers out in eights.
bool has_tight_room(int blocks, const KernelChoice& choice, int shared_bytes, const Machine& machine) {
  const int64_t threads = round_up(int64_t{blocks} * choice.threads, int64_t{4} * machine.warp_threads);
  return threads * round_up(choice.tight_registers, 8) <= machine.sm_registers &&
         occupancy_of(choice.threads, 1, shared_bytes, machine) >= blocks;
}

}  // namespace

int occupancy_of(int threads, int registers, int64_t shared_bytes, const Machine& machine) {
  constexpr int reserved_block_bytes = 1024;
  const auto by_memory = static_cast<int>(machine.sm_bytes / (shared_bytes + reserved_block_bytes));
  return std::max(1, std::min({machine.sm_registers / (registers * threads), by_memory, machine.sm_threads / threads}));
}

LoweredPass lower(const TiledPass& pass, const KernelChoice& choice, Precision computed, Machine machine) {
  machine.block_bytes -= kernel::general_program_bytes;
  Draft draft(pass, choice);
  LoweredPass lowered{pass};
  lowered.shared_bytes = pad_tile(draft, pass, computed, machine, lowered.bank_cycles) * value_bytes(computed);

  if (draft.rader) {
    lowered.slots = draft.rader->slots();
    lowered.slot_stride = std::ranges::find(draft.digits, kernel::Digit::permuted, &DraftDigit::kind)->read_stride;
  }

  int twiddles = 0;
  for (const DraftStage& drafted : draft.stages) {
    kernel::Stage& stage = lowered.stages.emplace_back(drafted.stage);
    const bool twists = stage.real_step && &drafted == &draft.stages.back() && pass.ends[store_end].map &&
                        pass.ends[store_end].map->twist;
    const bool looks_up = stage.copies && draft.rader;
    stage.batch = batch_of(stage, choice, lowered.stages.size() == 1 || twists || looks_up);
    stage.twiddle_offset = twiddles;
    twiddles += stage.twiddle_count * binary_powers(stage.radix);
    stage.own = drafted.own;
    for (const DraftDigit& digit : drafted.digits) add_digit(stage, digit);
  }

  roll_primes(lowered.stages);

  kernel::Program& program = lowered.program;
  program.threads = choice.threads;
  program.cluster_blocks = pass.cluster_blocks;
  program.stage_count = static_cast<int>(lowered.stages.size());
  program.axis_count = static_cast<int>(pass.axes.size());
  program.loop_count = static_cast<int>(draft.dimensions.size()) - kernel::max_axes;
  program.length = static_cast<int>(pass.axes[0].length);
  program.convolves = convolves(pass.operation);
  program.backwards = pass.backwards;
  program.prefetches = pass.prefetches;
  program.unit_spectrum_stride = pass.axes[0].spectrum_stride == 1;
  if (const DeferredSpectrum* spectrum = deferred_spectrum(pass))
    program.spectrum = {.deferred = true, .real = spectrum->real, .hermitian = spectrum->hermitian_length != 0};
  if (const auto& sum = pass.direct_sum)
    program.sum = {static_cast<int>(sum->period), sum->terms, sum->few == load_end};
  for (const End end : both_ends) program.steps[end] = steps_of(pass, draft.dimensions, end);
  if (has_real_step(pass.operation)) {
    for (const DraftDigit& digit : draft.digits) {
      if (digit.dimension == 0) program.spectrum_digits[program.spectrum_digit_count++] = digit;
    }
  }

  constexpr int most_occupancy = 16;
  lowered.occupancy =
      std::min(most_occupancy, occupancy_of(choice.threads, choice.registers, lowered.shared_bytes, machine));
  // Where an SM has only one or two blocks, another gains more than a few spills lose.
  constexpr int ample_occupancy = 3;
  if (lowered.occupancy < ample_occupancy &&
      has_tight_room(lowered.occupancy + 1, choice, lowered.shared_bytes, machine))
    ++lowered.occupancy;
  return lowered;
}

bool fits_32_bits(const TiledPass& pass) {
  for (const End end : both_ends) {
    const Access& access = pass.ends[end];
    double offset =
        access.hermitian && access.hermitian->period > 1
            ? std::abs(static_cast<double>(access.hermitian->stride) * static_cast<double>(access.hermitian->length))
            : 0;
    double position = 0;
    double entry = 0;
    for (std::size_t d = 0; const TiledDimension& dimension : kernel_dimensions(pass)) {
      // Threads past the end of a short tile work out addresses too, which they then leave alone.
      const auto extent = static_cast<double>(d++ < kernel::max_axes ? dimension.length + 1 : dimension.tile - 1);
      offset += extent * std::abs(static_cast<double>(dimension.stride[end]));
      entry += extent * std::abs(static_cast<double>(dimension.spectrum_stride));
      position += static_cast<double>(dimension.length * (dimension.weight[load_end] + dimension.weight[store_end]));
    }
    if (const DeferredSpectrum* spectrum = deferred_spectrum(pass)) {
      entry += static_cast<double>(spectrum->hermitian_length) *
               (2 + std::abs(static_cast<double>(spectrum->hermitian_stride)));
    }
    // A map's index is at most twice a position, or the length of its line more than that.
    if (access.map) offset += 4 * (position + 2) * std::max(1.0, std::abs(static_cast<double>(access.map->stride)));
    constexpr double margin = 16;  // Four for quarter turns, and four more for a twiddle on a padded axis.
    const double largest = std::max({offset, 2 * position, entry, margin * static_cast<double>(access.twiddle_period)});
    if (largest > std::numeric_limits<int>::max()) return false;
  }
  return true;
}

std::string to_string(const LoweredPass& lowered) {
  std::vector<std::string> stages;
  for (const kernel::Stage& stage : lowered.stages) {
    const char* real_step = stage.convolves                                 ? "real convolve"
                            : stage.real_step == kernel::Stage::postprocess ? "r2c"
                                                                            : "c2r";
    stages.push_back(stage.real_step ? real_step
                     : stage.copies  ? "copy"
                                     : fmt::format("{}{}", stage.radix,
                                                  stage.convolves        ? " convolve"
                                                   : stage.sums           ? " sums"
                                                   : stage.zero_slot != 0 ? " Rader"
                                                                          : ""));
    if (stage.exchanges) stages.back() += fmt::format(" across {} blocks", lowered.program.cluster_blocks);
  }
  return fmt::format("stages {}; {} threads; {} bytes shared; occupancy {}; {:.2f} bank cycles",
                     fmt::join(stages, ", "), lowered.program.threads, lowered.shared_bytes, lowered.occupancy,
                     lowered.bank_cycles);
}

}  // namespace skipper::gpu
