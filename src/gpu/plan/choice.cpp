// Radices, their order, and threads for a tile.
#include "gpu/plan/choice.hpp"

#include <fmt/format.h>

#include <map>

#include "gpu/plan/cost_model.hpp"
#include "gpu/plan/rader.hpp"
#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

using Radices = std::vector<int>;
using Order = std::vector<KernelChoice::Radix>;

/// What a thread should hold where the radices leave a choice.
constexpr int fair_bytes = 128;
constexpr int most_registers = 255;

/// Appends each way to finish `taken`, descending, with `count` more radices whose product is `rest`. Only a prime
/// may be above `largest`.
void add_radix_sets(int rest, int count, int largest, Radices& taken, std::vector<Radices>& sets) {
  if (count == 0) {
    if (rest == 1) sets.push_back(taken);
    return;
  }
  for (int radix = std::min(rest, taken.empty() ? rest : taken.back()); radix > 1; --radix) {
    if (rest % radix != 0 || (radix > largest && prime_factors(radix).size() > 1)) continue;
    taken.push_back(radix);
    add_radix_sets(rest / radix, count - 1, largest, taken, sets);
    taken.pop_back();
  }
}

/// The `kept` most even sets with the fewest radices, and as many with the next fewest.
std::vector<Radices> radix_sets(int length, Precision computed, std::size_t kept) {
  // The shortest lengths are always one butterfly, so they round alike in every layout.
  if (length <= 8) return {{length}};
  std::vector<Radices> all;
  for (int count = 1, counts_kept = 0; counts_kept < 2 && 1 << count <= length; ++count) {
    std::vector<Radices> sets;
    Radices taken;
    add_radix_sets(length, count, largest_radix(computed), taken, sets);
    std::ranges::sort(sets);
    all.insert(all.end(), sets.begin(), sets.begin() + static_cast<std::ptrdiff_t>(std::min(sets.size(), kept)));
    counts_kept += sets.empty() ? 0 : 1;
  }
  return all;
}

/// Only the first and last radix matter much, since they decide the runs in device memory, unless a cluster needs
/// certain ones side by side.
std::vector<Radices> arrangements(const std::vector<Radices>& sets, bool clustered) {
  std::vector<Radices> all;
  for (Radices radices : sets) {
    do {
      if (clustered || radices.size() < 4 || std::is_sorted(radices.begin() + 1, radices.end() - 1, std::greater<>()))
        all.push_back(radices);
    } while (std::ranges::prev_permutation(radices).found);
  }
  return all;
}

std::vector<Order> orders(const TiledPass& pass, Precision computed) {
  if (const auto& sum = pass.direct_sum)
    return {{{0, sum->digit}, {0, static_cast<int>(pass.axes[0].length) / sum->digit}}};
  const std::size_t kept = pass.axes.size() == 1 ? 3 : 1;
  std::vector<Order> all{{}};
  // Rader's stages take no twiddles, so their prime comes first.
  const int prime = rader_prime(pass, computed);
  if (prime != 0) all[0].push_back({0, prime});
  for (int axis = 0; axis < std::ssize(pass.axes); ++axis) {
    std::vector<Order> longer;
    const auto length = static_cast<int>(pass.axes[axis].length) / (axis == 0 && prime != 0 ? prime : 1);
    if (axis == 0 && prime != 0 && length == 1) continue;
    std::vector<Radices> sets = radix_sets(length, computed, kept);
    const int blocks = axis + 1 == std::ssize(pass.axes) ? pass.cluster_blocks : 1;
    if (blocks > 1) {  // A set that is sure to have two digits for can_span_cluster().
      Radices radices = radix_sets(length / blocks / blocks, computed, 1).front();
      std::erase(radices, 1);
      radices.insert(radices.end(), 2, blocks);
      std::ranges::sort(radices, std::greater<>());
      sets.push_back(std::move(radices));
    }
    for (const Radices& radices : arrangements(sets, blocks > 1)) {
      for (Order order : all) {
        for (const int radix : radices) order.push_back({axis, radix});
        longer.push_back(std::move(order));
      }
    }
    all = std::move(longer);
  }
  if (pass.axes.size() == 1 || pass.operation != Operation::c2c) return all;
  // A digit of an outer axis at each end leaves whole rows to be loaded and stored.
  for (std::size_t i = 0, count = all.size(); i < count; ++i) {
    Order order = all[i];
    const auto outer = std::ranges::find(order, order.back().axis, &KernelChoice::Radix::axis);
    std::rotate(order.begin(), outer, outer + 1);
    all.push_back(std::move(order));
  }
  return all;
}

