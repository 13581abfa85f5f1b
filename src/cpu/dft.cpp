#include "cpu/dft.hpp"

#include <algorithm>
#include <limits>

#include "cpu/processor.hpp"
#include "cpu/threads.hpp"
#include "infra/fail.hpp"

namespace skipper::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_prime(int radix) { return radix % 2 != 0 && radix % 3 != 0 && radix % 5 != 0 && radix % 7 != 0; }
static_assert(largest_prime < 11 * 11);

/// Vector operations for each point of a stage: the butterfly's, and those of a load and a store with twiddles.
double stage_cost(int radix, const Kernels& kernels, Form form, bool last) {
  const bool paired = form == Form::pairs;
  if (form != Form::tile) {
    if (radix > largest_row_radix) return infinity;
    const RowKernels& row = (paired ? kernels.in_pairs : kernels.in_parts)[radix];
    if ((last ? row.last : row.middle) == nullptr) return infinity;
  } else if (radix > largest_radix) {
    // Multiply-adds, of which a core does fewer at once than it does of a mixture.
    return is_prime(radix) ? 1.5 * radix + 16 : infinity;
  }
  constexpr double by_radix[largest_radix + 1] = {0,   0,   2,    4, 4,    6.4,  6,    8.6, 6.5,
                                                  9.8, 8.4, 12.7, 8, 14.8, 10.6, 10.4, 9};
  const double arithmetic = radix <= largest_radix ? by_radix[radix] : radix == 25 ? 16 : 9 + radix / 12.0;
  const double spills =
      paired ? 4.0 * std::max(0, radix + 4 - kernels.registers) : 2.0 * std::max(0, 2 * radix + 2 - kernels.registers);
  if (form == Form::tile) return arithmetic + 6 + (spills + 8) / radix;
  // Pairs are shuffled for each product, so that a last stage, which has no twiddles, is the cheaper.
  if (paired) return 1.15 * arithmetic + (last ? 3 : 8) + (spills + 4) / radix;
  // A prime's butterfly uses each value many times, and so loads those that it has spilt again and again.
  return arithmetic + (last ? 2.5 : 3.5) + (spills * (is_prime(radix) ? 4 : 1) + 4) / radix;
}

/// The least cost with radices up to `largest`, in rising order, and the last of those radices.
std::pair<double, int> cheapest(int length, int largest, const Kernels& kernels, Form form, bool last) {
  std::pair best{length == 1 ? 0 : infinity, 0};
  for (int radix = std::min(largest, length); radix > 1; --radix) {
    if (length % radix != 0) continue;
    const double cost = stage_cost(radix, kernels, form, last);
    if (cost == infinity) continue;
    const double total = cheapest(length / radix, radix, kernels, form, false).first + cost;
    if (total < best.first) best = {total, radix};
  }
  return best;
}

Allocation prime_roots(int radix, Precision precision) {
  const int64_t pairs = radix / 2;
  const Roots roots(radix);
  return tabulate(precision, round_up(pairs, prime_outputs) * pairs, [&](int64_t i) {
    const int64_t k = 1 + i / (prime_outputs * pairs) * prime_outputs + i % prime_outputs;
    return roots((1 + i / prime_outputs % pairs) * k % radix);
  });
}

}  // namespace

double radices_cost(int length, const Kernels& kernels, Form form) {
  if (length <= largest_radix) return stage_cost(length, kernels, form, true);
  return cheapest(length, largest_prime, kernels, form, true).first;
}

std::vector<int> choose_radices(int length, const Kernels& kernels, Form form) {
  if (length <= largest_radix) return {length};
  std::vector<int> radices;
  for (int radix = largest_prime; length > 1; length /= radix) {
    radix = cheapest(length, radix, kernels, form, radices.empty()).second;
    if (radix == 0) fail(Cause::unsupported, "length {} has a prime factor with no butterfly", length);
    radices.insert(radices.begin(), radix);
  }
  return radices;
}

