#include "gpu/plan/draft.hpp"

namespace skipper::gpu {
namespace {

/// Writes the stages of a forward pass; every other kind is made of those, forwards or backwards.
class Drafter {
 public:
  Drafter(const TiledPass& pass, const Draft& draft, const KernelChoice& choice)
      : pass_(pass), choice_(choice), rader_(draft.rader), count_(static_cast<int>(choice.order.size())) {
    const std::vector<TiledDimension>& dimensions = draft.dimensions;
    int done[kernel::max_axes] = {1, 1, 1};
    for (const auto& [axis, radix] : choice.order) {
      frequency_weights_.push_back(done[axis]);
      done[axis] *= radix;
      add_digit(axis, radix, static_cast<int>(pass.axes[axis].length) / done[axis]);
      if (rader_ && axis == 0 && done[axis] == radix) digits_.back().kind = kernel::Digit::permuted;
      if (axis == 0 && has_real_step(pass.operation)) {
        real_step_after_ = static_cast<int>(digits_.size());
      }
    }
    for (std::size_t d = kernel::max_axes; d < dimensions.size(); ++d) {
      if (dimensions[d].tile > 1) add_digit(static_cast<int>(d), dimensions[d].tile, 1);
    }
  }

  [[nodiscard]] const std::vector<DraftDigit>& digits() const { return digits_; }

  [[nodiscard]] std::vector<DraftStage> stages() const {
    const bool backwards = runs_backwards(pass_);
    std::vector<DraftStage> stages;
    for (int i = 0; i < count_; ++i) {
      const bool is_idle = digits_[i].extent == 1 && !convolves(pass_.operation);
      if (digits_[i].kind == kernel::Digit::permuted) {
        std::ranges::move(correlation(i), std::back_inserter(stages));
      } else if (!is_idle || !choice_.copies[backwards ? store_end : load_end]) {
        stages.push_back(butterflies(i));
      }
      if (i + 1 == real_step_after_) stages.push_back(real_step());
    }
    if (backwards) stages = transposed(stages);
    if (convolves(pass_.operation)) {
      stages.back().stage.convolves = true;
      add_way_back(stages);
    }
    const bool ends_on_samples = backwards || convolves(pass_.operation);
    if (choice_.copies[load_end]) stages.insert(stages.begin(), copy(backwards ? count_ : 0));
    if (choice_.copies[store_end]) stages.push_back(copy(ends_on_samples ? 0 : count_));
    return stages;
  }

 private:
  void add_digit(int dimension, int extent, int weight) {
    DraftDigit& digit = digits_.emplace_back();
    digit.extent = extent;
    digit.dimension = dimension;
    digit.weight = weight;
    digit.id = static_cast<int>(digits_.size()) - 1;
  }

  /// A DFT's matrix is symmetric, so its stages also work backwards, each twiddling after its butterfly.
  static std::vector<DraftStage> transposed(std::vector<DraftStage> stages) {
    std::ranges::reverse(stages);
    for (DraftStage& draft : stages) {
      std::swap(draft.stage.twiddles_before, draft.stage.twiddles_after);
      if (draft.stage.real_step) draft.stage.real_step = kernel::Stage::preprocess;
    }
    return stages;
  }

  /// The last stage turns round, and the others follow it backwards.
  static void add_way_back(std::vector<DraftStage>& stages) {
    const auto back = transposed({stages.begin(), stages.end() - 1});
    stages.back().stage.twiddles_after = stages.back().stage.twiddles_before;
    stages.insert(stages.end(), back.begin(), back.end());
  }

  /// A stage of radix 1 over all digits but `own`, once the first `done` have been transformed.
  [[nodiscard]] DraftStage over_digits(int done, int own) const {
    DraftStage draft;
    draft.stage.radix = draft.own.extent = draft.own.weight = 1;
    if (choice_.exchange_after >= 0)
      draft.cluster_digit = done <= choice_.exchange_after ? choice_.exchange_after + 1 : choice_.exchange_after;
    draft.digits.reserve(digits_.size());
    const bool stepped = real_step_after_ > 0 && done >= real_step_after_;
    if (stepped) {
      DraftDigit& spectrum = draft.digits.emplace_back();
      spectrum.extent = static_cast<int>(pass_.axes[0].length) + 1;
      spectrum.weight = 1;
      spectrum.kind = kernel::Digit::digit_reversed;
    }
    for (DraftDigit digit : digits_) {
      if (digit.id == own || digit.extent == 1 || (stepped && digit.dimension == 0)) continue;
      if (digit.id < done) digit.weight = frequency_weights_[digit.id];
      if (digit.id < done && own != no_digit && digit.dimension == digits_[own].dimension)
        digit.twiddle_weight = digit.weight;
      if (digit.id == draft.cluster_digit) {
        digit.kind = kernel::Digit::across_cluster;
        digit.extent /= pass_.cluster_blocks;
      }
      draft.digits.push_back(digit);
    }
    return draft;
  }

  [[nodiscard]] DraftStage copy(int done) const {
    DraftStage draft = over_digits(done, no_digit);
    draft.stage.copies = true;
    return draft;
  }