/// The registers that a thread needs to hold `values` and work on them without spilling.
int registers_for(int values, Precision computed, bool convolves) {
  // Temporaries take three quarters as many, up to 48, and addresses 8, or 24 with a spectrum. They come in eights.
  const int data = std::max(fair_bytes, values * value_bytes(computed)) / 4;
  return std::min(most_registers,
                  static_cast<int>(round_up(data + std::min(data * 3 / 4, 48) + (convolves ? 24 : 8), 8)));
}

/// Collects choices, with their threads, in the order of their costs.
class Ranking {
 public:
  Ranking(const TiledPass& pass, const CostModel& model) : pass_(pass), model_(model) {}

  /// Adds `choice`, and the same with stages that copy where those may pay.
  void consider(KernelChoice choice) {
    if (!has_room(choice)) return;
    const Draft draft(pass_, choice);
    const PerEnd<double> ends{model_.end_instructions(pass_, draft, load_end),
                              model_.end_instructions(pass_, draft, store_end)};
    choose_threads(choice, draft);
    ranked_.emplace(ends[load_end] + ends[store_end] + model_.stage_instructions(pass_, draft, choice), choice);
    const End worse = ends[load_end] > ends[store_end] ? load_end : store_end;
    if (!choice.copies[worse] && !pass_.direct_sum && ends[worse] > model_.costs.least_to_copy) {
      choice.copies[worse] = true;
      consider(std::move(choice));
    }
  }

  [[nodiscard]] std::vector<KernelChoice> best(std::size_t count) const {
    std::vector<KernelChoice> choices;
    for (auto entry = ranked_.begin(); entry != ranked_.end() && choices.size() < count; ++entry)
      choices.push_back(entry->second);
    return choices;
  }

 private:
  /// The Nyquist bin needs shared memory unless the real step reaches device memory itself. It then adds a step to the
  /// last digit of its axis.
  [[nodiscard]] bool has_room(const KernelChoice& choice) const {
    const auto holds_nyquist = [&](End end) {
      return has_nyquist(pass_, end) && (pass_.axes.size() > 1 || choice.copies[end]);
    };
    if (std::ranges::none_of(both_ends, holds_nyquist)) return true;
    const int radix = (std::ranges::find_if(choice.order, &KernelChoice::Radix::axis) - 1)->radix;
    const int64_t bytes = model_.tile_bytes(pass_) / pass_.cluster_blocks / radix * (radix + 1);
    return static_cast<double>(bytes) * (choice.rader.empty() ? 1 : RaderLayout::most_growth) <=
           static_cast<double>(model_.tile_room);
  }

  /// Whether a block leaves registers for a second. Two hide each other's arithmetic, if there is much of it, but their
  /// shared memory is taken from the L1 cache.
  [[nodiscard]] bool shares_sm() const {
    const bool is_busy =
        pass_.operation != Operation::c2c || pass_.in_relay() || rader_prime(pass_, model_.precision) != 0;
    return is_busy && pass_.cluster_blocks == 1 && model_.tile_bytes(pass_) * 9 / 4 < model_.machine.sm_bytes;
  }

