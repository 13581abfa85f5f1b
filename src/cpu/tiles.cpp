#include <algorithm>
#include <utility>

#include "cpu/sweep.hpp"
#include "cpu/threads.hpp"
#include "cpu/tile_dft.hpp"

namespace skipper::cpu {
namespace {

/// RealStep::roots, or null if the pass has no real step.
Allocation real_step_roots(const Pass& pass, Precision precision) {
  if (!has_real_step(pass.operation)) return nullptr;
  const int64_t length = pass.axes[0].length;
  const Roots roots(4 * length);
  return tabulate(precision, length / 2 + 1,
                  [&](int64_t k) { return k == 0 ? std::complex(0.0, -1.0) : roots(2 * k + length); });
}

class TileSweep final : public Sweep {
 public:
  TileSweep(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store)
      : operation_(pass.operation),
        length_(static_cast<int>(pass.axes[0].length)),
        scale_(pass.scale),
        complex_bytes_(2 * scalar_bytes(precision)),
        tiling_(tiling),
        first_length_(pass.loops[0].length),
        loops_(pass, tiling.lanes),
        dft_(length_, precision, tiling, store),
        load_(pass, load_end, precision, tiling, store),
        store_(pass, store_end, precision, tiling, store),
        real_step_roots_(real_step_roots(pass, precision)) {}

  [[nodiscard]] int64_t items() const override { return loops_.count(); }
  [[nodiscard]] Bytes scratch_bytes() const override {
    return tiles_bytes() + std::max(load_.spare_bytes(), store_.spare_bytes());
  }

  void run(const Origins& origins, int64_t begin, int64_t end, std::byte* scratch) const override {
    const bool streams = !origins.in_place() && store_.can_stream(origins.store.data);
    std::byte* upcoming = tiling_.prefetches ? origins.upcoming : nullptr;
    loops_.for_each(begin, end, [&](const Loops::Item& item, const Loops::Item& next) {
      const auto lanes = static_cast<int>(std::min<int64_t>(item.left, tiling_.lanes));
      const auto visit = [&](Arrays<void> origin, const Place& place, End end, bool streamed) {
        return Visit{.real = static_cast<std::byte*>(origin.data),
                     .imaginary = static_cast<std::byte*>(origin.imaginary),
                     .place = place,
                     .lanes = lanes,
                     .padded_lanes = (lanes + tiling_.kernels->lanes - 1) & -tiling_.kernels->lanes,
                     .inverse = origins.inverse,
                     .streams = streamed,
                     .spare = scratch + tiles_bytes(),
                     .spectrum = origins.spectrum,
                     .window = origins.windows[end]};
      };
      const Visit load = visit(origins.load, item.load, load_end, false);
      const Visit store = visit(origins.store, item.store, store_end, streams);
      const Columns next_input =
          upcoming ? Columns{upcoming, lanes * complex_bytes_} : load_.footprint(load, next.load);
      if (upcoming) upcoming += length_ * next_input.point_stride;
      run_tile(load, store, origins.in_place() ? Columns{} : store_.footprint(store, store.place), next_input, scratch);
    });
    if (streams) tiling_.kernels->finish_streams();
  }

  [[nodiscard]] Shortcut shortcut(bool inverse) const override {
    const bool is_whole_tile = items() == 1 && first_length_ == tiling_.lanes;
    if (!is_whole_tile || operation_ != Operation::c2c || !load_.is_direct() || !store_.is_direct()) return {};
    return [this, inverse](const void* input, void* output) {
      DftCall call;
      call.tile = thread_scratch(dft_.tile_bytes());
      call.lanes = tiling_.lanes;
      call.inverse = inverse;
      call.scale = scale_;
      call.from = {static_cast<std::byte*>(const_cast<void*>(input)), load_.point_stride()};
      call.to = {static_cast<std::byte*>(output), store_.point_stride()};
      dft_.run(call);
    };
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
    const auto real_step = [&](bool postprocesses) {
      const Tile values = postprocesses ? dft_.output(call.tile) : dft_.input(call.tile);
      tiling_.kernels->real_step_tile({length_, real_step_roots_.get(), postprocesses, call.inverse}, values,
                                      call.lanes);
    };
    if (!call.from.data) load_.load(load, dft_.input(tile));
    if (convolves(operation_)) {
      dft_.run({.tile = tile, .lanes = call.lanes, .inverse = call.inverse, .from = std::exchange(call.from, {})});
      if (operation_ == Operation::convolve_real) real_step(true);
      call.tile += dft_.tile_bytes();
      call.inverse = !call.inverse;
      load_.multiply_by_spectrum(load, dft_.output(tile), dft_.input(call.tile));
    }
    if (operation_ == Operation::c2r || operation_ == Operation::convolve_real) real_step(false);
    dft_.run(call);
    if (operation_ == Operation::r2c) real_step(true);
    if (!call.to.data) store_.store(store, dft_.output(call.tile));
  }

  Operation operation_;
  int length_;
  double scale_;
  Bytes complex_bytes_;
  Tiling tiling_;
  int64_t first_length_;
  Loops loops_;
  TileDft dft_;
  TileAccess load_;
  TileAccess store_;
  Allocation real_step_roots_;
};

}  // namespace

std::unique_ptr<Sweep> sweep_by_tiles(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store) {
  return std::make_unique<TileSweep>(pass, precision, tiling, store);
}

}  // namespace skipper::cpu
