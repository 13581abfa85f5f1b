// How FFTW's MPI interface shares an array out between ranks, and how much memory it tells each to allocate.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

namespace skipper::fftw {

using std::int64_t;

constexpr unsigned scrambled_in = 1U << 27;
constexpr unsigned scrambled_out = 1U << 28;
constexpr unsigned transposed_in = 1U << 29;
constexpr unsigned transposed_out = 1U << 30;
constexpr unsigned mpi_flags = scrambled_in | scrambled_out | transposed_in | transposed_out;

/// One rank's part of an axis. An empty one starts at 0.
struct Block {
  int64_t start = 0;
  int64_t count = 0;
};

struct Ranks {
  int count;
  int own;

  /// In blocks of `size` from rank 0 on. A size of 0 is the least that leaves none of the axis over.
  [[nodiscard]] Block block(int64_t length, int64_t size = 0) const;
  /// Whether more than one rank has a part.
  [[nodiscard]] bool cuts(int64_t length, int64_t size = 0) const { return block_size(length, size) < length; }
  [[nodiscard]] int64_t block_size(int64_t length, int64_t size = 0) const;
};

/// A lone axis as a matrix: sample j·columns + i is in row j, and bin i·rows + k in row i of the transposed one.
struct Folding {
  int64_t rows;
  int64_t columns;
};

/// Empty if the axis stays as it is: in blocks, if there are transforms enough for all ranks, or else on rank 0.
std::optional<Folding> folding_of(int64_t length, int64_t howmany, Ranks ranks, bool forward, unsigned flags);

/// The size of the blocks of a lone axis that is not folded, given the caller's.
int64_t unfolded_block(int64_t length, int64_t size);

struct LocalSize {
  /// In elements, with all `howmany`.
  int64_t allocation;
  Block input;
  Block output;
};

LocalSize local_size_1d(int64_t length, int64_t howmany, int64_t block, Ranks ranks, bool forward, unsigned flags);

/// Of two axes or more. The output's block is along the second, which is cut only if `block1` is shorter than it.
LocalSize local_size(std::span<const int64_t> lengths, int64_t howmany, int64_t block0, int64_t block1, Ranks ranks);

}  // namespace skipper::fftw
