// Passes that spread each transform across the lanes. What rides on a row is done in scratch memory, step by step.
#include <algorithm>
#include <utility>

#include "cpu/processor.hpp"
#include "cpu/row_access.hpp"
#include "cpu/sweep.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

/// A copy of a longer row, or the next one fetched early, would push it out of the core's own cache.
constexpr Bytes longest_cached_row = 128 << 10;
/// Below this, passing a row between the caches of several threads costs more than they win.
constexpr Bytes shortest_shared_row = 160 << 10;

/// RowRealStep::weights, or null if the pass has no such step.
Allocation real_step_weights(const Pass& pass, Precision precision, bool postprocesses) {
  const bool is_convolution = pass.operation == Operation::convolve_real;
  if (!is_convolution && pass.operation != (postprocesses ? Operation::r2c : Operation::c2r)) return nullptr;
  const bool inverse = (pass.direction == Direction::inverse) != (is_convolution && !postprocesses);
  const int64_t length = pass.axes[0].length;
  const Roots roots(4 * length);
  return tabulate(precision, length / 2 + 1, [&](int64_t k) {
    const std::complex<double> weight = (1.0 + roots((2 * k + 2 + length) % (4 * length))) * (postprocesses ? 0.5 : 1);
    return inverse ? std::conj(weight) : weight;
  });
}

class RowSweep final : public Sweep {
 public:
  RowSweep(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store)
      : operation_(pass.operation),
        length_(static_cast<int>(pass.axes[0].length)),
        scale_(pass.scale),
        row_bytes_(length_ * Bytes{2} * scalar_bytes(precision)),
        kernels_(*tiling.kernels),
        load_(pass, load_end, precision, kernels_, store),
        store_(pass, store_end, precision, kernels_, store),
        prefetches_(tiling.prefetches && row_bytes_ <= longest_cached_row),
        streams_(tiling.streams && prefetches_ && store_.is_dense()),
        spare_stride_(needs_spare_rows() ? round_up(row_bytes_ + 1, line_bytes) : 0),
        rows_(tiling.lanes == 0 && spare_stride_ == 0 && scale_ == 1 && !streams_ ? most_lanes
                                                                                  : rows_to_a_tile(pass, precision)),
        loops_(pass, rows_),
        dft_(make_row_dft(length_, precision, tiling, rows_, store)),
        steps_((dft_->stages() + has_real_step(operation_)) * (convolves(operation_) ? 2 : 1) + convolves(operation_)),
        real_step_weights_{real_step_weights(pass, precision, false), real_step_weights(pass, precision, true)},
        spectrum_(store.find(pass.spectrum)),
        row_step_(step_along(pass.loops[0], pass, load_end)),
        first_rows_(static_cast<int>(std::min<int64_t>(pass.loops[0].length, rows_))) {
    if (deferred_spectrum(pass) != nullptr) deferred_.emplace(pass, precision, kernels_);
    spectrum_offset_ =
        round_up(dft_->tile_bytes() + rows_ * (spare_stride_ + (streams_ ? store_.stride() : 0)), line_bytes);
    // A product reads up to a vector past its last factor.
    windows_offset_ = spectrum_offset_ + (deferred_ ? rows_ * spare_stride_ + 2 * line_bytes : 0);
  }

  [[nodiscard]] int64_t items() const override { return loops_.count(); }
  [[nodiscard]] bool threads_can_share_item() const override { return row_bytes_ >= shortest_shared_row; }
  [[nodiscard]] Bytes scratch_bytes() const override {
    return windows_offset_ + load_.scratch_bytes() + store_.scratch_bytes();
  }

