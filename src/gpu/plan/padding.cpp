// Pads a tile in shared memory against bank conflicts, by trying strides on the first threads of each stage.
//
// A bank row has 16 values in single precision. In a packed tile of 16 × 16, threads that go along a row meet 16 banks,
// but those that go down a column all meet one, and take 16 cycles. With a stride of 17 both take one cycle:
//
//   stride 16:  value (r, c) is in bank c          stride 17:  value (r, c) is in bank (r + c) mod 16
//
// Only a stride's residue modulo the banks matters, so the search is over one residue for each digit.
#include <array>
#include <limits>
#include <optional>

#include "gpu/plan/draft.hpp"

namespace skipper::gpu {
namespace {

constexpr int bank_row_bytes = 128;
constexpr int sampled_threads = 96;
constexpr int max_ids = kernel::max_digits + 1;
/// Doubling a tile's size is as bad as this many extra bank cycles in each access.
constexpr double padding_price = 3;

using PerDigit = std::array<int, max_ids>;
/// Only the banks matter, and the low bits decide those.
using PerThread = std::array<std::uint8_t, sampled_threads>;

/// One way for the threads of a stage to go through the tile: the value of each digit in each sampled thread.
struct ThreadOrder {
  std::vector<DraftDigit> order;
  int threads;
  std::array<PerThread, max_ids> values{};
  /// Cycles that the reads of its tables take, counted as bank cycles are.
  double table_cycles = 0;
};

class Padding {
 public:
  /// For the stages in which `cluster_digit` is the digit that the cluster shares out. A kernel has one way to find a
  /// frequency of a real axis, so with `other` that axis lies as it does there.
  Padding(Draft& draft, int cluster_digit, const Padding* other, const TiledPass& pass, Precision computed,
          const Machine& machine)
      : draft_(draft),
        slots_(draft.rader ? draft.rader->slots() : std::vector<std::uint16_t>{}),
        banks_(bank_row_bytes / value_bytes(computed)),
        capacity_(static_cast<int>(machine.block_bytes) / value_bytes(computed)) {
    const auto sample_end = runs_backwards(pass) ? store_end : load_end;
    for (const DraftDigit& digit : draft.digits) {
      places_[digit.id] = digit.id == cluster_digit ? digit.extent / pass.cluster_blocks : digit.extent;
      if (digit.kind == kernel::Digit::permuted) places_[digit.id] = draft.rader->zero_slot + 1;
      nesting_.push_back(digit.id);
      if (digit.dimension == 0) first_axis_.push_back(digit.id);
    }
    // Digits nest as they do among the samples in device memory, so that end has no conflicts to begin with.
    std::ranges::stable_sort(nesting_, {}, [&](int id) { return draft.stride_of(draft.digits[id], sample_end); });
    if (holds_nyquist(pass)) ++places_[first_axis_.back()];
    residues_.fill(unpadded);
    if (has_real_step(pass.operation) && pass.cluster_blocks > 1) {
      std::ranges::stable_partition(nesting_, [&](int id) { return draft.digits[id].dimension == 0; });
      for (; other != nullptr && fixed_digits_ < std::ssize(first_axis_); ++fixed_digits_)
        residues_[nesting_[fixed_digits_]] = other->residues_[nesting_[fixed_digits_]];
    }

    for (std::size_t s = 0; s < draft.stages.size(); ++s) {
      const bool reads = s > 0 && draft.stages[s].cluster_digit == cluster_digit;
      const bool writes = s + 1 < draft.stages.size() && draft.stages[s + 1].cluster_digit == cluster_digit;
      if (reads || writes)
        visitors_.push_back({&draft.stages[s], reads, writes, orders(draft.stages[s], reads && writes)});
    }
    pad();
  }

  [[nodiscard]] int size() const { return arranged(residues_).second; }
  [[nodiscard]] double bank_cycles() const { return cycles(arranged(residues_).first, false); }