  /// Each thread takes one butterfly of the largest radix, or as many as make a fair number of values.
  void choose_threads(KernelChoice& choice, const Draft& draft) const {
    const Machine& machine = model_.machine;
    const kernel::Stage& widest =
        std::ranges::max_element(draft.stages, {}, [](const DraftStage& s) { return s.stage.radix; })->stage;
    const int radix = widest.radix;
    const double spread_values =
        static_cast<double>(pass_.tile_values()) / pass_.cluster_blocks / model_.busy_threads(pass_);
    const int fair_values =
        static_cast<int>(std::clamp(spread_values, 1.0, 1.0 * fair_bytes / value_bytes(model_.precision)));
    const int fair_butterflies = std::max(1, (fair_values + radix / 4) / radix);
    choice.thread_values = std::max(radix, fair_values);
    const bool convolves = skipper::convolves(pass_.operation) || !choice.rader.empty();
    const int sm_warps =
        machine.sm_registers / registers_for(choice.thread_values, model_.precision, convolves) / machine.warp_threads;
    const int most_warps = shares_sm() ? sm_warps / 2 : sm_warps / 4 * 4;  // An SM has four register files.
    const int most_threads = std::min(machine.block_threads, std::max(1, most_warps) * machine.warp_threads);
    const auto thread_butterflies = std::max<int64_t>(fair_butterflies, divide_up(widest.butterflies, most_threads));
    choice.threads =
        static_cast<int>(round_up(divide_up(widest.butterflies, thread_butterflies), machine.warp_threads));

    int held_values = choice.thread_values;
    for (const auto& [stage, own, digits, cluster_digit] : draft.stages) {
      if (stage.exchanges)
        held_values =
            std::max(held_values, stage.radix * static_cast<int>(divide_up(stage.butterflies, choice.threads)));
    }
    choice.registers = registers_for(held_values, model_.precision, convolves);
    // A real step that loads has addresses and a root for every pair. In a relay, occupancy matters more.
    constexpr int real_load_registers = 16;
    if (draft.stages.front().stage.real_step && !pass_.in_relay())
      choice.registers = std::min(most_registers, choice.registers + real_load_registers);
    constexpr int least_spare_registers = 24;
    choice.tight_registers =
        std::max(choice.registers * 4 / 5,
                 std::max(fair_bytes, held_values * value_bytes(model_.precision)) / 4 + least_spare_registers);
  }

  const TiledPass& pass_;
  const CostModel& model_;
  std::multimap<double, KernelChoice> ranked_;
};

}  // namespace

/// Values change blocks between two digits of the last axis that the blocks divide. A real step needs its axis whole.
bool can_span_cluster(const Pass& pass, int blocks, Precision computed) {
  return pass.axes.back().length % (blocks * blocks) == 0 &&
         !(has_real_step(pass.operation) && pass.axes.size() == 1) && rader_prime(pass, computed) == 0 &&
         !pass.direct_sum;
}

std::vector<KernelChoice> likely_choices(const TiledPass& pass, const CostModel& model) {
  Ranking ranking(pass, model);
  const auto is_shared_out = [&](const KernelChoice::Radix& digit) {
    return digit.radix % pass.cluster_blocks == 0 && !(has_real_step(pass.operation) && digit.axis == 0);
  };
  const int prime = rader_prime(pass, model.precision);
  const std::vector<Radices> correlations =
      prime == 0 ? std::vector<Radices>(1) : arrangements(radix_sets(prime - 1, model.precision, 2), false);
  for (const Order& order : orders(pass, model.precision)) {
    // Rader's stages cannot reach device memory, since their samples are out of order.
    PerEnd<bool> copies{order.front().radix == prime, order.back().radix == prime && !has_real_step(pass.operation)};
    if (pass.operation == Operation::c2r) std::ranges::reverse(copies);
    for (const Radices& rader : correlations) {
      if (pass.cluster_blocks == 1) ranking.consider({.order = order, .rader = rader, .copies = copies});
    }
    for (int d = 0; pass.cluster_blocks > 1 && d + 1 < std::ssize(order); ++d) {
      if (is_shared_out(order[d]) && is_shared_out(order[d + 1]))
        ranking.consider({.order = order, .exchange_after = d});
    }
  }
  constexpr std::size_t orders_tried = 4;
  std::vector<KernelChoice> choices = ranking.best(orders_tried);
  if (choices.empty()) fail(Cause::device, "a fault in the planner: no kernel can run {}", to_string(pass, pass.tile));
  const int warp_threads = model.machine.warp_threads;
  for (std::size_t c = 0, count = choices.size(); c < count; ++c) {
    if (KernelChoice fewer = choices[c]; fewer.threads >= 4 * warp_threads && pass.cluster_blocks == 1) {
      fewer.threads = static_cast<int>(round_up(fewer.threads / 2, warp_threads));
      choices.push_back(std::move(fewer));
    }
  }
  return choices;
}

std::string to_string(const KernelChoice& choice) {
  std::string text = choice.copies[load_end] ? "<" : "";
  for (int i = 0; const auto& [axis, radix] : choice.order) {
    text += fmt::format("{}{:c}{}", i == 0 ? "" : i == choice.exchange_after + 1 ? "|" : "-", 'a' + axis, radix);
    ++i;
  }
  if (!choice.rader.empty()) text += fmt::format("({})", fmt::join(choice.rader, "-"));
  return fmt::format("{}{}/{}", text, choice.copies[store_end] ? ">" : "", choice.threads);
}

}  // namespace skipper::gpu