  void run(const Origins& origins, int64_t begin, int64_t end, std::byte* scratch) const override {
    const auto arrays = [](Arrays<void> origin, const Place& place) {
      return RowArrays{static_cast<std::byte*>(origin.data) + place.offset,
                       static_cast<std::byte*>(origin.imaginary) + place.offset};
    };
    const bool streams = streams_ && !origins.in_place();
    std::byte* const outgoing = scratch + dft_->tile_bytes() + rows_ * spare_stride_;
    std::byte* const windows = scratch + windows_offset_;
    Operands operands{.factors = {load_.scalar_factors(origins.windows[load_end], windows),
                                  store_.scalar_factors(origins.windows[store_end], windows + load_.scratch_bytes())},
                      .spectrum = origins.spectrum,
                      .entries = scratch + spectrum_offset_};
    std::byte* upcoming = origins.upcoming;
    const bool fetches_output = !streams && !origins.in_place();
    const int steps = steps_ + streams;
    Prefetch prefetch{};
    if (prefetches_)
      prefetch.pace = static_cast<int>(divide_up(1024 / line_bytes * (fetches_output ? 2 : 1), std::max(steps, 1)));
    prefetch.into_nearest_cache = rows_ * row_bytes_ <= row_item_bytes;
    RowCall call{.count = 0,
                 .inverse = origins.inverse,
                 .tile = scratch,
                 .prefetch = prefetches_ && steps > 0 ? &prefetch : nullptr,
                 .fetches_next_rows = prefetches_ && steps == 0,
                 .threads = origins.threads};
    loops_.for_each(begin, end, [&](const Loops::Item& item, const Loops::Item& next) {
      call.count = static_cast<int>(std::min<int64_t>(item.left, rows_));
      const RowArrays to = arrays(origins.store, item.store);
      const Bytes bytes = call.count * store_.stride();
      prefetch.at = upcoming ? upcoming : arrays(origins.load, next.load).data;
      prefetch.end = prefetch.at + (upcoming ? call.count * row_bytes_ : extent(load_, rows_));
      prefetch.then = nullptr;
      if (upcoming) upcoming = prefetch.end;
      if (fetches_output) {
        prefetch.then = std::exchange(prefetch.at, to.data);
        prefetch.then_end = std::exchange(prefetch.end, to.data + extent(store_, call.count));
      }
      // A line that two items share is not streamed.
      if (streams && (reinterpret_cast<Bytes>(to.data) + bytes) % line_bytes != 0) __builtin_prefetch(to.data + bytes);
      run_rows(call, arrays(origins.load, item.load), streams ? RowArrays{outgoing, nullptr} : to, item.load, operands);
      if (streams) kernels_.stream(to.data, outgoing, bytes, call.prefetch);
    });
    if (streams) kernels_.finish_streams();
  }

  [[nodiscard]] Shortcut shortcut(bool inverse) const override {
    if (items() > 1 || deferred_ || load_.scratch_bytes() + store_.scratch_bytes() > 0) return {};
    const bool is_plain = load_.is_plain() && load_.is_whole() && store_.is_plain() && !convolves(operation_);
    const RowCall rows{{nullptr, load_.stride()}, {nullptr, store_.stride()}, first_rows_, inverse};
    const bool needs_only_dft = is_plain && scale_ == 1 && (operation_ == Operation::c2c || first_rows_ == 1);
    if (Shortcut dft = needs_only_dft ? dft_->shortcut(rows) : Shortcut(); dft) {
      if (operation_ == Operation::c2c) return dft;
      const bool postprocesses = operation_ == Operation::r2c;
      const RowRealStep step{{nullptr, 0, 1, length_},
                             nullptr,
                             0,
                             real_step_weights_[postprocesses].get(),
                             postprocesses,
                             inverse,
                             nullptr};
      return [dft, step, kernel = kernels_.real_step_rows](const void* input, void* output) {
        alignas(line_bytes) std::byte between[longest_row_on_stack];
        RowRealStep call = step;
        call.from.data = step.postprocesses ? between : static_cast<std::byte*>(const_cast<void*>(input));
        call.to = step.postprocesses ? static_cast<std::byte*>(output) : between;
        if (step.postprocesses) dft(input, between);
        kernel(call);
        if (!step.postprocesses) dft(between, output);
      };
    }
    return [this, inverse, bytes = scratch_bytes()](const void* input, void* output) {
      auto* const from = static_cast<std::byte*>(const_cast<void*>(input));
      auto* const to = static_cast<std::byte*>(output);
      RowCall call{.count = first_rows_, .inverse = inverse, .tile = thread_scratch(bytes)};
      Operands operands{
          {load_.scalar_factors(nullptr, nullptr), store_.scalar_factors(nullptr, nullptr)}, nullptr, nullptr};
      run_rows(call, {from, from + load_.imaginary_offset()}, {to, to + store_.imaginary_offset()}, {}, operands);
    };
  }

 private:
  /// What one range of items multiplies by.
  struct Operands {
    PerEnd<const std::byte*> factors;
    /// A deferred spectrum, scratch memory for its entries, and the entry and frequency that those start at.
    const void* spectrum;
    std::byte* entries;
    std::pair<int64_t, int64_t> held{0, -1};
  };

