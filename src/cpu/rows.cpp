// A row of N = R·B values as R transforms of length B. The Head does the butterflies of radix R and leaves output q
// in lane q of a tile, and frequency q + R·k is then point k of that lane: the tile's points are the row in order.
#include <fmt/core.h>

#include <algorithm>

#include "cpu/chunks.hpp"
#include "cpu/cpu.hpp"
#include "cpu/processor.hpp"
#include "cpu/sweep.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

class RowSweep final : public Sweep {
 public:
  RowSweep(const Pass& pass, Precision precision, Tiling tiling)
      : operation_(pass.operation),
        length_(static_cast<int>(pass.axes[0].length)),
        scale_(pass.scale),
        complex_bytes_(2 * scalar_bytes(precision)),
        kernels_(*tiling.kernels),
        radix_(tiling.lanes),
        padded_lanes_(static_cast<int>(round_up(radix_, kernels_.lanes))),
        butterflies_(length_ / radix_),
        whole_vectors_(butterflies_ / kernels_.lanes),
        prefetches_(tiling.prefetches && length_ * complex_bytes_ <= 128 << 10),
        loops_(pass, 1),
        dft_(butterflies_, precision, kernels_, padded_lanes_, true),
        mix_roots_(mix_roots(pass, precision)) {
    make_twiddles(precision);
  }

  [[nodiscard]] int64_t items() const override { return loops_.count(); }
  [[nodiscard]] bool threads_can_share_item() const override { return length_ * complex_bytes_ >= 256 << 10; }
  [[nodiscard]] Bytes scratch_bytes() const override {
    return dft_.tile_bytes() + (mix_roots_ ? (length_ + 1) * complex_bytes_ : 0);
  }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("{}, radix {}x{}, each row across {} lanes", kernels_.name, radix_, dft_.describe(), radix_);
  }

  void run(const Ends& ends, int64_t begin, int64_t end, std::byte* scratch) const override {
    auto* const input = static_cast<std::byte*>(ends.load.data);
    auto* const output = static_cast<std::byte*>(ends.store.data);
    loops_.for_each(begin, end, [&](const Loops::Item& item, const Loops::Item& next) {
      run_row(input + item.load.offset, output + item.store.offset, prefetches_ ? input + next.load.offset : nullptr,
              ends, scratch);
    });
  }

 private:
  void make_twiddles(Precision precision) {
    const int lanes = kernels_.lanes;
    const int64_t vectors = divide_up(butterflies_, lanes);
    const bool turns = length_ * complex_bytes_ > 2 * nearest_cache_bytes;
    const Roots roots(length_);
    // Entry i of either table is for output 1 + i % (radix - 1) of vector i / (radix - 1).
    const auto twiddle = [&](int64_t i, int neighbour) {
      const int64_t first = std::min<int64_t>(i / (radix_ - 1) * lanes, butterflies_ - lanes);
      return roots((first + neighbour) * (1 + i % (radix_ - 1)));
    };
    twiddles_ = tabulate(precision, (turns ? 1 : vectors) * (radix_ - 1) * lanes, [&](int64_t pair) {
      const auto part = [&](int scalar) {
        const std::complex<double> value = twiddle(pair / lanes, kernels_.neighbour_in_lane(scalar % lanes));
        return scalar < lanes ? value.real() : value.imag();
      };
      const auto scalar = static_cast<int>(pair % lanes * 2);
      return std::complex(part(scalar), part(scalar + 1));
    });
    if (turns) turns_ = tabulate(precision, vectors * (radix_ - 1), [&](int64_t i) { return twiddle(i, 0); });
  }

  void run_row(std::byte* input, std::byte* output, std::byte* next_input, const Ends& ends, std::byte* tile) const {
    const bool inverse = ends.inverse;
    const Mix mix{length_, mix_roots_.get(), operation_ == Operation::untangle, inverse};
    std::byte* const unmixed = tile + dft_.tile_bytes();
    if (operation_ == Operation::tangle) kernels_.mix_row(mix, input, unmixed);
    // A last vector that overlaps goes with the one before it.
    share_out(whole_vectors_, ends.threads, [&](int64_t begin, int64_t end) {
      kernels_.heads[radix_][turns_ != nullptr](
          {.row = operation_ == Operation::tangle ? unmixed : input,
           .butterflies = butterflies_,
           .begin = static_cast<int>(begin) * kernels_.lanes,
           .end = end == whole_vectors_ ? butterflies_ : static_cast<int>(end) * kernels_.lanes,
           .tile = dft_.input(tile),
           .twiddles = twiddles_.get(),
           .turns = turns_.get(),
           .sign = inverse ? -1.0 : 1.0,
           .ahead = next_input ? output : nullptr});
    });
    const Columns to{mix.untangles ? unmixed : output, radix_ * complex_bytes_};
    dft_.run({.tile = tile,
              .lanes = padded_lanes_,
              .inverse = inverse,
              .scale = scale_,
              .to = radix_ == padded_lanes_ ? to : Columns{},
              .needed_soon = next_input ? Columns{next_input, to.point_stride} : Columns{},
              .threads = ends.threads});
    if (radix_ < padded_lanes_) {
      kernels_.store({.real = to.data,
                      .imaginary = to.data + complex_bytes_ / 2,
                      .point_stride = to.point_stride,
                      .lane_stride = complex_bytes_,
                      .tile = dft_.output(tile),
                      .points = butterflies_,
                      .lanes = radix_,
                      .padded_lanes = padded_lanes_});
    }
    if (mix.untangles) kernels_.mix_row(mix, unmixed, output);
  }

  Operation operation_;
  int length_;
  double scale_;
  Bytes complex_bytes_;
  const Kernels& kernels_;
  int radix_;
  int padded_lanes_;
  int butterflies_;
  int whole_vectors_;
  /// A long row would only push itself out of the cache.
  bool prefetches_;
  Loops loops_;
  Dft dft_;
  Allocation mix_roots_;
  Allocation twiddles_;
  Allocation turns_;
};

