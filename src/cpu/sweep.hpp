#pragma once

#include <string>
#include <vector>

#include "cpu/dft.hpp"
#include "cpu/port.hpp"

namespace skipper::cpu {

/// The origins of a pass's two ends in one execution, and its direction.
struct Ends {
  Arrays<void> load;
  Arrays<void> store;
  bool inverse;
};

/// A pass as a sequence of independent tiles.
class Sweep {
 public:
  /// The lanes run along the pass's first loop.
  Sweep(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store);

  [[nodiscard]] int64_t tiles() const { return tiles_; }
  [[nodiscard]] Bytes scratch_bytes() const;
  [[nodiscard]] std::string describe() const;

  void run(const Ends& ends, int64_t begin, int64_t end, std::byte* scratch) const;

 private:
  struct Loop {
    int64_t length;
    Place load;
    Place store;
  };

  [[nodiscard]] Bytes tiles_bytes() const { return dft_.tile_bytes() * (operation_ == Operation::convolve ? 2 : 1); }
  void run_tile(const Visit& load, const Visit& store, std::byte* tile) const;

  Operation operation_;
  int length_;
  double scale_;
  Tiling tiling_;
  Dft dft_;
  Port load_;
  Port store_;
  Allocation mix_roots_;
  /// The first steps by whole tiles.
  std::vector<Loop> loops_;
  int last_tile_lanes_;
  int64_t tiles_ = 1;
};

/// Merges the loops that continue each other, puts the best for lanes first and the rest in the order of memory.
Tiling arrange_loops(Pass& pass, Precision precision);

}  // namespace skipper::cpu