  /// Long rows take their real step in the output.
  [[nodiscard]] bool needs_spare_rows() const {
    return !load_.is_plain() || !store_.is_plain() || convolves(operation_) ||
           (has_real_step(operation_) && row_bytes_ <= longest_cached_row);
  }

  /// The bytes of so many rows, or of the first if they lie apart.
  [[nodiscard]] Bytes extent(const RowAccess& access, int rows) const {
    return access.stride() > 0 && access.stride() <= row_bytes_ + 2 * line_bytes ? rows * access.stride() : row_bytes_;
  }

  void run_rows(RowCall& call, RowArrays from, RowArrays to, const Place& place, Operands& operands) const {
    const Rows output{to.data, store_.stride()};
    const Rows spare = spare_stride_ == 0 ? output : Rows{call.tile + dft_->tile_bytes(), spare_stride_};
    const Rows last = store_.is_plain() ? output : spare;
    // Each step moves the values on from call.from.
    call.from = load_.is_plain() ? Rows{from.data, load_.stride()} : spare;
    const auto transform = [&](Rows next, double scale) {
      call.to = next;
      call.scale = scale;
      dft_->run(call);
      call.from = next;
    };
    const auto real_step = [&](Rows next, bool postprocesses) {
      kernels_.real_step_rows({{call.from.data, call.from.stride, call.count, length_},
                               next.data,
                               next.stride,
                               real_step_weights_[postprocesses].get(),
                               postprocesses,
                               call.inverse,
                               call.prefetch});
      call.from = next;
    };
    const bool inverse = call.inverse;
    load_.is_plain() ? load_.clear_padding(from, call.count)
                     : load_.load(from, spare, operands.factors[load_end], call);
    if (convolves(operation_)) {
      transform(spare, 1);
      if (has_real_step(operation_)) real_step(spare, true);
      multiply_by_spectrum(call, place, operands);
      call.inverse = !inverse;
    }
    if (operation_ == Operation::c2r || operation_ == Operation::convolve_real) real_step(spare, false);
    transform(operation_ == Operation::r2c ? spare : last, scale_);
    if (operation_ == Operation::r2c) real_step(last, true);
    call.inverse = inverse;
    if (!store_.is_plain()) store_.store(spare, to, operands.factors[store_end], call);
  }

  void multiply_by_spectrum(const RowCall& call, const Place& place, Operands& operands) const {
    const Bytes complex_bytes = row_bytes_ / length_;
    const std::pair first{place.spectrum, place.twiddle};
    if (deferred_ && (!deferred_->repeats() || std::exchange(operands.held, first) != first)) {
      for (int row = 0; row < (deferred_->repeats() ? 1 : call.count); ++row)
        deferred_->read_row(operands.spectrum, place + row_step_ * row, operands.entries + row * spare_stride_);
    }
    const Bytes deferred_stride = deferred_ && deferred_->repeats() ? 0 : spare_stride_;
    multiply_rows(kernels_,
                  {.from = {call.from.data, call.from.stride, call.count, length_ + has_real_step(operation_)},
                   .to = call.from.data,
                   .to_stride = call.from.stride,
                   .factors = deferred_ ? operands.entries : &spectrum_->values[place.spectrum * complex_bytes],
                   .factor_stride = deferred_ ? deferred_stride : row_step_.spectrum * complex_bytes,
                   .conjugate_factors = call.inverse,
                   .prefetch = call.prefetch},
                  complex_bytes, call.threads);
  }

  Operation operation_;
  int length_;
  double scale_;
  Bytes row_bytes_;
  const Kernels& kernels_;
  RowAccess load_;
  RowAccess store_;
  bool prefetches_;
  bool streams_;
  /// Of the rows in scratch memory, or 0 if there are none.
  Bytes spare_stride_;
  int rows_;
  Loops loops_;
  std::unique_ptr<RowDft> dft_;
  /// How many times the kernels that keep pace with a Prefetch go over a row.
  int steps_;
  /// To pre-process, and to post-process.
  Allocation real_step_weights_[2];
  std::shared_ptr<const Factors> spectrum_;
  Place row_step_;
  int first_rows_;
  std::optional<SpectrumReader> deferred_;
  /// In scratch memory, after the tile and the rows.
  Bytes spectrum_offset_;
  Bytes windows_offset_;
};

}  // namespace

std::unique_ptr<Sweep> sweep_by_rows(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store) {
  return std::make_unique<RowSweep>(pass, precision, tiling, store);
}

}  // namespace skipper::cpu
