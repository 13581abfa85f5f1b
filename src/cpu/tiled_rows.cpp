// A row of N = R·B values as R transforms of length B. The Head does the butterflies of radix R and leaves output q
// in lane q of a tile, and frequency q + R·k is then point k of that lane: the tile's points are the row in order.
// The stages are in place and depth first, which suits rows that outgrow the nearest caches.
#include <algorithm>

#include "cpu/processor.hpp"
#include "cpu/row_dft.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

constexpr Bytes shortest_row_in_strips = 256 << 10;
constexpr Bytes strip_bytes = 1 << 10;

class TiledRowDft final : public RowDft {
 public:
  TiledRowDft(int length, Precision precision, Tiling tiling, int rows)
      : complex_bytes_(2 * scalar_bytes(precision)),
        kernels_(*tiling.kernels),
        radix_(tiling.lanes),
        padded_lanes_(static_cast<int>(round_up(radix_, kernels_.lanes))),
        butterflies_(length / radix_),
        dft_(butterflies_, precision, kernels_, rows * padded_lanes_, Start::head) {
    const int lanes = kernels_.lanes;
    const Roots roots(length);
    twiddles_ = tabulate(precision, int64_t{radix_ - 1} * lanes, [&](int64_t pair) {
      const auto part = [&](int scalar) {
        const std::complex<double> value = roots(kernels_.neighbour_in_lane(scalar % lanes) * (1 + pair / lanes));
        return scalar < lanes ? value.real() : value.imag();
      };
      const auto scalar = static_cast<int>(pair % lanes * 2);
      return std::complex(part(scalar), part(scalar + 1));
    });
    turns_ = tabulate(precision, divide_up(butterflies_, lanes) * (radix_ - 1), [&](int64_t i) {
      return roots(std::min<int64_t>(i / (radix_ - 1) * lanes, butterflies_ - lanes) * (1 + i % (radix_ - 1)));
    });
    if (length * complex_bytes_ >= shortest_row_in_strips && dft_.first_butterflies() % lanes == 0)
      strip_ = static_cast<int>(strip_bytes / complex_bytes_);
  }

  [[nodiscard]] Bytes tile_bytes() const override { return dft_.tile_bytes(); }
  [[nodiscard]] int stages() const override { return 1 + dft_.stages(); }

  void run(const RowCall& call) const override {
    const Columns to{call.to.data, radix_ * complex_bytes_};
    const bool writes_array = radix_ == padded_lanes_;
    // GCC would clear an initialised aggregate with an instruction that waits for the last row's stores.
    DftCall rest;
    rest.tile = call.tile;
    rest.lanes = call.count * padded_lanes_;
    rest.inverse = call.inverse;
    rest.scale = call.scale;
    if (writes_array) rest.to = to;
    rest.run_lanes = radix_;
    rest.run_stride = call.to.stride;
    rest.prefetch = call.prefetch;
    rest.threads = call.threads;
    const int lanes = kernels_.lanes;
    if (strip_ != 0) {
      const int part = dft_.first_butterflies();
      share_out(divide_up(part, strip_), call.threads, [&](int64_t first_strip, int64_t end_strip) {
        for (auto begin = static_cast<int>(first_strip) * strip_; begin < end_strip * strip_; begin += strip_) {
          const int end = std::min(begin + strip_, part);
          for (int leg = 0; leg < butterflies_; leg += part) run_head(call, leg + begin, leg + end);
          dft_.run_first_stage(rest, begin, end);
        }
      });
    } else if (call.threads == 1) {
      run_head(call, 0, butterflies_);
    } else {
      // A last vector that overlaps goes with the one before it.
      share_out(butterflies_ / lanes, call.threads, [&](int64_t begin, int64_t end) {
        run_head(call, static_cast<int>(begin) * lanes,
                 end == butterflies_ / lanes ? butterflies_ : static_cast<int>(end) * lanes);
      });
    }
    dft_.run_from(rest, strip_ != 0 ? 1 : 0);
    for (int row = 0; !writes_array && row < call.count; ++row) {
      kernels_.store({.real = to.data + row * call.to.stride,
                      .imaginary = to.data + row * call.to.stride + complex_bytes_ / 2,
                      .point_stride = to.point_stride,
                      .lane_stride = complex_bytes_,
                      .tile = dft_.output(call.tile + row * padded_lanes_ * complex_bytes_),
                      .points = butterflies_,
                      .lanes = radix_,
                      .padded_lanes = padded_lanes_});
    }
  }

 private:
  void run_head(const RowCall& call, int begin, int end) const {
    kernels_.heads[radix_]({.row = call.from.data,
                            .row_stride = call.from.stride,
                            .rows = call.count,
                            .butterflies = butterflies_,
                            .begin = begin,
                            .end = end,
                            .tile = dft_.input(call.tile),
                            .twiddles = twiddles_.get(),
                            .turns = turns_.get(),
                            .sign = call.inverse ? -1.0 : 1.0,
                            .prefetch = call.prefetch});
  }

  Bytes complex_bytes_;
  const Kernels& kernels_;
  int radix_;
  int padded_lanes_;
  int butterflies_;
  Dft dft_;
  /// If not 0, the Head and the next stage take turns, on strips of this many butterflies of that stage.
  int strip_ = 0;
  Allocation twiddles_;
  Allocation turns_;
};

}  // namespace

std::unique_ptr<RowDft> make_tiled_rows(int length, Precision precision, Tiling tiling, int rows) {
  return std::make_unique<TiledRowDft>(length, precision, tiling, rows);
}

}  // namespace skipper::cpu
