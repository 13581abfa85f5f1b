// The allocations are FFTW's, whose algorithms need more room than ours, since programs size other arrays by them.
#include "compat/fftw/blocks.hpp"

#include <cmath>

#include "model/factors.hpp"

namespace skipper::fftw {
namespace {

/// The divisor nearest above the square root, rounded down: the length itself if that is a prime.
int64_t middle_divisor(int64_t length) {
  auto divisor = static_cast<int64_t>(std::sqrt(static_cast<long double>(length)));
  while (length % divisor != 0) ++divisor;
  return divisor;
}

bool is_prime(int64_t length) { return length < 4 || middle_divisor(length) == length; }

/// What a rank holds, in elements of `howmany`, when it has all of one axis and its share of the `others` values.
int64_t with_whole_axis(int64_t length, int64_t others, int64_t howmany, Ranks ranks) {
  return howmany == 0 ? 0 : divide_up(length * ranks.block(others).count, howmany);
}

}  // namespace

int64_t Ranks::block_size(int64_t length, int64_t size) const {
  return size == 0 ? divide_up(length, count) : std::min(size, length);
}

Block Ranks::block(int64_t length, int64_t size) const {
  size = block_size(length, size);
  return own * size < length ? Block{own * size, std::min(size, length - own * size)} : Block{};
}

std::optional<Folding> folding_of(int64_t length, int64_t howmany, Ranks ranks, bool forward, unsigned flags) {
  if ((howmany >= ranks.count && (flags & mpi_flags) == 0) || is_prime(length)) return {};
  const bool is_even = length % ranks.count == 0 && length / ranks.count >= ranks.count;
  const int64_t factor = is_even ? length / ranks.count : middle_divisor(length);
  if (factor == length) return {};
  // The scrambled output of one direction is the scrambled input of the other.
  return forward ? Folding{length / factor, factor} : Folding{factor, length / factor};
}

int64_t unfolded_block(int64_t length, int64_t size) { return is_prime(length) ? length : size; }

LocalSize local_size_1d(int64_t length, int64_t howmany, int64_t block, Ranks ranks, bool forward, unsigned flags) {
  LocalSize size{1, ranks.block(length, unfolded_block(length, block)), {}};
  size.output = size.input;
  if (const auto folding = folding_of(length, howmany, ranks, forward, flags)) {
    const int64_t of_rows = ranks.block_size(folding->rows) * folding->columns;
    const int64_t of_columns = ranks.block_size(folding->columns) * folding->rows;
    size.input = ranks.block(length, flags & scrambled_in ? of_columns : of_rows);
    size.output = ranks.block(length, flags & scrambled_out ? of_rows : of_columns);
    size.allocation = std::max(flags & scrambled_in ? 1 : of_columns, flags & scrambled_out ? 1 : of_rows);
  } else if (howmany >= ranks.count && (flags & mpi_flags) == 0) {
    size.allocation = with_whole_axis(length, howmany, howmany, ranks);
  }
  size.allocation = std::max({size.allocation, size.input.count, size.output.count, int64_t{1}}) * howmany;
  return size;
}

LocalSize local_size(std::span<const int64_t> lengths, int64_t howmany, int64_t block0, int64_t block1, Ranks ranks) {
  const int64_t n0 = lengths[0];
  const int64_t n1 = lengths[1];
  const int64_t rest = product_of(lengths.subspan(2));
  const bool transposes = block1 < n1;
  LocalSize size{1, ranks.block(n0, block0), ranks.block(n1, block1)};
  if (!transposes) size.output = {0, size.input.count > 0 ? n1 : 0};
  int64_t most = std::max(size.input.count * n1, transposes ? size.output.count * n0 : 0) * rest;
  if (ranks.cuts(n0, block0) && (!transposes || ranks.cuts(n1, block1))) {
    most = std::max({most, transposes ? 0 : ranks.block(n1).count * n0 * rest,
                     with_whole_axis(n0, n1 * rest * howmany, howmany, ranks),
                     with_whole_axis(n1, n0 * rest * howmany, howmany, ranks)});
  }
  size.allocation = std::max<int64_t>(most, 1) * howmany;
  return size;
}

}  // namespace skipper::fftw
