#include "cpu/plan/chunks.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "cpu/kernels.hpp"

namespace skipper::cpu {
namespace {

/// Enough to fill the tiles of every pass, and to hide the work of starting one.
constexpr Bytes least_chunk_bytes = 64 << 10;

/// The first chunk lies within bytes [begin, end) of a buffer, and each of the others `stride` further.
struct Slab {
  Bytes begin;
  Bytes end;
  Bytes stride;
};

Slab slab_of(Pass pass, int64_t chunks, End end) {
  const Access& access = pass.ends[end];
  const Dimension outer = take_chunk_loop(pass, chunks);
  pass.axes[0].length = points_at(pass, end);
  pass.loops.push_back(pass.axes[0]);
  Array array{.real = true, .planar = false, .offset = access.offset, .extents = {}};
  for (const Dimension& loop : pass.loops) array.extents.push_back({loop.length, loop.stride[end]});
  if (access.format != Format::real) array.extents.push_back({2, access.imaginary_offset.value_or(0)});
  const int bytes = scalar_bytes(access.precision);
  return {array.begin() * bytes, array.end() * bytes, outer.stride[end] * bytes};
}

/// A mirror image or a mapped element may lie outside the slab, unless the map only pads or rotates a complex line.
bool stays_in_slab(const Pass& pass, End end) {
  const Access& access = pass.ends[end];
  if (access.hermitian && access.hermitian->period > 1) return false;
  return !access.map || (access.format == Format::complex && has_whole_lines(pass, end) &&
                         access.map->parts[0].end <= points_at(pass, end));
}

/// Whether no two chunks touch the same memory.
bool are_independent(std::span<const Pass> passes, int64_t chunks, bool in_place) {
  std::array<std::optional<Slab>, 3> buffers;
  const auto fits = [&](const Access& access, Slab slab) {
    auto& all = buffers[static_cast<int>(in_place && access.buffer == Buffer::input ? Buffer::output : access.buffer)];
    if (!all) all = slab;
    all = {std::min(all->begin, slab.begin), std::max(all->end, slab.end), all->stride};
    return slab.stride == all->stride && all->end - all->begin <= std::abs(slab.stride);
  };
  return std::ranges::all_of(passes, [&](const Pass& pass) {
    return std::ranges::all_of(both_ends, [&](End end) {
      return stays_in_slab(pass, end) && fits(pass.ends[end], slab_of(pass, chunks, end));
    });
  });
}

}  // namespace

int64_t computed_bytes(const Pass& pass, Precision precision) {
  int64_t bytes = pass.axes[0].length * 2 * scalar_bytes(precision);
  for (const Dimension& loop : pass.loops) bytes *= loop.length;
  return bytes;
}

Chunking choose_chunking(std::span<const Pass> passes, Precision precision, const Machine& machine) {
  const int64_t bytes = computed_bytes(passes[0], precision);
  Chunking best;
  int64_t shared = passes[0].loops.back().length;
  for (std::size_t count = 2; count <= passes.size(); ++count) {
    shared = std::gcd(shared, passes[count - 1].loops.back().length);
    int64_t chunks = std::clamp<int64_t>(bytes / least_chunk_bytes, 1, shared);
    while (shared % chunks != 0) --chunks;
    // One more pass is not worth losing the core's own cache for.
    const Bytes room = count == 2 || chunks == best.chunks ? machine.cache_bytes / 4 : machine.block_bytes / 2;
    if (chunks == 1 || bytes / chunks > room || !are_independent(passes.first(count), chunks, false)) break;
    best = {count, chunks, are_independent(passes.first(count), chunks, true)};
  }
  return best;
}

Dimension take_chunk_loop(Pass& pass, int64_t chunks) {
  pass.loops.back().length /= chunks;
  return loop_around(pass.loops.back(), chunks);
}

}  // namespace skipper::cpu
