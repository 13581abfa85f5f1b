#include "cpu/tile_dft.hpp"

namespace skipper::cpu {

TileDft::TileDft(int length, Precision precision, Tiling tiling, FactorStore& store)
    : kernels_(*tiling.kernels),
      precision_(precision),
      dft_(length - (tiling.by_rader ? 1 : 0), precision, kernels_, tiling.lanes),
      tile_bytes_(dft_.tile_bytes()) {
  if (!tiling.by_rader) return;
  spectrum_ = store.find(RaderSpectrum{length});
  const Tile before = dft_.input(nullptr);
  const Tile after = dft_.output(nullptr);
  const auto slots = static_cast<int>(tile_bytes_ / before.slot_bytes);
  tile_bytes_ = 2 * (tile_bytes_ + before.slot_bytes);
  input_slots_.assign(length + 1, 2 * slots);
  input_slots_.back() += 1;
  output_slots_ = input_slots_;
  int q = 0;
  for (const int64_t power : generator_powers(length)) {
    input_slots_[power] = before.slots[q];
    output_slots_[power] = slots + after.slots[q++];
  }
}

void TileDft::run_rader(const DftCall& call) const {
  DftCall inner = call;
  inner.scale = 1;
  dft_.run(inner);
  const Tile spectrum = dft_.output(call.tile);
  const Tile product = dft_.input(call.tile + dft_.tile_bytes());
  kernels_.multiply({.from = spectrum,
                     .to = product,
                     .points = static_cast<int>(spectrum_->count),
                     .lanes = call.lanes,
                     .point_factors = spectrum_->values.get(),
                     .point_factor_stride = Bytes{2} * scalar_bytes(precision_),
                     .conjugate_factors = call.inverse});
  const auto add_first = [&]<class Real>(Real scale) {
    auto* const first = reinterpret_cast<Real*>(call.tile + input_slots_[0] * product.slot_bytes);
    for (int i = 0; i < 2 * call.lanes; ++i) {
      reinterpret_cast<Real*>(product.data)[i] += first[i];
      first[i] = (first[i] + reinterpret_cast<const Real*>(spectrum.data)[i]) * scale;
    }
  };
  precision_ == Precision::f64 ? add_first(call.scale) : add_first(static_cast<float>(call.scale));
  dft_.run({.tile = product.data, .lanes = call.lanes, .inverse = call.inverse, .scale = call.scale});
}

}  // namespace skipper::cpu
