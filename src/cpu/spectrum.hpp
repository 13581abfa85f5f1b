// Reading a deferred spectrum. The products run over whole vectors, so they get a copy that has room for that.
#pragma once

#include "cpu/loops.hpp"

namespace skipper::cpu {

class SpectrumReader {
 public:
  SpectrumReader(const Pass& pass, Precision precision, const Kernels& kernels);

  /// Whether the transforms along the pass's first loop all have the same entries.
  [[nodiscard]] bool repeats() const { return lane_.spectrum == 0 && lane_.twiddle == 0; }

  /// Writes the entries of the transform at `place` as interleaved values, one after another.
  void read_row(const void* spectrum, const Place& place, std::byte* row) const;
  /// Writes those of the transforms from `place` on to the lanes of a tile.
  void read_tile(const void* spectrum, const Place& place, Tile tile, int lanes, int padded_lanes) const;

 private:
  /// The points before those that are mirror images.
  [[nodiscard]] int lower_points(int64_t frequency) const;

  DeferredSpectrum spectrum_;
  const Kernels& kernels_;
  Bytes scalar_bytes_;
  Bytes entry_bytes_;
  int points_;
  /// Their `twiddle` is the frequency.
  Place point_;
  Place lane_;
};

}  // namespace skipper::cpu
