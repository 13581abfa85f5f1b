#pragma once

#include <string>
#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/tables.hpp"

namespace skipper::cpu {

/// The radices of the stages for a length, first stage first, and their vector operations for each point.
struct Radices {
  std::vector<int> list;
  double cost;
};
Radices choose_radices(int length, const Kernels& kernels);

/// What may change from one tile to the next.
struct DftCall {
  std::byte* tile;
  int lanes;
  bool inverse;
  double scale = 1;
  /// The arrays that the first stage reads and the last writes. Where one is null, it is the tile.
  Columns from{};
  Columns to{};
  /// Memory to fetch into the cache during the first stage, and during the second.
  Columns needed_soon{};
  Columns needed_later{};
  int threads = 1;
};

/// A DFT of every lane of a tile, in place. It leaves the frequencies in digit-reversed order.
class Dft {
 public:
  /// With `follows_head`, the tile starts as a Head leaves it.
  Dft(int length, Precision precision, const Kernels& kernels, int tile_lanes, bool follows_head = false);

  [[nodiscard]] Bytes tile_bytes() const { return (input_slots_.back() + 1) * slot_bytes_; }
  /// The radices, as in "8x16".
  [[nodiscard]] std::string describe() const;

  /// Where the points are before and after. Both have one more point, at `length`, which the DFT leaves alone.
  [[nodiscard]] Tile input(std::byte* tile) const { return {tile, slot_bytes_, input_slots_.data()}; }
  [[nodiscard]] Tile output(std::byte* tile) const { return {tile, slot_bytes_, output_slots_.data()}; }

  void run(const DftCall& call) const;

 private:
  struct Step {
    void (*kernel)(const Stage&);
    int radix;
    int butterflies_per_share;
    Bytes leg_bytes;
    std::vector<Butterfly> in_tile;
    Allocation twiddles;
  };

  Bytes slot_bytes_;
  std::vector<int> input_slots_;
  std::vector<int> output_slots_;
  std::vector<Step> steps_;
  /// The last stage's butterflies, for when it writes an array.
  std::vector<Butterfly> to_array_;
  /// The first stage leaves independent parts. Later stages finish one of this many shares of them at a time, in cache.
  int shares_ = 1;
};

}  // namespace skipper::cpu
