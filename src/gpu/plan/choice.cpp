// Radices, their order, and threads, chosen by an estimate of the instructions that each value costs.
#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "gpu/plan/draft.hpp"
#include "model/factors.hpp"

namespace skipper::gpu {
namespace {

using kernel::End;
using kernel::load_end;
using kernel::store_end;
using Radices = std::vector<int>;
using Order = std::vector<Choice::Radix>;

constexpr double infinity = std::numeric_limits<double>::infinity();
/// What a thread should hold where the radices leave a choice.
constexpr int fair_bytes = 128;

/// Appends each way to finish `taken`, descending, with `count` more radices whose product is `rest`.
template <class Allows>
void add_radix_sets(int rest, int count, Allows allows, Radices& taken, std::vector<Radices>& sets) {
  if (count == 0) {
    if (rest == 1) sets.push_back(taken);
    return;
  }
  for (int radix = std::min(rest, taken.empty() ? rest : taken.back()); radix > 1; --radix) {
    if (rest % radix != 0 || !allows(radix)) continue;
    taken.push_back(radix);
    add_radix_sets(rest / radix, count - 1, allows, taken, sets);
    taken.pop_back();
  }
}

/// The `kept` most even sets with the fewest radices, and as many with the next fewest.
template <class Allows>
std::vector<Radices> radix_sets(int length, Allows allows, std::size_t kept) {
  // The shortest lengths are always one butterfly, so they round alike in every layout.
  if (length <= 8) return {{length}};
  std::vector<Radices> all;
  for (int count = 1, counts_kept = 0; counts_kept < 2 && 1 << count <= length; ++count) {
    std::vector<Radices> sets;
    Radices taken;
    add_radix_sets(length, count, allows, taken, sets);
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

std::vector<Order> orders(const Pass& pass, Precision computed) {
  const int largest = computed == Precision::f64 ? 16 : 32;
  const auto allows = [&](int radix) { return radix <= largest || prime_factors(radix).size() == 1; };
  const std::size_t kept = pass.axes.size() == 1 ? 3 : 1;
  std::vector<Order> all{{}};
  for (int axis = 0; axis < std::ssize(pass.axes); ++axis) {
    std::vector<Order> longer;
    const auto length = static_cast<int>(pass.axes[axis].length);
    std::vector<Radices> sets = radix_sets(length, allows, kept);
    const int blocks = axis + 1 == std::ssize(pass.axes) ? pass.cluster_blocks : 1;
    if (blocks > 1) {  // A set that is sure to have a exchange_after.
      Radices radices = radix_sets(length / blocks / blocks, allows, 1).front();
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
    const auto outer = std::ranges::find(order, order.back().axis, &Choice::Radix::axis);
    std::rotate(order.begin(), outer, outer + 1);
    all.push_back(std::move(order));
  }
  return all;
}

/// The registers that a thread needs to hold `values` and work on them without spilling.
int registers_for(int values, Precision computed, bool convolves) {
  const int data = std::max(fair_bytes, values * value_bytes(computed)) / 4;
  return std::min(255, static_cast<int>(round_up(data + std::min(data * 3 / 4, 48) + (convolves ? 24 : 8), 8)));
}

/// With fewer threads in a block, a small problem leaves its sm_count waiting on each thread's chain of instructions.
double busy_threads(const Pass& pass, const Machine& machine) {
  constexpr double busy_waves = 16;
  const auto occupancy = static_cast<double>(divide_up(tiles_of(pass) * pass.cluster_blocks, machine.sm_count));
  return pass.any_batch ? 1 : busy_waves * machine.warp_threads / occupancy;
}

class Estimator {
 public:
  Estimator(const Pass& pass, Precision computed, const Machine& machine)
      : pass_(pass), computed_(computed), machine_(machine) {}

  /// Adds `choice` with threads to suit, and with stages that copy where those may pay.
  void consider(Choice choice) {
    const Draft stages = draft(pass_, dimensions_, choice);
    const double end_costs[] = {access_cost(stages.stages.front(), load_end),
                                access_cost(stages.stages.back(), store_end)};
    choose_threads(choice, stages);
    const double waiting = std::max(1.0, busy_threads_ / choice.threads);
    ranked_.emplace_back(end_costs[load_end] + end_costs[store_end] + waiting * stage_costs(choice, stages), choice);
    constexpr double least_copy_cost = 15;
    if (const End worse = end_costs[load_end] > end_costs[store_end] ? load_end : store_end;
        !choice.copies[worse] && end_costs[worse] > least_copy_cost && has_room_to_copy(choice, worse)) {
      choice.copies[worse] = true;
      consider(std::move(choice));
    }
  }

  [[nodiscard]] std::vector<Choice> ranked() && {
    std::ranges::stable_sort(ranked_, {}, &std::pair<double, Choice>::first);
    std::vector<Choice> choices;
    for (auto& [cost, choice] : ranked_) choices.push_back(std::move(choice));
    return choices;
  }

 private:
  /// A real row's last frequency needs shared memory only if it is copied, and then takes a step of the last digit.
  [[nodiscard]] bool has_room_to_copy(const Choice& choice, End end) const {
    if (pass_.axes.size() > 1 || pass_.operation != (end == load_end ? Operation::c2r : Operation::r2c)) return true;
    const int radix = choice.order.back().radix;
    return tile_bytes(pass_, computed_) / radix * (radix + 1) <= machine_.block_bytes;
  }

  /// Whether a block leaves registers for a second. Two hide each other's arithmetic, if there is much of it, but their
  /// shared memory is taken from the first-level cache.
  [[nodiscard]] bool shares_unit() const {
    const bool is_busy = pass_.operation != Operation::c2c || pass_.load.in_cache || pass_.store.in_cache;
    return is_busy && pass_.cluster_blocks == 1 && tile_bytes(pass_, computed_) * 9 / 4 < machine_.sm_bytes;
  }

  /// Each thread takes one butterfly of the largest radix, or as many as make a fair number of values.
  void choose_threads(Choice& choice, const Draft& draft) const {
    const kernel::Stage& widest =
        std::ranges::max_element(draft.stages, {}, [](const DraftStage& s) { return s.stage.radix; })->stage;
    const int radix = widest.radix;
    const double spread_values = static_cast<double>(tile_values(pass_)) / pass_.cluster_blocks / busy_threads_;
    const int fair_values = static_cast<int>(std::clamp(spread_values, 1.0, 1.0 * fair_bytes / value_bytes(computed_)));
    const int together = std::max(1, (fair_values + radix / 4) / radix);
    choice.thread_values = std::max(radix, fair_values);
    const bool convolves = skipper::convolves(pass_.operation);
    const int registers = registers_for(choice.thread_values, computed_, convolves);
    const int unit_waves = machine_.sm_registers / registers / machine_.warp_threads;
    const int most_waves = shares_unit() ? unit_waves / 2 : unit_waves / 4 * 4;  // A unit has four register files.
    const int most_threads = std::min(machine_.block_threads, std::max(1, most_waves) * machine_.warp_threads);
    const auto rounds = std::max<int64_t>(together, divide_up(widest.butterflies, most_threads));
    choice.threads = static_cast<int>(round_up(divide_up(widest.butterflies, rounds), machine_.warp_threads));

    int held_values = choice.thread_values;
    for (const auto& [stage, own, digits, cluster_digit] : draft.stages) {
      if (stage.exchanges)
        held_values =
            std::max(held_values, stage.radix * static_cast<int>(divide_up(stage.butterflies, choice.threads)));
    }
    choice.registers = registers_for(held_values, computed_, convolves);
  }

  /// Short runs waste the sectors and requests that they are moved in, and stores cannot make up for it in L1.
  [[nodiscard]] double access_cost(const DraftStage& stage, End end) const {
    const Access& access = access_at(pass_, end);
    int64_t run = access.format != Format::real && access.imaginary_offset == 1 ? 2 : 1;
    for (const DraftDigit& digit : stage.digits) {
      if (std::abs(digit.weight * stride_at(dimensions_[digit.dimension], end)) != run) break;
      run *= digit.extent;
    }
    const int64_t bytes = std::min<int64_t>(run * scalar_bytes(access.precision), 256);
    const double ragged = bytes % 32 == 0 ? 1 : end == load_end ? 1.5 : 2.5;
    return ragged * 400 / static_cast<double>(bytes);
  }

  [[nodiscard]] double stage_costs(const Choice& choice, const Draft& draft) const {
    double total = 0;
    double values = infinity;
    for (const auto& [stage, own, digits, cluster_digit] : draft.stages) {
      const double radix = stage.radix;
      const double twiddles = (stage.twiddles_before + stage.twiddles_after) * 6.5 * (radix - 1) / radix;
      const double addresses = (8 + 3 * static_cast<double>(digits.size())) / radix;
      const double per_value =
          10 + butterfly_work(stage.radix) * (1 + stage.convolves - stage.copies) + twiddles + addresses;
      // Lanes without work take issue slots; warps without work only hide less latency, of which the loads have most.
      const double idle_share = &stage == &draft.stages.front().stage ? 0.7 : 0.3;
      const auto slots = (1 - idle_share) * static_cast<double>(round_up(stage.butterflies, machine_.warp_threads)) +
                         idle_share * static_cast<double>(round_up(stage.butterflies, choice.threads));
      total += slots * radix * per_value;
      values = std::min(values, radix * stage.butterflies);
    }
    if (choice.registers * choice.threads > machine_.sm_registers) return infinity;
    return total / values + std::max(0, choice.registers - 64) / 8.0;
  }

  const Pass& pass_;
  Precision computed_;
  const Machine& machine_;
  std::vector<Dimension> dimensions_ = kernel_dimensions(pass_);
  double busy_threads_ = busy_threads(pass_, machine_);
  std::vector<std::pair<double, Choice>> ranked_;
};

std::vector<Choice> ranked_choices(const Pass& pass, Precision computed, const Machine& machine) {
  Estimator estimator(pass, computed, machine);
  const bool real = has_real_step(pass.operation);
  const auto can_span_cluster = [&](const Choice::Radix& digit) {
    return digit.radix % pass.cluster_blocks == 0 && !(real && digit.axis == 0);  // A mix needs its whole axis.
  };
  for (const Order& order : orders(pass, computed)) {
    if (pass.cluster_blocks == 1) estimator.consider({.order = order});
    for (int c = 0; pass.cluster_blocks > 1 && c + 1 < std::ssize(order); ++c) {
      if (can_span_cluster(order[c]) && can_span_cluster(order[c + 1]))
        estimator.consider({.order = order, .exchange_after = c});
    }
  }
  return std::move(estimator).ranked();
}

}  // namespace

Choice best_choice(const Pass& pass, Precision computed, const Machine& machine) {
  return ranked_choices(pass, computed, machine).front();
}

std::vector<Choice> likely_choices(const Pass& pass, Precision computed, const Machine& machine) {
  constexpr std::size_t orders_tried = 4;
  std::vector<Choice> choices = ranked_choices(pass, computed, machine);
  choices.resize(std::min(choices.size(), orders_tried));
  for (std::size_t c = 0, count = choices.size(); c < count; ++c) {
    if (Choice fewer = choices[c]; fewer.threads >= 4 * machine.warp_threads && pass.cluster_blocks == 1) {
      fewer.threads = static_cast<int>(round_up(fewer.threads / 2, machine.warp_threads));
      choices.push_back(std::move(fewer));
    }
  }
  return choices;
}

std::string to_string(const Choice& choice) {
  std::string text = choice.copies[load_end] ? "<" : "";
  for (int i = 0; const auto& [axis, radix] : choice.order) {
    text += fmt::format("{}{:c}{}", i == 0 ? "" : i == choice.exchange_after + 1 ? "|" : "-", 'a' + axis, radix);
    ++i;
  }
  return fmt::format("{}{}/{}", text, choice.copies[store_end] ? ">" : "", choice.threads);
}

Choice general_choice(const Pass& pass, const Machine& machine) {
  Choice choice{.copies = {true, true}, .map_radix = kernel::general_map_radix, .thread_values = 1, .registers = 1};
  for (int axis = 0; axis < std::ssize(pass.axes); ++axis) {
    const auto length = static_cast<int>(pass.axes[axis].length);
    const std::vector<Radices> sets = radix_sets(length, kernel::is_general_radix, 1);
    for (const int radix : sets.front()) choice.order.push_back({axis, radix});
  }

  const int64_t threads = round_up(divide_up(tile_values(pass), kernel::largest_general_radix), machine.warp_threads);
  choice.threads = static_cast<int>(std::min<int64_t>({threads, kernel::general_threads, machine.block_threads}));
  return choice;
}

}  // namespace skipper::gpu
