#include "gpu/launch/general_terms.hpp"

#include <bit>

namespace skipper::gpu {
namespace {

using kernel::Digit;

std::span<Digit> digits_of(kernel::Stage& stage) { return std::span(stage.digits).first(stage.digit_count); }

/// The places from the first frequency of a real axis to its last, with the Nyquist bin.
int spectrum_places(const kernel::Program& program) {
  int last = 0;
  for (const Digit& digit : std::span(program.spectrum_digits).first(program.spectrum_digit_count))
    last += (digit.extent - 1) * digit.read_stride;
  const Digit& highest = program.spectrum_digits[program.spectrum_digit_count - 1];
  return std::max(last, highest.extent * highest.read_stride) + 1;
}

}  // namespace

unsigned reciprocal_of(int extent) { return static_cast<unsigned>(divide_up(int64_t{1} << 32, extent)); }

TiledFields::TiledFields(std::span<const TiledDimension> dimensions) {
  const auto loops = dimensions.subspan(kernel::max_axes);
  for (std::size_t l = 0, shift = 0; l < loops.size(); ++l) {
    if (loops[l].tile == 1) continue;
    const auto bits = std::bit_width(static_cast<unsigned>(loops[l].tile - 1));
    shifts[l] = static_cast<int>(shift);
    masks[l] = (1U << bits) - 1;
    spare_bits |= 1U << (shift + bits);
    shift += bits + 1;
  }
}

PlacedStage::PlacedStage(const LoweredPass& lowered, std::size_t number)
    : stage(lowered.stages[number]),
      dimensions_(kernel_dimensions(lowered.pass)),
      fields_(dimensions_),
      cluster_blocks_(lowered.pass.cluster_blocks),
      has_frequencies_(lowered.program.spectrum.hermitian != 0) {
  if (number > 0) return;
  if (lowered.stages.size() > 1 && !stage.exchanges) {
    for (Digit& digit : digits_of(stage)) digit.read_stride = digit.write_stride;
    stage.own.read_stride = stage.own.write_stride;
    return;
  }
  // The specialised kernel keeps these values in registers. Here they are packed in the order of the threads.
  int places = stage.reverses_digits ? spectrum_places(lowered.program) : 1;
  for (Digit& digit : digits_of(stage)) {
    if (digit.kind == Digit::digit_reversed) continue;
    digit.read_stride = places;
    places *= digit.extent;
  }
  stage.own.read_stride = places;
  extra_values = places * stage.radix;
}

template <class Weigh>
std::vector<DigitWeights> PlacedStage::weights(const kernel::Stage& of, Weigh weigh) const {
  std::vector<DigitWeights> all;
  DigitWeights rank{cluster_blocks_, {}};
  for (const Digit& digit : std::span(of.digits).first(of.digit_count)) {
    DigitWeights& added = all.emplace_back(DigitWeights{digit.extent, {}});
    if (digit.kind == Digit::digit_reversed) added.of[DigitWeights::index] = 1;
    weigh(added.of, digit, dimensions_[digit.dimension]);
    if (digit.kind == Digit::across_cluster)
      std::ranges::transform(added.of, rank.of.begin(), [&](std::uint64_t sum) { return sum * digit.extent; });
    added.of[DigitWeights::place] = digit.kind == Digit::permuted ? 0 : digit.read_stride;
  }
  all.push_back(rank);
  return all;
}

std::vector<DigitWeights> PlacedStage::in_tile() const {
  return weights(stage, [](auto& of, const Digit& digit, auto&) {
    of[DigitWeights::entry] = digit.twiddle_weight;
    if (digit.kind == Digit::permuted) of[DigitWeights::index] = 1;
  });
}

std::vector<DigitWeights> PlacedStage::at(End end) const {
  return weights(stage, [&](auto& of, const Digit& digit, const TiledDimension& dimension) {
    const std::uint64_t weight = digit.weight;
    of[DigitWeights::offset] = weight * dimension.stride[end];
    of[DigitWeights::position] = weight * dimension.weight[end];
    if (digit.kind == Digit::permuted) of[DigitWeights::entry] = 1;
    if (digit.dimension == 0) of[DigitWeights::index] = weight;
    if (digit.dimension < kernel::max_axes) return;
    of[DigitWeights::twiddle_index] = weight * dimension.twiddle_weight;
    of[DigitWeights::tiled] = weight << fields_.shifts[digit.dimension - kernel::max_axes];
  });
}

std::vector<DigitWeights> PlacedStage::in_spectrum() const {
  return weights(stage, [&](auto& of, const Digit& digit, const TiledDimension& dimension) {
    const std::uint64_t weight = digit.weight;
    of[DigitWeights::offset] = weight * dimension.spectrum_stride;
    if (has_frequencies_) of[DigitWeights::twiddle_index] = weight * dimension.twiddle_weight;
    if (digit.dimension >= kernel::max_axes)
      of[DigitWeights::tiled] = weight << fields_.shifts[digit.dimension - kernel::max_axes];
  });
}

std::vector<DigitWeights> PlacedStage::exchanged() const {
  kernel::Stage moved = stage;
  Digit& lower = moved.digits[moved.digit_count++] = stage.own;
  lower.extent /= cluster_blocks_;
  return weights(moved, [](auto& of, const Digit& digit, auto&) { of[DigitWeights::entry] = digit.write_stride; });
}

template <class Unsigned>
std::vector<kernel::MemoryTerm<Unsigned>> terms_of(std::span<const DigitWeights> digits) {
  std::vector<kernel::MemoryTerm<Unsigned>> terms;
  DigitWeights lower{1, {}};
  int extent = 1;
  for (const DigitWeights& digit : digits) {
    if (digit.extent == 1) continue;
    auto added = digit.of;
    for (std::size_t sum = 0; sum < added.size(); ++sum) added[sum] -= lower.extent * lower.of[sum];
    lower = digit;
    if (terms.empty() || added != decltype(added){}) {
      const auto [place, entry, index, offset, position, twiddle_index, tiled] = added;
      const auto narrow = [](std::uint64_t sum) { return static_cast<unsigned>(sum); };
      terms.push_back({{.reciprocal = 0, .place = narrow(place), .entry = narrow(entry), .index = narrow(index)},
                       static_cast<Unsigned>(offset),
                       static_cast<Unsigned>(position),
                       static_cast<Unsigned>(twiddle_index),
                       narrow(tiled)});
      extent = 1;
    }
    extent *= digit.extent;
    terms.back().reciprocal = reciprocal_of(extent);
  }
  if (terms.empty()) terms.emplace_back();
  return terms;
}

template std::vector<kernel::MemoryTerm<unsigned>> terms_of(std::span<const DigitWeights>);
template std::vector<kernel::MemoryTerm<unsigned long long>> terms_of(std::span<const DigitWeights>);

}  // namespace skipper::gpu
