#include "cpu/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu/cpu.hpp"
#include "cpu/processor.hpp"

namespace skipper::cpu {

Sweep::Sweep(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store)
    : operation_(pass.operation),
      length_(static_cast<int>(pass.axes[0].length)),
      scale_(pass.scale),
      tiling_(tiling),
      dft_(length_, precision, *tiling.kernels, tiling.lanes),
      load_(pass, Side::input, precision, tiling, store),
      store_(pass, Side::output, precision, tiling, store),
      last_tile_lanes_(static_cast<int>((pass.loops[0].length - 1) % tiling.lanes + 1)) {
  if (operation_ == Operation::tangle || operation_ == Operation::untangle) mix_roots_ = mix_roots(precision, length_);
  for (const Dimension& loop : pass.loops) {
    const int step = loops_.empty() ? tiling.lanes : 1;
    loops_.push_back({divide_up(loop.length, step), step_along(loop, pass, Side::input) * step,
                      step_along(loop, pass, Side::output) * step});
    tiles_ *= loops_.back().length;
  }
}

Bytes Sweep::scratch_bytes() const { return tiles_bytes() + std::max(load_.spare_bytes(), store_.spare_bytes()); }

std::string Sweep::describe() const {
  std::string radices;
  for (const int radix : dft_.radices()) radices += fmt::format("{}{}", radices.empty() ? "" : "x", radix);
  return fmt::format("radix {} in tiles of {} lanes", radices, tiling_.lanes);
}

void Sweep::run(const Ends& ends, int64_t begin, int64_t end, std::byte* scratch) const {
  const auto visit = [&](Arrays<void> origin) {
    return Visit{static_cast<std::byte*>(origin.data),
                 static_cast<std::byte*>(origin.imaginary),
                 {},
                 0,
                 0,
                 ends.inverse,
                 scratch + tiles_bytes()};
  };
  Visit load = visit(ends.load);
  Visit store = visit(ends.store);
  const Loop& across = loops_.front();
  for (int64_t tile = begin, index = across.length; tile < end; ++tile, ++index) {
    if (index < across.length) {
      load.place = load.place + across.load;
      store.place = store.place + across.store;
    } else {
      load.place = store.place = {};
      index = tile == 0 ? 0 : tile % across.length;
      int64_t rest = tile;
      for (auto loop = loops_.begin(); rest > 0; rest /= loop++->length) {
        load.place = load.place + loop->load * (rest % loop->length);
        store.place = store.place + loop->store * (rest % loop->length);
      }
    }
    load.lanes = store.lanes = index + 1 < across.length ? tiling_.lanes : last_tile_lanes_;
    load.padded_lanes = store.padded_lanes = (load.lanes + tiling_.kernels->lanes - 1) & -tiling_.kernels->lanes;
    run_tile(load, store, scratch);
  }
}

void Sweep::run_tile(const Visit& load, const Visit& store, std::byte* tile) const {
  const int lanes = load.padded_lanes;
  bool inverse = load.inverse;
  const Mix mix{length_, mix_roots_.get(), operation_ == Operation::untangle, inverse};
  Columns from = load_.columns(load);
  const Columns to = store_.columns(store);
  if (!from.data) load_.load(load, dft_.input(tile));
  if (operation_ == Operation::tangle) tiling_.kernels->mix(mix, dft_.input(tile), lanes);
  if (operation_ == Operation::convolve) {
    std::byte* const second = tile + dft_.tile_bytes();
    dft_.run(from, tile, {}, lanes, inverse, 1);
    load_.multiply_by_spectrum(load, dft_.output(tile), dft_.input(second));
    from = {};
    tile = second;
    inverse = !inverse;
  }
  dft_.run(from, tile, to, lanes, inverse, scale_);
  if (operation_ == Operation::untangle) tiling_.kernels->mix(mix, dft_.output(tile), lanes);
  if (!to.data) store_.store(store, dft_.output(tile));
}

namespace {

bool continues(const Dimension& inner, const Dimension& outer) {
  const auto follows = [&](int64_t Dimension::* step) { return outer.*step == inner.*step * inner.length; };
  return follows(&Dimension::load_stride) && follows(&Dimension::store_stride) && follows(&Dimension::load_weight) &&
         follows(&Dimension::store_weight) && follows(&Dimension::twiddle_weight);
}

int64_t neighbour_stride(const Access& access) {
  return access.format != Format::real && access.imaginary_offset == 1 ? 2 : 1;
}

}  // namespace

Tiling arrange_loops(Pass& pass, Precision precision) {
  std::vector<Dimension>& loops = pass.loops;
  std::erase_if(loops, [](const Dimension& loop) { return loop.length == 1; });
  std::ranges::stable_sort(loops, {},
                           [](auto& loop) { return std::abs(loop.load_stride) + std::abs(loop.store_stride); });
  for (std::size_t i = 1; i < loops.size(); ++i) {
    if (!continues(loops[i - 1], loops[i])) continue;
    loops[i - 1].length *= loops[i].length;
    loops.erase(loops.begin() + i--);
  }
  if (loops.empty()) loops.emplace_back();

  const Kernels& kernels = instruction_sets().front().kernels(precision);
  const Dimension& axis = pass.axes[0];
  const auto cost = [&](const Dimension& loop) {
    const auto moving = [&](const Access& access, int64_t Dimension::* stride) {
      return loop.*stride == neighbour_stride(access) ? 0.0 : axis.*stride == neighbour_stride(access) ? 0.3 : 2.0;
    };
    return static_cast<double>(round_up(loop.length, kernels.lanes)) / static_cast<double>(loop.length) +
           moving(pass.load, &Dimension::load_stride) + moving(pass.store, &Dimension::store_stride);
  };
  const auto best = std::ranges::min_element(loops, {}, cost);
  std::rotate(loops.begin(), best, best + 1);

  const Bytes vector_tile_bytes = axis.length * kernels.lanes * 2 * scalar_bytes(precision);
  const int64_t vectors =
      std::clamp<int64_t>(nearest_cache_bytes / 4 / vector_tile_bytes, 1, most_lanes / kernels.lanes);
  return {&kernels, static_cast<int>(std::min(vectors * kernels.lanes, round_up(loops[0].length, kernels.lanes)))};
}

}  // namespace skipper::cpu
