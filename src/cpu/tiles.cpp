#include <algorithm>
#include <utility>

#include "cpu/sweep.hpp"

namespace skipper::cpu {
namespace {

class TileSweep final : public Sweep {
 public:
  TileSweep(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store)
      : operation_(pass.operation),
        length_(static_cast<int>(pass.axes[0].length)),
        scale_(pass.scale),
        complex_bytes_(2 * scalar_bytes(precision)),
        tiling_(tiling),
        loops_(pass, tiling.lanes),
        dft_(length_, precision, *tiling.kernels, tiling.lanes),
        load_(pass, Side::input, precision, tiling, store),
        store_(pass, Side::output, precision, tiling, store),
        mix_roots_(mix_roots(pass, precision)) {}

  [[nodiscard]] int64_t items() const override { return loops_.count(); }
  [[nodiscard]] Bytes scratch_bytes() const override {
    return tiles_bytes() + std::max(load_.spare_bytes(), store_.spare_bytes());
  }

  void run(const Ends& ends, int64_t begin, int64_t end, std::byte* scratch) const override {
    const bool streams = !ends.in_place() && store_.can_stream(ends.store.data);
    std::byte* upcoming = tiling_.prefetches ? ends.upcoming : nullptr;
    loops_.for_each(begin, end, [&](const Loops::Item& item, const Loops::Item& next) {
      const auto lanes = static_cast<int>(std::min<int64_t>(item.left, tiling_.lanes));
      const auto visit = [&](Arrays<void> origin, const Place& place, bool streamed) {
        return Visit{.real = static_cast<std::byte*>(origin.data),
                     .imaginary = static_cast<std::byte*>(origin.imaginary),
                     .place = place,
                     .lanes = lanes,
                     .padded_lanes = (lanes + tiling_.kernels->lanes - 1) & -tiling_.kernels->lanes,
                     .inverse = ends.inverse,
                     .streams = streamed,
                     .spare = scratch + tiles_bytes()};
      };
      const Visit load = visit(ends.load, item.load, false);
      const Visit store = visit(ends.store, item.store, streams);
      const Columns next_input =
          upcoming ? Columns{upcoming, lanes * complex_bytes_} : load_.footprint(load, next.load);
      if (upcoming) upcoming += length_ * next_input.point_stride;
      run_tile(load, store, ends.in_place() ? Columns{} : store_.footprint(store, store.place), next_input, scratch);
    });
    if (streams) tiling_.kernels->finish_streams();
  }

 private:
  [[nodiscard]] Bytes tiles_bytes() const { return dft_.tile_bytes() * (convolves(operation_) ? 2 : 1); }

  void run_tile(const Visit& load, const Visit& store, Columns output, Columns next_input, std::byte* tile) const {
    DftCall call;
    call.tile = tile;
    call.lanes = load.padded_lanes;
    call.inverse = load.inverse;
    call.scale = scale_;
    call.from = load_.columns(load);
    call.to = store_.columns(store);
    call.needed_soon = output;
    call.needed_later = next_input;
    const auto mix = [&](bool untangles) {
      const Tile values = untangles ? dft_.output(call.tile) : dft_.input(call.tile);
      tiling_.kernels->mix_tile({length_, mix_roots_.get(), untangles, call.inverse}, values, call.lanes);
    };
    if (!call.from.data) load_.load(load, dft_.input(tile));
    if (convolves(operation_)) {
      dft_.run({.tile = tile, .lanes = call.lanes, .inverse = call.inverse, .from = std::exchange(call.from, {})});
      if (operation_ == Operation::convolve_real) mix(true);
      call.tile += dft_.tile_bytes();
      call.inverse = !call.inverse;
      load_.multiply_by_spectrum(load, dft_.output(tile), dft_.input(call.tile));
    }
    if (operation_ == Operation::tangle || operation_ == Operation::convolve_real) mix(false);
    dft_.run(call);
    if (operation_ == Operation::untangle) mix(true);
    if (!call.to.data) store_.store(store, dft_.output(call.tile));
  }

  Operation operation_;
  int length_;
  double scale_;
  Bytes complex_bytes_;
  Tiling tiling_;
  Loops loops_;
  Dft dft_;
  Port load_;
  Port store_;
  Allocation mix_roots_;
};

}  // namespace

std::unique_ptr<Sweep> sweep_by_tiles(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store) {
  return std::make_unique<TileSweep>(pass, precision, tiling, store);
}

}  // namespace skipper::cpu
