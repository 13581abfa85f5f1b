#include "cpu/dft.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/processor.hpp"
#include "cpu/threads.hpp"
#include "model/fail.hpp"

namespace skipper::cpu {
namespace {

/// Vector operations for each point of a stage: the butterfly's, and those of a trip through the cache with twiddles.
double stage_cost(int radix, int registers) {
  constexpr double arithmetic[largest_radix + 1] = {0,   0,   2,    4, 4,    6.4,  6,    8.6, 6.5,
                                                    9.8, 8.4, 12.7, 8, 14.8, 10.6, 10.4, 9};
  const double spills = 2.0 * std::max(0, 2 * radix + 2 - registers) / radix;
  return arithmetic[radix] + spills + 6 + 8.0 / radix;
}

Radices cheapest(int length, int largest, int registers) {
  if (length == 1) return {{}, 0};
  Radices best{{}, std::numeric_limits<double>::infinity()};
  for (int radix = largest; radix > 1; --radix) {
    if (length % radix != 0) continue;
    Radices choice = cheapest(length / radix, radix, registers);
    choice.list.push_back(radix);
    choice.cost += stage_cost(radix, registers);
    if (choice.cost < best.cost) best = std::move(choice);
  }
  return best;
}

}  // namespace

Radices choose_radices(int length, const Kernels& kernels) {
  if (length <= largest_radix) return {{length}, stage_cost(length, kernels.registers)};
  Radices choice = cheapest(length, largest_radix, kernels.registers);
  if (std::isinf(choice.cost)) fail(Cause::unsupported, "length {} has a prime factor with no butterfly", length);
  return choice;
}

Dft::Dft(int length, Precision precision, const Kernels& kernels, int tile_lanes, bool follows_head)
    : slot_bytes_(tile_lanes * 2 * scalar_bytes(precision)) {
  const std::vector<int> radices = choose_radices(length, kernels).list;
  // A spare slot after each part keeps the legs of the first stage out of each other's cache sets.
  const int part = length / radices.front();
  const int spare = part > 1 && part * slot_bytes_ % (page_bytes / 4) == 0 ? 1 : 0;
  for (int point = 0; point <= length; ++point) input_slots_.push_back(point + point / part * spare);
  if (length * slot_bytes_ > nearest_cache_bytes && radices.size() > 2) shares_ = radices.front();

  // The lowest frequency that each block of `span` points will hold.
  std::vector<int> frequencies{0};
  int span = length;
  for (const int radix : radices) {
    const int legs_apart = span / radix;
    const int blocks = length / span;
    const bool last = legs_apart == 1;
    Step& step = steps_.emplace_back();
    step.kernel = kernels.stages[radix][blocks == 1 && !follows_head][last];
    step.radix = radix;
    step.butterflies_per_share = length / radix / shares_;
    step.leg_bytes = input_slots_[legs_apart] * slot_bytes_;
    std::vector<int> next;
    for (int block = 0; block < blocks; ++block) {
      const int start = input_slots_[block * span];
      for (int j = 0; j < legs_apart; ++j) step.in_tile.push_back({start + j, start + j, j * (radix - 1)});
      for (int q = 0; q < radix; ++q) next.push_back(frequencies[block] + q * blocks);
      if (last) to_array_.push_back({start, frequencies[block], 0});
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

std::string Dft::describe() const {
  std::string text;
  for (const Step& step : steps_) text += fmt::format("{}{}", text.empty() ? "" : "x", step.radix);
  return text;
}

void Dft::run(const DftCall& call) const {
  const auto run_step = [&](const Step& step, int64_t begin, int64_t end, Columns ahead) {
    const Legs in_tile{call.tile, slot_bytes_, step.leg_bytes};
    const auto legs = [&](Columns array) {
      return Legs{array.data, array.point_stride, std::ssize(step.in_tile) * array.point_stride};
    };
    const bool reads_array = call.from.data && &step == &steps_.front();
    const bool writes_array = call.to.data && &step == &steps_.back();
    step.kernel({.in = reads_array ? legs(call.from) : in_tile,
                 .out = writes_array ? legs(call.to) : in_tile,
                 .butterflies = (writes_array ? to_array_ : step.in_tile).data() + begin,
                 .count = static_cast<int>(end - begin),
                 .lanes = call.lanes,
                 .twiddles = step.twiddles.get(),
                 .sign = call.inverse ? -1.0 : 1.0,
                 .scale = call.scale,
                 .ahead = {ahead.data + begin * step.radix * ahead.point_stride, ahead.point_stride}});
  };
  share_out(std::ssize(steps_[0].in_tile), call.threads, [&](int64_t begin, int64_t end) {
    run_step(steps_[0], begin, end,
             steps_.size() == 1 && call.needed_later.data ? call.needed_later : call.needed_soon);
  });
  share_out(shares_, call.threads, [&](int64_t begin, int64_t end) {
    for (int64_t share = begin; share < end; ++share) {
      for (std::size_t i = 1; i < steps_.size(); ++i) {
        const int64_t count = steps_[i].butterflies_per_share;
        run_step(steps_[i], share * count, (share + 1) * count, i == 1 ? call.needed_later : Columns{});
      }
    }
  });
}

}  // namespace skipper::cpu
