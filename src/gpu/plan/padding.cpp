// Pads a tile in shared memory by trying the strides on the first threads of each stage.
#include <array>
#include <limits>
#include <optional>

#include "gpu/plan/draft.hpp"
#include "model/factors.hpp"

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
  Padding(Draft& draft, int cluster_digit, const Padding* other, const Pass& pass, Precision computed,
          const Machine& machine)
      : draft_(draft),
        banks_(bank_row_bytes / value_bytes(computed)),
        capacity_(static_cast<int>(machine.block_bytes) / value_bytes(computed)) {
    const auto dimensions = kernel_dimensions(pass);
    const auto sample_end = pass.operation == Operation::c2r ? kernel::store_end : kernel::load_end;
    for (const DraftDigit& digit : draft.digits) {
      rooms_[digit.id] = digit.id == cluster_digit ? digit.extent / pass.cluster_blocks : digit.extent;
      nesting_.push_back(digit.id);
      if (digit.dimension == 0) first_axis_.push_back(digit.id);
    }
    // Digits nest as they do among the samples in device memory, so that end has no conflicts to begin with.
    std::ranges::stable_sort(nesting_, {}, [&](int id) {
      return std::abs(draft.digits[id].weight * stride_at(dimensions[draft.digits[id].dimension], sample_end));
    });
    if (holds_last_frequency(pass)) ++rooms_[first_axis_.back()];
    residues_.fill(unpadded);
    if (has_real_step(pass.operation) && pass.cluster_blocks > 1) {
      std::ranges::stable_partition(nesting_, [&](int id) { return draft.digits[id].dimension == 0; });
      for (; other != nullptr && settled_digits_ < std::ssize(first_axis_); ++settled_digits_)
        residues_[nesting_[settled_digits_]] = other->residues_[nesting_[settled_digits_]];
    }

    for (std::size_t s = 0; s < draft.stages.size(); ++s) {
      const bool reads = s > 0 && draft.stages[s].cluster_digit == cluster_digit;
      const bool writes = s + 1 < draft.stages.size() && draft.stages[s + 1].cluster_digit == cluster_digit;
      if (reads || writes) users_.push_back({&draft.stages[s], reads, writes, walks(draft.stages[s], reads && writes)});
    }
    pad();
  }

  [[nodiscard]] int size() const { return arranged(residues_).second; }
  [[nodiscard]] double bank_cycles() const { return cycles(arranged(residues_).first, false); }

  void apply() {
    const PerDigit strides = arranged(residues_).first;
    for (User& user : users_) {
      // The two layouts of a stage that exchanges agree on its order.
      std::ranges::sort(user.stage->digits, {},
                        [&order = cheapest_walk(user, strides).first->order](const DraftDigit& digit) {
                          return std::ranges::find(order, digit.id, &DraftDigit::id);
                        });
      const auto set_strides = [&](DraftDigit& digit) {
        if (digit.id != no_digit && user.reads) digit.read_stride = strides[digit.id] * digit.lower_extent;
        if (digit.id != no_digit && user.writes) digit.write_stride = strides[digit.id] * digit.lower_extent;
      };
      set_strides(user.stage->own);
      std::ranges::for_each(user.stage->digits, set_strides);
      if (user.stage->stage.real_step) {
        for (const int id : first_axis_) draft_.digits[id].read_stride = strides[id];
      }
    }
  }

 private:
  static constexpr int unpadded = -1;

  struct User {
    DraftStage* stage;
    bool reads;
    bool writes;
    std::vector<ThreadOrder> walks;
  };

  /// Frequency M needs a place unless the stage that makes or takes it reaches device memory itself.
  [[nodiscard]] bool holds_last_frequency(const Pass& pass) const {
    return (pass.operation == Operation::r2c && !draft_.stages.back().stage.real_step) ||
           (pass.operation == Operation::c2r && !draft_.stages.front().stage.real_step);
  }

  [[nodiscard]] ThreadOrder walk(const DraftStage& stage, std::vector<DraftDigit> order) const {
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
        if (digit.kind != kernel::Digit::digit_reversed) result.values[digit.id][thread] = value;
        for (std::size_t d = 0; digit.kind == kernel::Digit::digit_reversed && d < first_axis_.size(); ++d) {
          const int extent = draft_.digits[first_axis_[d]].extent;
          result.values[first_axis_[d]][thread] = d + 1 == first_axis_.size() ? value : value % extent;
          value /= extent;
        }
      }
      table_lines += thread % banks_ != 0 && twiddle / banks_ != previous_line ? 1 : 0;
      previous_line = twiddle / banks_;
    }
    const double reads_per_value = stage.stage.convolves ? 1.5 : 0.25;
    result.table_cycles = reads_per_value * table_lines * banks_ / result.threads;
    return result;
  }

  /// A stage that is free to choose goes through the tile in the order of its layout, or of its twiddles.
  [[nodiscard]] std::vector<ThreadOrder> walks(const DraftStage& stage, bool is_free) const {
    std::vector<DraftDigit> order = stage.digits;
    const bool keeps_order = &stage == &draft_.stages.front() || &stage == &draft_.stages.back();
    if (keeps_order) return {walk(stage, order)};
    const auto depth = [&](const DraftDigit& digit) {
      return std::ranges::find(nesting_, digit.kind == kernel::Digit::digit_reversed ? first_axis_.back() : digit.id) -
             nesting_.begin();
    };
    std::ranges::sort(order, {}, depth);
    std::vector<ThreadOrder> all{walk(stage, order)};
    if (!is_free) return all;
    std::ranges::stable_sort(order, {}, [](const DraftDigit& digit) {
      return digit.twiddle_weight > 0 ? digit.twiddle_weight : std::numeric_limits<int>::max();
    });
    all.push_back(walk(stage, order));
    std::ranges::sort(order, std::greater<>(), depth);
    all.push_back(walk(stage, order));
    return all;
  }

  /// The least strides that have these residues modulo the banks, and the size that they come to.
  [[nodiscard]] std::pair<PerDigit, int> arranged(const PerDigit& residues) const {
    PerDigit strides{};
    int size = 1;
    for (const int id : nesting_) {
      strides[id] = residues[id] == unpadded ? size : size + ((residues[id] - size) & (banks_ - 1));
      size += strides[id] * (rooms_[id] - 1);
    }
    return {strides, size};
  }

  /// Threads are served a bank row's worth at a time, in as many cycles as the busiest bank needs.
  [[nodiscard]] double cycles(const ThreadOrder& walk, const PerDigit& strides) const {
    const int threads = walk.threads;
    PerThread places{};
    for (const int id : nesting_) {
      for (int thread = 0; thread < sampled_threads; ++thread) places[thread] += strides[id] * walk.values[id][thread];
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
  [[nodiscard]] std::pair<const ThreadOrder*, double> cheapest_walk(const User& user, const PerDigit& strides) const {
    const ThreadOrder* best = nullptr;
    double least = 0;
    for (const ThreadOrder& walk : user.walks) {
      const double needed = cycles(walk, strides);
      if (best == nullptr || 2 * needed + walk.table_cycles < 2 * least + best->table_cycles)
        best = &walk, least = needed;
    }
    return {best, least};
  }

  /// The mean over all accesses.
  [[nodiscard]] double cycles(const PerDigit& strides, bool with_tables) const {
    double total = 0;
    int accesses = 0;
    for (const User& user : users_) {
      const auto [walk, needed] = cheapest_walk(user, strides);
      const int count = user.reads && user.writes ? 2 : 1;
      total += count * needed + (with_tables && user.walks.size() > 1 ? walk->table_cycles : 0);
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
      for (auto id = nesting_.rbegin(); id + settled_digits_ != nesting_.rend(); ++id) {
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
  int banks_;
  int capacity_;
  PerDigit rooms_{};
  PerDigit residues_{};
  /// Digits by id, innermost first.
  std::vector<int> nesting_;
  /// How many of those keep the padding that they have. The innermost needs none.
  int settled_digits_ = 1;
  std::vector<int> first_axis_;
  std::vector<User> users_;
};

}  // namespace

int lay_out(Draft& draft, const Pass& pass, Precision computed, const Machine& machine, double& bank_cycles) {
  // The stages on each side of a cluster's exchange_after have a layout of their own. The side that mixes chooses
  // first.
  std::vector<int> cluster_digit;
  for (const DraftStage& stage : std::span(draft.stages).subspan(1)) {
    if (std::ranges::count(cluster_digit, stage.cluster_digit) == 0) cluster_digit.push_back(stage.cluster_digit);
  }
  if (pass.operation == Operation::c2r) std::ranges::reverse(cluster_digit);
  std::optional<Padding> first;
  int size = 0;
  for (const int digit : cluster_digit) {
    Padding layout(draft, digit, first ? &*first : nullptr, pass, computed, machine);
    layout.apply();
    size = std::max(size, layout.size());
    bank_cycles = std::max(bank_cycles, layout.bank_cycles());
    if (!first) first.emplace(std::move(layout));
  }
  return size;
}

}  // namespace skipper::gpu
