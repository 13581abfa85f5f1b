// The DFT of every lane of a tile, for a smooth length or for a prime of Rader's.
#pragma once

#include "cpu/dft.hpp"

namespace skipper::cpu {

/// Rader's algorithm (plan/rules/rader.cpp) moves nothing here: its permutations are the slots of the points. It runs
/// from one tile to a second, and has two more slots after those, for point 0 and for a Nyquist bin.
class TileDft {
 public:
  TileDft(int length, Precision precision, Tiling tiling, FactorStore& store);

  /// As Dft's.
  [[nodiscard]] Bytes tile_bytes() const { return tile_bytes_; }
  [[nodiscard]] Tile input(std::byte* tile) const { return with_slots(dft_.input(tile), input_slots_); }
  [[nodiscard]] Tile output(std::byte* tile) const { return with_slots(dft_.output(tile), output_slots_); }
  /// For a prime, the call must have no arrays.
  void run(const DftCall& call) const { spectrum_ ? run_rader(call) : dft_.run(call); }

 private:
  static Tile with_slots(Tile tile, const std::vector<int>& slots) {
    return {tile.data, tile.slot_bytes, slots.empty() ? tile.slots : slots.data()};
  }
  void run_rader(const DftCall& call) const;

  const Kernels& kernels_;
  Precision precision_;
  Dft dft_;
  Bytes tile_bytes_;
  /// The rest is for a prime.
  std::shared_ptr<const Factors> spectrum_;
  std::vector<int> input_slots_;
  std::vector<int> output_slots_;
};

}  // namespace skipper::cpu
