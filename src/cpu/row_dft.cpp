// Rows that stay in the nearest caches: in one kernel, or in Stockham's stages.
#include "cpu/row_dft.hpp"

#include <algorithm>

#include "cpu/processor.hpp"

namespace skipper::cpu {
namespace {

/// Buffers lie so far apart within a page. A load waits for a recent store to the same place in any page, and rows with
/// legs a power of two apart push each other out of the cache.
constexpr Bytes skew = page_bytes / 2 + 4 * line_bytes;

/// The twiddle of a first stage for a lane of an entry. Entry i is for output 1 + i % (radix - 1) of group
/// i / (radix - 1), whose `width` butterflies overlap the group before if they have to.
class HeadTwiddles {
 public:
  HeadTwiddles(int length, int radix, int width)
      : roots_(length), butterflies_(length / radix), radix_(radix), width_(width) {}

  /// With `values` for each entry, as `fill` writes them from that entry's twiddles. There is one more at the end, for
  /// a kernel to read past.
  template <class Fill>
  [[nodiscard]] Allocation table(Precision precision, int values, bool inverse, const Fill& fill) const {
    const Bytes value_bytes = Bytes{2} * scalar_bytes(precision);
    Allocation table = allocate_table((divide_up(butterflies_, width_) * (radix_ - 1) * values + 1) * value_bytes);
    std::byte* to = table.get();
    std::complex<double> twiddles[most_reals];
    for (int next = 0; next < butterflies_; next += width_) {
      for (int64_t q = 1; q < radix_; ++q, to += values * value_bytes) {
        for (int lane = 0; lane < width_; ++lane) {
          const std::complex<double> root = roots_((std::min(next, butterflies_ - width_) + lane) * q);
          twiddles[lane] = inverse ? std::conj(root) : root;
        }
        narrow(to, precision, values, [&](int64_t value) { return fill(twiddles, static_cast<int>(value)); });
      }
    }
    narrow(to, precision, 1, [](int64_t /*value*/) { return 0; });
    return table;
  }

 private:
  static constexpr int most_reals = 16;

  Roots roots_;
  int butterflies_;
  int radix_;
  int width_;
};

class ShortRowDft final : public RowDft {
 public:
  ShortRowDft(int length, Precision precision, const Kernels& kernels)
      : length_(length),
        kernels_(kernels),
        kernel_(kernels.short_rows[length].run),
        rows_ahead_(static_cast<int>(divide_up(page_bytes / 2, Bytes{length} * 2 * scalar_bytes(precision)))) {
    const int radix = kernels.short_rows[length].radix;
    const int pairs = kernels.lanes / 2;
    if (radix == length) return;
    const HeadTwiddles head(length, radix, pairs);
    for (const bool inverse : {false, true}) {
      twiddles_[inverse] = head.table(precision, 2 * pairs, inverse, [&](const std::complex<double>* twiddles, int i) {
        const std::complex<double> root = twiddles[i % pairs];
        return i < pairs ? std::complex(root.real(), root.real()) : std::complex(-root.imag(), root.imag());
      });
    }
  }

  [[nodiscard]] Bytes tile_bytes() const override { return 0; }
  [[nodiscard]] int stages() const override { return 0; }

  void run(const RowCall& call) const override {
    kernel_({.from_stride = call.from.stride,
             .to_stride = call.to.stride,
             .count = call.count,
             .inverse = call.inverse,
             .twiddles = twiddles_[call.inverse].get(),
             .ahead = call.fetches_next_rows ? rows_ahead_ : 0},
            call.from.data, call.to.data);
    if (call.scale != 1) kernels_.scale_rows({call.to.data, call.to.stride, call.count, length_}, call.scale);
  }

  [[nodiscard]] Shortcut shortcut(const RowCall& call) const override {
    const ShortRows rows{call.from.stride, call.to.stride, call.count, call.inverse, twiddles_[call.inverse].get(), 0};
    return [kernel = kernel_, rows](const void* from, void* to) {
      kernel(rows, static_cast<std::byte*>(const_cast<void*>(from)), static_cast<std::byte*>(to));
    };
  }

