#include "gpu/launch/general_program.hpp"

#include <fmt/core.h>

#include <cstring>

#include "gpu/launch/general_terms.hpp"
#include "gpu/plan/general_choice.hpp"
#include "math/constants.hpp"

namespace skipper::gpu {
namespace {

using kernel::EndCode;
using kernel::GeneralStage;

unsigned bits_of(const LoweredPass& lowered, End end) {
  using namespace kernel;
  const Steps& steps = lowered.program.steps[end];
  const auto bit = [](bool is_set, StepBit step) { return is_set ? unsigned{step} : 0U; };
  return bit(steps.format == Steps::real, kernel::is_real) | bit(steps.format == Steps::complex, is_complex) |
         bit(scalar_bytes(lowered.pass.ends[end].precision) == 2, is_half) | bit(steps.non_temporal, is_non_temporal) |
         bit(steps.hermitian, is_hermitian) | bit(steps.hermitian_rows, has_hermitian_rows) |
         bit(steps.limits, has_limit) | bit(steps.multiplies, has_factors) | bit(steps.twiddles, has_twiddle) |
         bit(steps.maps, has_map) | bit(steps.map.twists, has_twist) |
         bit(lowered.program.convolves, ends_convolution) | bit(steps.precision == Steps::packed, kernel::is_packed);
}

/// The table of kernel::PrimeRoots, with the very constants of the unrolled butterfly.
template <class Real>
std::vector<std::byte> prime_roots(int prime) {
  std::vector<Complex<Real>> circle(prime);
  for (int k = 0; k < prime; ++k) circle[k] = circle_point<Real>(k, prime);
  std::vector<Complex<Real>> roots;
  for (int first = 1; first <= prime / 2; first += kernel::prime_outputs) {
    for (int n = 1; n <= prime / 2; ++n) {
      for (int k = first; k < first + kernel::prime_outputs; ++k) roots.push_back(circle[n * k % prime]);
    }
  }
  return bytes_of(raw(roots.data(), roots.size()));
}

/// Those of kernel::InnerRoots.
template <class Real>
std::vector<Complex<Real>> inner_roots(const kernel::Program& program, int radix) {
  const auto [period, terms, has_few_inputs] = program.sum;
  std::vector<Complex<Real>> roots;
  for (int m = 0; m < (has_few_inputs ? radix : terms); ++m) {
    for (int r = 0; r < (has_few_inputs ? terms : radix); ++r)
      roots.push_back(unit_point<Real>(r * m * (program.length / radix), period));
  }
  return roots;
}

template <class Item>
void append(std::string& words, const Item& item) {
  words += raw(&item, 1);
}

template <class Real>
class PassWriter {
 public:
  PassWriter(const LoweredPass& lowered, const kernel::Arguments<Real>& arguments, const Device& device)
      : lowered_(lowered), arguments_(arguments), device_(device) {}

  GeneralProgram write() {
    add_heading();
    for (std::size_t number = 0; number < lowered_.stages.size(); ++number) add_stage(number);
    follow_with(GeneralStage::end);

    kernel::GeneralTiling& tiling = program_.tiling;
    tiling.program_words = static_cast<int>(words_.size() / sizeof(kernel::ProgramWord));
    for (const kernel::Range& loop :
         std::span(arguments_.ranges).subspan(kernel::max_axes, lowered_.program.loop_count)) {
      if (loop.length == 1 && loop.tile == 1) continue;
      append(words_, loop);
      ++tiling.loop_count;
    }
    tiling.spectrum_entry_bytes = sizeof(Real) * (lowered_.program.spectrum.real ? 1 : 2);
    tiling.cluster_blocks = lowered_.pass.cluster_blocks;
    std::ranges::copy(fields_.shifts, tiling.tiled_shifts);
    tiling.spare_bits = fields_.spare_bits;
    tiling.program = static_cast<const kernel::ProgramWord*>(keep(words_, [&] { return bytes_of(words_); }));
    return std::move(program_);
  }

 private:
  const void* keep(const std::string& key, const std::function<std::vector<std::byte>()>& contents) {
    return program_.constants.emplace_back(device_.constants(key, contents)).get();
  }

