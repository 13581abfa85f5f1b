#pragma once

#include <cstdint>

namespace skipper {

/// What the planner knows of a device. Plain numbers, so that any device can be planned for anywhere.
/// A unit is a GPU's multiprocessor or a CPU's core; a block is the team that holds one tile on chip.
struct Machine {
  /// The width of a CPU's SIMD registers; 0 on a GPU.
  int vector_bytes = 0;
  /// GPU threads that run in lockstep.
  int warp_threads = 1;
  int block_threads = 1;
  int sm_threads = 1;
  /// 32-bit registers, over all threads of a unit.
  int sm_registers = 0;
  /// On-chip memory: shared memory on a GPU, a core's own cache on a CPU.
  std::int64_t block_bytes = 0;
  std::int64_t sm_bytes = 0;
  /// Blocks that can reach each other's on-chip memory.
  int cluster_blocks = 1;
  int sm_count = 1;
  /// The cache that all sm_count share.
  std::int64_t cache_bytes = 0;
  /// Whether that cache is large and coherent enough for the passes of one launch to meet in.
  bool has_relays = false;
  /// Whether every kernel copies its tile to on-chip memory and back, as the general ones do.
  bool copies_tiles = false;
  /// The largest prime done by a butterfly of its own, in f32 and f64. Larger ones become convolutions.
  int largest_prime_f32 = 13;
  int largest_prime_f64 = 13;

  [[nodiscard]] bool is_gpu() const { return vector_bytes == 0; }
  bool operator==(const Machine&) const = default;
};

}  // namespace skipper