  /// Decimation in time: the twiddle is the root of the frequency that the digits before this one spell.
  [[nodiscard]] DraftStage butterflies(int i) const {
    DraftStage draft = over_digits(i, i);
    draft.own = digits_[i];
    if (i > 0) draft.own.weight = frequency_weights_[i];
    draft.stage.radix = draft.own.extent;
    draft.stage.twiddle_count = frequency_weights_[i];
    draft.stage.twiddles_before = frequency_weights_[i] > 1 && !pass_.direct_sum;
    if (pass_.direct_sum) draft.stage.sums = i == 0 ? kernel::Stage::inner_sums : kernel::Stage::outer_sums;
    return draft;
  }

  /// The DFT of the prime that is digit i: there and back over the digits of its slots.
  [[nodiscard]] std::vector<DraftStage> correlation(int i) const {
    std::vector<DraftStage> stages;
    for (std::size_t own = 0; own < choice_.rader.size(); ++own) {
      DraftStage& draft = stages.emplace_back(over_digits(i, i));
      draft.stage.twiddle_count = 1;
      for (std::size_t d = 0; d < choice_.rader.size(); ++d) {
        DraftDigit& part = d == own ? draft.own : draft.digits.emplace_back();
        part.extent = choice_.rader[d];
        part.id = i;
        part.lower_extent = rader_->weights[d];
        if (d >= own) continue;
        part.twiddle_weight = draft.stage.twiddle_count;
        draft.stage.twiddle_count *= part.extent;
      }
      draft.stage.radix = draft.own.extent;
      draft.stage.twiddles_before = own > 0;
    }
    stages.back().stage.zero_slot = rader_->zero_slot;
    add_way_back(stages);
    return stages;
  }

  [[nodiscard]] DraftStage real_step() const {
    DraftStage draft = over_digits(real_step_after_, no_digit);
    draft.stage.radix = 2;
    draft.stage.real_step = kernel::Stage::postprocess;
    draft.stage.twiddle_count = draft.digits[0].extent = static_cast<int>(pass_.axes[0].length) / 2 + 1;
    if (draft.digits[0].extent == 1) draft.digits.erase(draft.digits.begin());
    return draft;
  }

  const TiledPass& pass_;
  const KernelChoice& choice_;
  const std::optional<RaderLayout>& rader_;
  int count_;
  int real_step_after_ = 0;
  std::vector<DraftDigit> digits_;
  std::vector<int> frequency_weights_;
};

/// Gives each thread of a copy several values for one address: the upper part of whichever digit yields the most while
/// leaving the threads a long run.
void choose_own_digit(DraftStage& copy, const Access& access) {
  constexpr int long_run = 16;
  DraftDigit* best = nullptr;
  int run = 1;
  for (DraftDigit& digit : copy.digits) {
    run *= digit.extent;
    if (digit.dimension != 0 && access.hermitian && access.hermitian->period > 1)
      continue;  // A thread keeps to one row.
    for (int radix = std::max(2, copy.stage.radix); radix <= kernel::largest_copy_radix; ++radix) {
      if (digit.kind != kernel::Digit::whole || digit.extent % radix != 0 || run / radix < long_run) continue;
      best = &digit;
      copy.stage.radix = radix;
    }
  }
  if (best == nullptr) return;
  best->extent /= copy.stage.radix;
  copy.own = *best;
  copy.own.extent = copy.stage.radix;
  copy.own.lower_extent = best->extent;
  copy.own.weight *= best->extent;
  // Only this one goes: a digit across a cluster with one value to a block still tells the blocks apart.
  if (best->extent == 1) copy.digits.erase(copy.digits.begin() + (best - copy.digits.data()));
}

}  // namespace

Draft::Draft(const TiledPass& pass, const KernelChoice& choice) : dimensions(kernel_dimensions(pass)) {
  if (!choice.rader.empty()) rader.emplace(choice.rader);
  const Drafter drafter(pass, *this, choice);
  digits = drafter.digits();
  stages = drafter.stages();
  for (const End end : both_ends) {
    std::ranges::sort((end == load_end ? stages.front() : stages.back()).digits, {},
                      [&](const DraftDigit& digit) { return std::pair{stride_of(digit, end), digit.id}; });
  }
  for (std::size_t s = 0; s < stages.size(); ++s) {
    kernel::Stage& stage = stages[s].stage;
    if (stage.copies) choose_own_digit(stages[s], pass.ends[s == 0 ? load_end : store_end]);
    stage.exchanges = s + 1 < stages.size() && stages[s].cluster_digit != stages[s + 1].cluster_digit;
    stage.butterflies = 1;
    for (const DraftDigit& digit : stages[s].digits) stage.butterflies *= digit.extent;
  }
}

std::vector<TiledDimension> kernel_dimensions(const TiledPass& pass) {
  std::vector<TiledDimension> dimensions(kernel::max_axes);
  for (std::size_t a = 0; a < pass.axes.size(); ++a) dimensions[a] = {pass.axes[a]};
  for (std::size_t l = 0; l < pass.loops.size(); ++l) dimensions.push_back({pass.loops[l], pass.tile[l]});
  // A relay's chunk must be a range of blocks, so its loop stays last.
  const auto end = dimensions.end() - (pass.in_relay() ? 1 : 0);
  std::stable_partition(dimensions.begin() + kernel::max_axes, end, [](auto& loop) { return loop.tile > 1; });
  // Room for a batch loop, so that a batch of one needs no kernel of its own.
  dimensions.resize(std::max<std::size_t>(dimensions.size(), kernel::max_axes + 2));
  return dimensions;
}

}  // namespace skipper::gpu