  void add_heading() {
    const kernel::Program& given = lowered_.program;
    const auto middle = std::ranges::find(lowered_.stages, 1, &kernel::Stage::convolves);
    kernel::GeneralPass pass{
        .spectrum_digits = {},
        .spectrum_digit_count = given.spectrum_digit_count,
        .axis_count = given.axis_count,
        .length = given.length,
        .spectrum = given.spectrum,
        .deferred = arguments_.deferred,
        .frequency_step = given.spectrum.hermitian ? middle->own.weight * arguments_.ranges[0].twiddle_weight : 0,
        .sum = given.sum,
        .sums_real_values = !given.sum.has_few_inputs && given.steps[load_end].format == kernel::Steps::real,
        .slots = arguments_.slots,
        .slot_stride = static_cast<unsigned>(lowered_.slot_stride),
        .slot_modulus = given.spectrum_digit_count > 1 ? static_cast<unsigned>(given.spectrum_digits[0].extent) : 0,
        .spare_bits = fields_.spare_bits};
    for (int d = 0, lower = 0; d < given.spectrum_digit_count; ++d) {
      const kernel::Digit& digit = given.spectrum_digits[d];
      const int stride = digit.kind == kernel::Digit::permuted ? 0 : digit.read_stride;
      pass.spectrum_digits[d] = {reciprocal_of(digit.extent), static_cast<unsigned>(stride - lower)};
      lower = digit.extent * stride;
    }
    append(words_, pass);
  }

  void add_stage(std::size_t number) {
    const PlacedStage placed(lowered_, number);
    const kernel::Stage& stage = placed.stage;
    const bool loads = number == 0;
    const bool stores = number + 1 == lowered_.stages.size();
    program_.tile_bytes = std::max(
        {program_.tile_bytes, lowered_.shared_bytes, placed.extra_values * static_cast<int>(sizeof(Complex<Real>))});
    if (loads) add_end(placed, load_end);
    if (stage.real_step && !loads && !stores) {
      add<unsigned long long>(header(GeneralStage::real_in_tile, stage), placed.in_spectrum());
    } else if (stage.sums) {
      add_sums(placed);
    } else if (!stage.real_step && !stage.copies) {
      add_butterflies(placed, stage.twiddles_before, stage.twiddles_after && !turns_round(stage));
      const auto task = lowered_.program.spectrum.deferred ? GeneralStage::deferred_spectrum : GeneralStage::spectrum;
      if (stage.convolves) add<unsigned long long>(header(task, stage), placed.in_spectrum());
      if (stage.zero_slot != 0) {
        GeneralStage product = header(GeneralStage::rader, stage);
        product.spectrum_step = static_cast<int64_t>(stage.zero_slot) * stage.own.read_stride;
        add<void>(product, placed.in_tile());
      }
      if (turns_round(stage)) add_butterflies(placed, false, stage.twiddles_after);
    }
    if (stores) add_end(placed, store_end);
    follow_with(GeneralStage::barrier);
    if (stage.exchanges) {
      GeneralStage exchange = header(GeneralStage::exchange, stage);
      const int share = stage.radix / lowered_.pass.cluster_blocks;
      exchange.radix /= share;
      exchange.butterflies *= share;
      exchange.stride *= share;
      add<void>(exchange, placed.exchanged());
    }
  }

  void add_sums(const PlacedStage& placed) {
    const kernel::Stage& stage = placed.stage;
    const bool is_inner = stage.sums == kernel::Stage::inner_sums;
    GeneralStage sums = header(is_inner ? GeneralStage::inner_sums : GeneralStage::outer_sums, stage);
    sums.table = arguments_.twiddles;
    if (is_inner) {
      const std::vector<Complex<Real>> roots = inner_roots<Real>(lowered_.program, stage.radix);
      const std::string key(raw(roots.data(), roots.size()));
      sums.table = keep(key, [&] { return bytes_of(key); });
    }
    add<void>(sums, placed.in_tile());
  }

  void add_butterflies(const PlacedStage& placed, bool twiddles_before, bool twiddles_after) {
    const kernel::Stage& stage = placed.stage;
    if (stage.radix == 1) return;
    const std::vector<DigitWeights> digits = placed.in_tile();
    if (!is_looped_prime(stage.radix)) {
      GeneralStage butterflies = header(GeneralStage::butterflies_of_radix, stage);
      butterflies.twiddles = twiddles_before  ? GeneralStage::before
                             : twiddles_after ? GeneralStage::after
                                              : GeneralStage::never;
      return add<void>(butterflies, digits);
    }
    if (twiddles_before) add<void>(header(GeneralStage::twiddle, stage), digits);
    // Its threads share out the butterflies in a way of their own.
    follow_with(GeneralStage::barrier);
    GeneralStage prime = header(GeneralStage::prime, stage);
    prime.table =
        keep(fmt::format("{} prime {}", sizeof(Real), stage.radix), [&] { return prime_roots<Real>(stage.radix); });
    add<void>(prime, digits);
    follow_with(GeneralStage::barrier);
    if (twiddles_after) add<void>(header(GeneralStage::twiddle, stage), digits);
  }

