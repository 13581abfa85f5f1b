#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/tables.hpp"

namespace skipper::cpu {

/// Interleaved values in an array, with lanes as neighbours. If `data` is null, the values are in the tile instead.
struct Columns {
  std::byte* data = nullptr;
  Bytes point_stride = 0;
};

/// The radices of the stages for a length, first stage first.
std::vector<int> choose_radices(int length, const Kernels& kernels);

/// A DFT of every lane of a tile, in place. It leaves the frequencies in digit-reversed order.
class Dft {
 public:
  Dft(int length, Precision precision, const Kernels& kernels, int tile_lanes);

  [[nodiscard]] Bytes tile_bytes() const { return (input_slots_.back() + 1) * slot_bytes_; }
  [[nodiscard]] const std::vector<int>& radices() const { return radices_; }

  /// Where the points are before and after. Both have one more point, at `length`, which the DFT leaves alone.
  [[nodiscard]] Tile input(std::byte* tile) const { return {tile, slot_bytes_, input_slots_.data()}; }
  [[nodiscard]] Tile output(std::byte* tile) const { return {tile, slot_bytes_, output_slots_.data()}; }

  /// The first stage reads `from` and the last writes `to`.
  void run(Columns from, std::byte* tile, Columns to, int lanes, bool inverse, double scale) const;

 private:
  struct Step {
    void (*kernel)(const Stage&);
    Bytes leg_bytes;
    std::vector<Butterfly> in_tile;
    Allocation twiddles;
  };

  int length_;
  Bytes slot_bytes_;
  std::vector<int> radices_;
  std::vector<int> input_slots_;
  std::vector<int> output_slots_;
  std::vector<Step> steps_;
  /// The last stage's butterflies, for when it writes an array.
  std::vector<Butterfly> to_array_;
  /// The first stage leaves independent parts. Later stages finish one of this many shares of them at a time, in cache.
  int shares_ = 1;
};

}  // namespace skipper::cpu
