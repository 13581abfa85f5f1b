// Passes that meet in cache: each does its part of one chunk of the data before any goes on to the next chunk.
#pragma once

#include <span>

#include "model/machine.hpp"
#include "model/schedule.hpp"

namespace skipper::cpu {

struct Chunking {
  std::size_t passes = 1;
  /// Each pass's last loop is cut into this many pieces.
  int64_t chunks = 1;
  /// Whether the chunks are still independent when the input is the output.
  bool works_in_place = true;
};

/// The complex values that a pass computes, in bytes.
int64_t computed_bytes(const Pass& pass, Precision precision);

/// How the first few of `passes` are best run together. Their loops are in the order of memory.
Chunking choose_chunking(std::span<const Pass> passes, Precision precision, const Machine& machine);

/// Shortens the last loop to one chunk, and returns the loop over the chunks.
Dimension take_chunk_loop(Pass& pass, int64_t chunks);

}  // namespace skipper::cpu