  void add_end(const PlacedStage& placed, End end) {
    const kernel::Digit& own = placed.stage.own;
    const kernel::Range& range = arguments_.ranges[own.dimension];
    const int loop = own.dimension - kernel::max_axes;
    const kernel::Steps& steps = lowered_.program.steps[end];
    kernel::GeneralEnd<Real> described{
        .stride = range.stride[end],
        .weight = range.weight[end],
        .twiddle_weight = range.twiddle_weight,
        .dimension = own.dimension,
        .index_step = own.weight,
        .tiled_shift = loop < 0 ? 0 : fields_.shifts[loop],
        .tiled_mask = loop < 0 ? 0 : fields_.masks[loop],
        .code = code_for(lowered_.pass, end, sizeof(Real) == sizeof(float) ? Precision::f32 : Precision::f64),
        .scale = arguments_.scale,
        .factors_sign = static_cast<Real>(steps.conjugates_factors ? -1 : 1),
        .steps = bits_of(lowered_, end),
        .precision = steps.precision,
        .map = steps.map,
        .memory = arguments_.memory[end]};
    long long& limit = described.memory.limit;
    if (!steps.limits)
      limit = steps.hermitian && !steps.hermitian_rows ? described.memory.hermitian_length / 2 + 1 : INT64_MAX;
    if (described.code != EndCode::rare) limit = std::min<long long>(limit, INT32_MAX);
    const GeneralStage stage = header(end == load_end ? GeneralStage::load : GeneralStage::store, placed.stage);
    described.code == EndCode::rare ? add<unsigned long long>(stage, placed.at(end), described)
                                    : add<unsigned>(stage, placed.at(end), described);
  }

  [[nodiscard]] GeneralStage header(GeneralStage::Task task, const kernel::Stage& stage) const {
    return {.task = task,
            .radix = stage.radix,
            .next = GeneralStage::next_stage,
            .bytes = 0,
            .butterflies = stage.butterflies,
            .term_count = 0,
            .irregular_kind = stage.reverses_digits ? kernel::Digit::digit_reversed
                              : stage.permutes      ? kernel::Digit::permuted
                                                    : kernel::Digit::whole,
            .stride = stage.own.read_stride,
            .table = arguments_.twiddles ? arguments_.twiddles + stage.twiddle_offset : nullptr,
            .twiddle_count = stage.twiddle_count,
            .twiddles = GeneralStage::never,
            .real_step = stage.real_step,
            .convolves = stage.convolves,
            .spectrum_step = stage.own.weight * arguments_.ranges[0].spectrum_stride};
  }

  /// With terms of kernel::MemoryTerm<Unsigned>, or for void of kernel::Term.
  template <class Unsigned>
  void add(GeneralStage stage, std::span<const DigitWeights> digits, const auto&... described) {
    constexpr bool is_in_tile = std::is_void_v<Unsigned>;
    std::string rest;
    (append(rest, described), ...);
    for (const auto& term : terms_of<std::conditional_t<is_in_tile, unsigned, Unsigned>>(digits)) {
      is_in_tile ? append<kernel::Term>(rest, term) : append(rest, term);
      ++stage.term_count;
    }
    stage.bytes = static_cast<int>(sizeof stage + rest.size());
    last_stage_ = words_.size();
    append(words_, stage);
    words_ += rest;
  }

  void follow_with(GeneralStage::Next next) {
    std::memcpy(&words_[last_stage_ + offsetof(GeneralStage, next)], &next, sizeof next);
  }

  const LoweredPass& lowered_;
  const kernel::Arguments<Real>& arguments_;
  const Device& device_;
  TiledFields fields_{kernel_dimensions(lowered_.pass)};
  GeneralProgram program_{};
  std::string words_;
  std::size_t last_stage_ = 0;
};

}  // namespace

template <class Real>
GeneralProgram general_program(const LoweredPass& lowered, const kernel::Arguments<Real>& arguments,
                               const Device& device) {
  return PassWriter<Real>(lowered, arguments, device).write();
}

template GeneralProgram general_program(const LoweredPass&, const kernel::Arguments<float>&, const Device&);
template GeneralProgram general_program(const LoweredPass&, const kernel::Arguments<double>&, const Device&);

}  // namespace skipper::gpu