  void apply() {
    const PerDigit strides = arranged(residues_).first;
    for (Visitor& visitor : visitors_) {
      // The two layouts of a stage that exchanges agree on its order.
      std::ranges::sort(visitor.stage->digits, {},
                        [&order = cheapest_order(visitor, strides).first->order](const DraftDigit& digit) {
                          return std::ranges::find_if(order, [&](const DraftDigit& other) {
                            return other.id == digit.id && other.lower_extent == digit.lower_extent;
                          });
                        });
      const auto set_strides = [&](DraftDigit& digit) {
        if (digit.id != no_digit && visitor.reads) digit.read_stride = strides[digit.id] * digit.lower_extent;
        if (digit.id != no_digit && visitor.writes) digit.write_stride = strides[digit.id] * digit.lower_extent;
      };
      set_strides(visitor.stage->own);
      std::ranges::for_each(visitor.stage->digits, set_strides);
      if (visitor.stage->stage.real_step || draft_.rader) {
        for (const int id : first_axis_) draft_.digits[id].read_stride = strides[id];
      }
    }
  }

 private:
  static constexpr int unpadded = -1;

  /// A stage that reads or writes this layout, with the orders that its threads could take.
  struct Visitor {
    DraftStage* stage;
    bool reads;
    bool writes;
    std::vector<ThreadOrder> orders;
  };

  /// The Nyquist bin needs a place unless the real step reaches device memory itself.
  [[nodiscard]] bool holds_nyquist(const Pass& pass) const {
    return std::ranges::any_of(
        both_ends, [&](End end) { return has_nyquist(pass, end) && !draft_.stage_at(end).stage.real_step; });
  }

  [[nodiscard]] int place_along(const DraftDigit& digit, int value) const {
    return digit.kind == kernel::Digit::permuted ? slots_[value] : value * digit.lower_extent;
  }

  [[nodiscard]] ThreadOrder thread_order(const DraftStage& stage, std::vector<DraftDigit> order) const {
    ThreadOrder result{std::move(order), std::min(stage.stage.butterflies, sampled_threads)};
    int table_lines = 0;
    int previous_line = 0;
    for (int thread = 0; thread < result.threads; ++thread) {
      int twiddle = 0;
      for (int rest = thread; const DraftDigit& digit : result.order) {
        int value = rest % digit.extent;
        rest /= digit.extent;
        twiddle +=
            value * (digit.kind == kernel::Digit::digit_reversed && stage.stage.real_step ? 1 : digit.twiddle_weight);
        if (digit.kind != kernel::Digit::digit_reversed) result.values[digit.id][thread] += place_along(digit, value);
        for (std::size_t d = 0; digit.kind == kernel::Digit::digit_reversed && d < first_axis_.size(); ++d) {
          const DraftDigit& part = draft_.digits[first_axis_[d]];
          result.values[part.id][thread] = place_along(part, d + 1 == first_axis_.size() ? value : value % part.extent);
          value /= part.extent;
        }
      }
      table_lines += thread % banks_ != 0 && twiddle / banks_ != previous_line ? 1 : 0;
      previous_line = twiddle / banks_;
    }
    const double reads_per_value = turns_round(stage.stage) ? 1.5 : 0.25;
    result.table_cycles = reads_per_value * table_lines * banks_ / result.threads;
    return result;
  }

  /// A stage that is free to choose goes through the tile in the order of its layout, or of its twiddles.
  [[nodiscard]] std::vector<ThreadOrder> orders(const DraftStage& stage, bool is_free) const {
    std::vector<DraftDigit> order = stage.digits;
    const bool keeps_order = &stage == &draft_.stages.front() || &stage == &draft_.stages.back();
    if (keeps_order) return {thread_order(stage, order)};
    const auto depth = [&](const DraftDigit& digit) {
      const int id = digit.kind == kernel::Digit::digit_reversed ? first_axis_.back() : digit.id;
      return std::pair{std::ranges::find(nesting_, id), digit.lower_extent};
    };
    std::ranges::sort(order, {}, depth);
    std::vector<ThreadOrder> all{thread_order(stage, order)};
    if (!is_free) return all;
    std::ranges::stable_sort(order, {}, [](const DraftDigit& digit) {
      return digit.twiddle_weight > 0 ? digit.twiddle_weight : std::numeric_limits<int>::max();
    });
    all.push_back(thread_order(stage, order));
    std::ranges::sort(order, std::greater<>(), depth);
    all.push_back(thread_order(stage, order));
    return all;
  }

  /// The least strides that have these residues modulo the banks, and the size that they come to.
  [[nodiscard]] std::pair<PerDigit, int> arranged(const PerDigit& residues) const {
    PerDigit strides{};
    int size = 1;
    for (const int id : nesting_) {
      strides[id] = residues[id] == unpadded ? size : size + ((residues[id] - size) & (banks_ - 1));
      size += strides[id] * (places_[id] - 1);
    }
    return {strides, size};
  }