class ShortRowSweep final : public Sweep {
 public:
  ShortRowSweep(const Pass& pass, Precision precision, Tiling tiling)
      : length_(static_cast<int>(pass.axes[0].length)),
        kernels_(*tiling.kernels),
        from_stride_(step_along(pass.loops[0], pass, Side::input).offset),
        to_stride_(step_along(pass.loops[0], pass, Side::output).offset),
        scale_(pass.scale),
        loops_(pass, most_lanes) {
    // The processor follows two plain streams through its caches well enough by itself.
    const bool packed = from_stride_ == length_ * 2 * scalar_bytes(precision) && to_stride_ == from_stride_;
    ahead_ = packed && computed_bytes(pass, precision) > machine().cache_bytes / 8 ? page_bytes / 2 : 0;
  }

  [[nodiscard]] int64_t items() const override { return loops_.count(); }
  [[nodiscard]] Bytes scratch_bytes() const override { return 0; }
  [[nodiscard]] std::string describe() const override {
    return fmt::format("{}, radix {}, {} rows in registers", kernels_.name, length_, kernels_.lanes);
  }

  void run(const Ends& ends, int64_t begin, int64_t end, std::byte* /*scratch*/) const override {
    loops_.for_each(begin, end, [&](const Loops::Item& item, const Loops::Item& /*next*/) {
      kernels_.short_rows[length_]({.from = static_cast<std::byte*>(ends.load.data) + item.load.offset,
                                    .to = static_cast<std::byte*>(ends.store.data) + item.store.offset,
                                    .from_stride = from_stride_,
                                    .to_stride = to_stride_,
                                    .count = static_cast<int>(std::min<int64_t>(item.left, most_lanes)),
                                    .sign = ends.inverse ? -1.0 : 1.0,
                                    .scale = scale_,
                                    .ahead = ahead_});
    });
  }

 private:
  int length_;
  const Kernels& kernels_;
  Bytes from_stride_;
  Bytes to_stride_;
  double scale_;
  Bytes ahead_;
  Loops loops_;
};

}  // namespace

std::unique_ptr<Sweep> sweep_by_short_rows(const Pass& pass, Precision precision, Tiling tiling) {
  return std::make_unique<ShortRowSweep>(pass, precision, tiling);
}

std::unique_ptr<Sweep> sweep_by_rows(const Pass& pass, Precision precision, Tiling tiling) {
  return std::make_unique<RowSweep>(pass, precision, tiling);
}

}  // namespace skipper::cpu