Dft::Dft(int length, Precision precision, const Kernels& kernels, int tile_lanes, Start start)
    : complex_bytes_(2 * scalar_bytes(precision)), slot_bytes_(tile_lanes * complex_bytes_) {
  const std::vector<int> radices = choose_radices(length, kernels);
  // A spare slot after each part keeps the legs of the first stage out of each other's cache sets.
  const int part = length / radices.front();
  const int spare = part > 1 && part * slot_bytes_ % (page_bytes / 4) == 0 ? 1 : 0;
  for (int point = 0; point <= length; ++point) input_slots_.push_back(point + point / part * spare);

  // The lowest frequency that each block of `span` points will hold.
  std::vector<int> frequencies{0};
  int span = length;
  for (const int radix : radices) {
    const int legs_apart = span / radix;
    const int blocks = length / span;
    const bool last = legs_apart == 1;
    Step& step = steps_.emplace_back();
    step.parts_pairs = blocks == 1 && start == Start::values;
    if (radix <= largest_radix) {
      step.kernel = kernels.stages[radix][step.parts_pairs][last];
    } else {
      step.kernel = kernels.prime_stage;
      step.prime_roots = prime_roots(radix, precision);
    }
    step.radix = radix;
    step.blocks = blocks;
    step.block_butterflies = legs_apart;
    step.blocks_at_once =
        last ? blocks : static_cast<int>(std::max<Bytes>(1, nearest_cache_bytes / 2 / (span * slot_bytes_)));
    step.leg_bytes = input_slots_[legs_apart] * slot_bytes_;
    std::vector<int> next;
    for (int block = 0; block < blocks; ++block) {
      const int slot = input_slots_[block * span];
      for (int j = 0; j < legs_apart; ++j) step.in_tile.push_back({slot + j, slot + j, j * (radix - 1)});
      for (int q = 0; q < radix; ++q) next.push_back(frequencies[block] + q * blocks);
      if (last) to_array_.push_back({slot, frequencies[block], 0});
    }
    if (!last) {
      const Roots roots(span);
      step.twiddles = tabulate(precision, legs_apart * (radix - 1),
                               [&](int64_t i) { return roots(i / (radix - 1) * (i % (radix - 1) + 1)); });
    }
    frequencies = std::move(next);
    span = legs_apart;
  }
  output_slots_ = input_slots_;
  for (int point = 0; point < length; ++point) output_slots_[frequencies[point]] = input_slots_[point];
}

void Dft::run_step(const DftCall& call, const Step& step, int64_t begin, int64_t end) const {
  const Legs in_tile{call.tile, slot_bytes_, step.leg_bytes};
  const auto legs = [&](Columns array) {
    return Legs{array.data, array.point_stride, int64_t{step.blocks} * step.block_butterflies * array.point_stride};
  };
  const bool first = step.blocks == 1;
  const bool last = step.block_butterflies == 1;
  const bool writes_array = call.to.data && last;
  Columns ahead = first && !(last && call.needed_later.data) ? call.needed_soon
                  : first || &step == &steps_[1]             ? call.needed_later
                                                             : Columns{};
  if (ahead.data) ahead.data += begin * step.radix * ahead.point_stride;
  step.kernel({.in = call.from.data && first ? legs(call.from) : in_tile,
               .out = writes_array ? legs(call.to) : in_tile,
               .butterflies = (writes_array ? to_array_ : step.in_tile).data() + begin,
               .count = static_cast<int>(end - begin),
               .lanes = call.lanes,
               .run_lanes = writes_array ? call.run_lanes : 0,
               .run_gap = call.run_stride - call.run_lanes * complex_bytes_,
               .twiddles = step.twiddles.get(),
               .sign = call.inverse ? -1.0 : 1.0,
               .scale = call.scale,
               .ahead = ahead,
               .prefetch = call.prefetch,
               .prime = {step.radix, step.parts_pairs, last, step.prime_roots.get()}});
}

void Dft::finish_blocks(const DftCall& call, const Step* step, int64_t begin, int64_t end) const {
  for (; step != std::to_address(steps_.end()); begin *= step->radix, end *= step->radix, ++step) {
    for (; end - begin > step->blocks_at_once; begin += step->blocks_at_once) {
      finish_blocks(call, step, begin, begin + step->blocks_at_once);
    }
    run_step(call, *step, begin * step->block_butterflies, end * step->block_butterflies);
  }
}

void Dft::run_first_stage(const DftCall& call, int64_t begin, int64_t end) const {
  run_step(call, steps_[0], begin, end);
}

void Dft::run_from(const DftCall& call, std::size_t first_stage) const {
  const Step* step = &steps_[first_stage];
  if (call.threads == 1) return finish_blocks(call, step, 0, step->blocks);
  // Threads share the butterflies of a stage until there are blocks enough to give each its own.
  for (; step != &steps_.back() && step->blocks < 4 * call.threads && step->blocks % call.threads != 0; ++step) {
    share_out(std::ssize(step->in_tile), call.threads,
              [&](int64_t begin, int64_t end) { run_step(call, *step, begin, end); });
  }
  share_out(step->blocks, call.threads, [&](int64_t begin, int64_t end) { finish_blocks(call, step, begin, end); });
}

}  // namespace skipper::cpu