  /// Threads are served a bank row's worth at a time, in as many cycles as the busiest bank needs.
  [[nodiscard]] double cycles(const ThreadOrder& way, const PerDigit& strides) const {
    const int threads = way.threads;
    PerThread places{};
    for (const int id : nesting_) {
      for (int thread = 0; thread < sampled_threads; ++thread) places[thread] += strides[id] * way.values[id][thread];
    }
    int total = 0;
    for (int first = 0; first < threads; first += banks_) {
      std::array<std::uint8_t, bank_row_bytes / 8> load{};
      for (int thread = first; thread < std::min(first + banks_, threads); ++thread)
        ++load[places[thread] & (banks_ - 1)];
      total += std::ranges::max(load);
    }
    return total / static_cast<double>(divide_up(threads, banks_));
  }

  /// With its cycles.
  [[nodiscard]] std::pair<const ThreadOrder*, double> cheapest_order(const Visitor& visitor,
                                                                     const PerDigit& strides) const {
    const ThreadOrder* best = nullptr;
    double least = 0;
    for (const ThreadOrder& way : visitor.orders) {
      const double needed = cycles(way, strides);
      if (best == nullptr || 2 * needed + way.table_cycles < 2 * least + best->table_cycles)
        best = &way, least = needed;
    }
    return {best, least};
  }

  /// The mean over all accesses.
  [[nodiscard]] double cycles(const PerDigit& strides, bool with_tables) const {
    double total = 0;
    int accesses = 0;
    for (const Visitor& visitor : visitors_) {
      const auto [way, needed] = cheapest_order(visitor, strides);
      const int count = visitor.reads && visitor.writes ? 2 : 1;
      total += count * needed + (with_tables && visitor.orders.size() > 1 ? way->table_cycles : 0);
      accesses += count;
    }
    return total / accesses;
  }

  /// Improves one digit's residue at a time, outermost first, since padding costs least there.
  void pad() {
    const double least_size = size();
    const auto price = [&](const PerDigit& residues, double bound) {
      const auto [strides, size] = arranged(residues);
      const double padding = padding_price * (size / least_size - 1);
      return size > capacity_ || 1 + padding >= bound ? bound : cycles(strides, true) + padding;
    };
    double best = price(residues_, std::numeric_limits<double>::max());
    for (double before = best + 1; best < before;) {
      before = best;
      for (auto id = nesting_.rbegin(); id + fixed_digits_ != nesting_.rend(); ++id) {
        PerDigit trial = residues_;
        for (trial[*id] = unpadded; trial[*id] < banks_; ++trial[*id]) {
          if (const double cost = price(trial, best); cost < best) {
            best = cost;
            residues_ = trial;
          }
        }
      }
    }
  }

  Draft& draft_;
  std::vector<std::uint16_t> slots_;
  int banks_;
  int capacity_;
  /// The places that each digit has in a block, and its stride modulo the banks.
  PerDigit places_{};
  PerDigit residues_{};
  /// Digits by id, innermost first.
  std::vector<int> nesting_;
  /// How many of those keep the padding that they have. The innermost needs none.
  int fixed_digits_ = 1;
  std::vector<int> first_axis_;
  std::vector<Visitor> visitors_;
};

}  // namespace

int pad_tile(Draft& draft, const TiledPass& pass, Precision computed, const Machine& machine, double& bank_cycles) {
  // The stages on each side of a cluster's exchange have a layout of their own. That of the real step chooses first.
  std::vector<int> cluster_digits;
  for (const DraftStage& stage : std::span(draft.stages).subspan(1)) {
    if (std::ranges::count(cluster_digits, stage.cluster_digit) == 0) cluster_digits.push_back(stage.cluster_digit);
  }
  if (pass.operation == Operation::c2r) std::ranges::reverse(cluster_digits);
  std::optional<Padding> first;
  int size = 0;
  for (const int digit : cluster_digits) {
    Padding layout(draft, digit, first ? &*first : nullptr, pass, computed, machine);
    layout.apply();
    size = std::max(size, layout.size());
    bank_cycles = std::max(bank_cycles, layout.bank_cycles());
    if (!first) first.emplace(std::move(layout));
  }
  return size;
}

}  // namespace skipper::gpu
