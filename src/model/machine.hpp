#pragma once

#include <cstdint>

namespace skipper {

/// The peak rates of one SM in one cycle, over those of an H100, to which the cost model is fitted.
struct Rates {
  double memory = 1;
  double f32 = 1;
  double f64 = 1;
  /// The least that device memory moves at once.
  int sector_bytes = 32;

  bool operator==(const Rates&) const = default;
};

/// What a back end plans for. Plain numbers, so that any device can be planned for anywhere.
/// An SM is NVIDIA's multiprocessor or AMD's compute unit, and a block is the team that holds one tile on chip.
struct Machine {
  /// The width of a CPU's SIMD registers; 0 on a GPU.
  int vector_bytes = 0;
  int warp_threads = 1;
  int block_threads = 1;
  int sm_threads = 1;
  /// 32-bit registers, over all threads of an SM.
  int sm_registers = 0;
  /// On-chip memory: shared memory on a GPU, a core's L2 cache on a CPU.
  std::int64_t block_bytes = 0;
  std::int64_t sm_bytes = 0;
  /// Blocks that can reach each other's shared memory.
  int cluster_blocks = 1;
  int sm_count = 1;
  /// The cache that the whole device shares: L2 on a GPU, L3 on a CPU.
  std::int64_t cache_bytes = 0;
  /// Whether that cache is large and coherent enough for the passes of one launch to meet in.
  bool has_relays = false;
  bool has_dependent_launch = false;
  /// Over all blocks of one launch.
  std::int64_t launch_threads = INT64_MAX;
  Rates rates{};

  [[nodiscard]] bool is_gpu() const { return vector_bytes == 0; }
  bool operator==(const Machine&) const = default;
};

}  // namespace skipper
