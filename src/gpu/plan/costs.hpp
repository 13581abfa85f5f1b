// The fitted numbers of the GPU's cost model, for an H100. Its rates are for one SM, and other cards scale them.
// `make refit` holds them against timings and can rewrite them. It reads each as one line: `double name = number;`.
#pragma once

namespace skipper::gpu {

struct Costs {
  double memory_bytes_per_cycle = 12.5;
  double cache_bytes_per_cycle = 19.3;
  double f32_instructions_per_cycle = 80;
  double f64_instructions_per_cycle = 41.8;

  // Cycles to start a launch, and each block.
  double launch_start = 5070;
  double relay_start = 3200;  ///< On top of those of its passes.
  double block_start = 50;
  double relay_block_start = 340;
  double cached_block_start = 85.6;  ///< If all the data fits in the cache.
  double cluster_block_start = 431;  ///< On top of those.

  // The bytes that a run of adjacent values costs beyond its own, and on top of that if it straddles sectors.
  double near_run = 4.26;
  double far_run = 1.93;     ///< The next run is in another page of the memory chips.
  double remote_run = 24.7;  ///< It is a mebibyte or more away.
  double cached_run = 24.4;
  double split_line = 6.62;  ///< Runs do not fill whole lines of the cache.
  double straddling_load = 20.5;
  double straddling_store = 48.2;
  double straddling_store_in_place = 28.2;  ///< The load has just brought the sector into the cache.
  double straddling_store_in_relay = 67.7;
  double least_run_sectors = 1.45;
  double handed_over_byte = 0.288;  ///< In a relay, against a byte in memory.
  double ring_byte = 0.543;
  double all_cached = 0.463;   ///< The share of the cache that a pass can fill and still find everything in it.
  double cached_range = 3.36;  ///< At so many times that, it finds nothing.

  // Instructions for each value of a pass, beyond those of its butterflies.
  double stage = 2.24;
  double further_axis = 4.55;
  double real_step = 26.1;
  double rader = 22.6;
  double exchange = 61.4;
  double twiddle = 18.4;
  double factors = 3.23;
  double hermitian = 5.06;
  double map = 16.5;
  double conversion = 5.18;
  double least_lane_values = 15.3;  ///< Lanes idle in a tile that is no power of two, and has less for each.

  // Where memory and arithmetic take equally long, the time that is added, in units of either.
  double exposed = 0.574;  ///< Over the occupancy, as the next is.
  double exposed_in_relay = 1.72;
  double exposed_alone = 0.516;
  double value_registers = 0.519;  ///< The share of an SM's registers that can hold values.
  double convolution_registers = 1.66;

  // Factors on a block's time, and parts of them.
  double idle_in_last_wave = 0.308;  ///< Of the time that SMs without a block would lose.
  double first_wave = 0.134;         ///< In blocks.
  double relay_arithmetic = 0.758;   ///< The other passes hide some of it.
  double lone_block = 1.06;
  double cluster = 0.99;
  double power_of_two_cluster_mebibyte = 0.295;
  double other_cluster_mebibyte = 1.21;
  double real_cluster = 0.214;
  double relay_cache_share = 0.333;   ///< Times the share of the cache that its chunks fill.
  double relay_unused_share = 0.158;  ///< Times the share of a block that its smallest tile leaves unused.

  // Instructions that rank the kernels for one tile. The time of a plan says nothing of these; `skipper tune` does.
  double run = 400;  ///< For each value, over the bytes of a warp's run in device memory.
  double ragged_load = 1.5;
  double ragged_store = 2.5;
  double least_to_copy = 15;  ///< An end that costs less is not tried with a stage that copies.
  double stage_value = 10;
  double stage_twiddle = 6.5;
  double spectrum_wait = 40;  ///< For each butterfly, if a deferred spectrum is read across its rows.
  double butterfly_address = 16;
  double digit_address = 3;
  double idle_warp = 0.3;  ///< Against a busy one.
  double idle_loading_warp = 0.7;
  double free_registers = 64;
  double register_instructions = 0.125;  ///< For each register past those.
  double busy_warps = 10;                ///< With fewer, an SM waits on each thread's chain of instructions.
};

}  // namespace skipper::gpu
