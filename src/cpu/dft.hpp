#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "cpu/tables.hpp"

namespace skipper::cpu {

/// Where values lie between stages: in a tile, or in the rows of Stockham's form, as parts or as pairs.
enum class Form { tile, parts, pairs };

/// How a pass meets the lanes.
struct Tiling {
  const Kernels* kernels;
  /// Of a tile, these are neighbouring indices of the pass's first loop. Of a row, they are its head's radix, or 0 for
  /// a kernel of short rows.
  int lanes;
  Form form = Form::tile;
  /// Whether the length is a prime, and all else here is for the DFTs of one less.
  bool by_rader = false;
  bool prefetches = false;
  /// Whether the output is too large to be worth keeping in the cache.
  bool streams = false;
};

/// What a DFT finds in its tile: interleaved values, or what a Head has left.
enum class Start { values, head };

/// The radices of the stages for a length, first stage first.
std::vector<int> choose_radices(int length, const Kernels& kernels, Form form = Form::tile);
/// Their vector operations for each point; infinite if there are none.
double radices_cost(int length, const Kernels& kernels, Form form = Form::tile);

/// What may change from one tile to the next.
struct DftCall {
  std::byte* tile;
  int lanes;
  bool inverse;
  double scale = 1;
  /// The arrays that the first stage reads and the last writes. Where one is null, it is the tile.
  Columns from{};
  Columns to{};
  /// If not 0, `to` holds the lanes in runs of this many, `run_stride` apart.
  int run_lanes = 0;
  Bytes run_stride = 0;
  /// Memory to fetch into the cache during the first stage, and during the second.
  Columns needed_soon{};
  Columns needed_later{};
  Prefetch* prefetch = nullptr;
  int threads = 1;
};

/// A DFT of every lane of a tile, in place. It leaves the frequencies in digit-reversed order.
class Dft {
 public:
  Dft(int length, Precision precision, const Kernels& kernels, int tile_lanes, Start start = Start::values);

  [[nodiscard]] Bytes tile_bytes() const { return (input_slots_.back() + 1) * slot_bytes_; }
  [[nodiscard]] int stages() const { return static_cast<int>(steps_.size()); }

  /// Where the points are before and after. Both have one more point, at `length`, which the DFT leaves alone.
  [[nodiscard]] Tile input(std::byte* tile) const { return {tile, slot_bytes_, input_slots_.data()}; }
  [[nodiscard]] Tile output(std::byte* tile) const { return {tile, slot_bytes_, output_slots_.data()}; }

  void run(const DftCall& call) const { run_from(call, 0); }

  /// The same in pieces. Butterfly j of the first stage has the points that are j modulo first_butterflies().
  [[nodiscard]] int first_butterflies() const { return steps_[0].block_butterflies; }
  void run_first_stage(const DftCall& call, int64_t begin, int64_t end) const;
  void run_from(const DftCall& call, std::size_t first_stage) const;

 private:
  struct Step {
    void (*kernel)(const Stage&);
    int radix;
    bool parts_pairs;
    /// The stages before it have left this many independent transforms.
    int blocks;
    int block_butterflies;
    /// As many as stay in the nearest cache until they are finished, or one.
    int blocks_at_once;
    Bytes leg_bytes;
    std::vector<Butterfly> in_tile;
    Allocation twiddles;
    Allocation prime_roots;
  };

  void run_step(const DftCall& call, const Step& step, int64_t begin, int64_t end) const;
  /// Takes blocks of `step` through it and all later stages, depth first.
  void finish_blocks(const DftCall& call, const Step* step, int64_t begin, int64_t end) const;

  Bytes complex_bytes_;
  Bytes slot_bytes_;
  std::vector<int> input_slots_;
  std::vector<int> output_slots_;
  std::vector<Step> steps_;
  /// The last stage's butterflies, for when it writes an array.
  std::vector<Butterfly> to_array_;
};

}  // namespace skipper::cpu