 private:
  int length_;
  const Kernels& kernels_;
  decltype(ShortRowKernel::run) kernel_;
  int rows_ahead_;
  /// Forward and inverse.
  Allocation twiddles_[2];
};

class StockhamDft final : public RowDft {
 public:
  StockhamDft(int length, Precision precision, Tiling tiling) : length_(length), kernels_(*tiling.kernels) {
    const bool in_pairs = tiling.form == Form::pairs;
    const RowKernels* const by_radix = in_pairs ? kernels_.in_pairs : kernels_.in_parts;
    const int width = kernels_.lanes / (in_pairs ? 2 : 1);
    const int first = tiling.lanes;
    const Bytes value_bytes = Bytes{2} * scalar_bytes(precision);
    const Bytes point_bytes = round_up(first, width) * value_bytes;
    int points = length / first;
    const Bytes row_bytes = points * point_bytes;
    buffer_bytes_ = round_up(row_bytes, page_bytes) + skew;
    fits_stack_ = row_bytes <= longest_row_on_stack;
    is_padded_ = first % width != 0;

    const HeadTwiddles head(length, first, width);
    add_stage(by_radix[first].head, first, {.leg_bytes = points * value_bytes}, [&](bool inverse) {
      return head.table(precision, width, inverse, [&](const std::complex<double>* twiddles, int i) {
        const auto scalar = [&](int s) {
          const std::complex<double> root = twiddles[kernels_.neighbour_in_lane(s % width)];
          return s < width ? root.real() : root.imag();
        };
        return in_pairs ? twiddles[i] : std::complex(scalar(2 * i), scalar(2 * i + 1));
      });
    });
    for (const int radix : choose_radices(points, kernels_, tiling.form)) {
      const RowStage stage{
          .leg_bytes = row_bytes / radix,
          .run_bytes = radix < points ? row_bytes / points : (is_padded_ ? first : length / radix) * value_bytes,
          .output_leg_bytes = length / radix * value_bytes};
      add_stage(radix < points ? by_radix[radix].middle : by_radix[radix].last, radix, stage, [&](bool inverse) {
        if (radix == points) return Allocation();
        const Roots roots(points);
        return tabulate(precision, int64_t{points} / radix * (radix - 1), [&](int64_t i) {
          const std::complex<double> root = roots(i / (radix - 1) * (i % (radix - 1) + 1));
          return inverse ? std::conj(root) : root;
        });
      });
      points /= radix;
    }
  }

  [[nodiscard]] Bytes tile_bytes() const override { return 2 * buffer_bytes_ + page_bytes; }
  [[nodiscard]] int stages() const override { return static_cast<int>(steps_[0].size()); }

  void run(const RowCall& call) const override {
    const Step* const head = steps_[call.inverse].data();
    const Step* const last = &steps_[call.inverse].back();
    for (Bytes row = 0; row < call.count; ++row) {
      std::byte* const output = call.to.data + row * call.to.stride;
      // The output is one of the two buffers if it can be, which leaves more of the cache. The last stage can be in
      // place.
      const bool uses_output = !is_padded_ && reinterpret_cast<Bytes>(output) % (line_bytes / 2) == 0;
      std::byte* from = call.tile + ((output - call.tile + skew) & (page_bytes - line_bytes));
      std::byte* to = uses_output ? output : from + buffer_bytes_;
      head->kernel(head->stage, call.from.data + row * call.from.stride, from, call.prefetch);
      for (const Step* step = head + 1; step != last; ++step, std::swap(from, to))
        step->kernel(step->stage, from, to, call.prefetch);
      last->kernel(last->stage, from, output, call.prefetch);
      if (call.scale != 1) kernels_.scale_rows({output, 0, 1, length_}, call.scale);
    }
  }

  [[nodiscard]] Shortcut shortcut(const RowCall& call) const override {
    if (call.count > 1 || !fits_stack_ || stages() > (is_padded_ ? 2 : 3)) return {};
    return [head = steps_[call.inverse].data(), last = &steps_[call.inverse].back()](const void* input, void* output) {
      alignas(line_bytes) std::byte between[longest_row_on_stack];
      std::byte* from = between;
      head->kernel(head->stage, static_cast<std::byte*>(const_cast<void*>(input)), from, nullptr);
      if (head + 1 != last) head[1].kernel(head[1].stage, between, from = static_cast<std::byte*>(output), nullptr);
      last->kernel(last->stage, from, static_cast<std::byte*>(output), nullptr);
    };
  }

 private:
  struct Step {
    RowKernel* kernel;
    RowStage stage;
    Allocation twiddles;
  };

  void add_stage(RowKernel* kernel, int radix, RowStage stage,
                 const std::function<Allocation(bool inverse)>& twiddles) {
    for (const bool inverse : {false, true}) {
      Step& step = steps_[inverse].emplace_back(Step{kernel, stage, twiddles(inverse)});
      step.stage.twiddles = step.twiddles.get();
      step.stage.wrap = inverse ? radix * stage.leg_bytes : 0;
      step.stage.stride = inverse ? -stage.leg_bytes : stage.leg_bytes;
    }
  }

  int length_;
  const Kernels& kernels_;
  Bytes buffer_bytes_;
  /// Whether the head's outputs leave lanes empty.
  bool is_padded_;
  bool fits_stack_;
  /// Forward and inverse.
  std::vector<Step> steps_[2];
};

}  // namespace

std::unique_ptr<RowDft> make_row_dft(int length, Precision precision, Tiling tiling, int rows, FactorStore& store) {
  if (tiling.by_rader) return make_rader_rows(length, precision, tiling, store);
  if (tiling.lanes == 0) return std::make_unique<ShortRowDft>(length, precision, *tiling.kernels);
  if (tiling.form == Form::tile) return make_tiled_rows(length, precision, tiling, rows);
  return std::make_unique<StockhamDft>(length, precision, tiling);
}

}  // namespace skipper::cpu
