// Chooses how a pass meets the lanes. Costs are in operations on the widest vectors, for each point of each transform.
#include "cpu/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/chunks.hpp"
#include "cpu/cpu.hpp"
#include "cpu/processor.hpp"
#include "model/rows.hpp"

namespace skipper::cpu {
namespace {

constexpr double transposing_cost = 10;
constexpr double copying_cost = 6;

enum class Method { tiles, rows, short_rows };

struct Option {
  double cost = std::numeric_limits<double>::infinity();
  Tiling tiling{};
  Method method = Method::tiles;
  /// The loop to put first.
  std::size_t loop = 0;
};

/// A tile that leaves the nearest cache slows every stage.
double spilling_cost(Bytes tile_bytes) {
  return std::max(0.0, 6 * std::log2(static_cast<double>(tile_bytes) / (nearest_cache_bytes / 2.0)));
}

double waste(int64_t lanes, const Kernels& kernels) {
  return static_cast<double>(round_up(lanes, kernels.lanes)) / static_cast<double>(lanes);
}

Option by_tiles(const Pass& pass, std::size_t index, Precision precision, const Kernels& kernels, Bytes pass_bytes) {
  const Dimension& axis = pass.axes[0];
  const Dimension& loop = pass.loops[index];
  const Bytes vector_bytes = kernels.lanes * 2 * scalar_bytes(precision);
  double cost = choose_radices(static_cast<int>(axis.length), kernels).cost + spilling_cost(axis.length * vector_bytes);
  bool far_columns = false;
  for (const auto& [access, stride] :
       {std::pair(&pass.load, &Dimension::load_stride), {&pass.store, &Dimension::store_stride}}) {
    const int64_t next = access->format != Format::real && access->imaginary_offset == 1 ? 2 : 1;
    if (loop.*stride == next) {
      far_columns |= std::abs(axis.*stride) * scalar_bytes(access->precision) >= page_bytes / 2;
      if (loop.length % kernels.lanes != 0)
        cost += copying_cost * kernels.lanes / static_cast<double>(round_up(loop.length, kernels.lanes));
    } else {
      // Rows are transposed in squares of half a vector's lanes.
      cost += axis.*stride == next ? transposing_cost * waste(2 * axis.length, kernels) : 4.0 * kernels.lanes;
    }
  }
  // Short transforms share the work of visiting a tile, and columns that are pages apart that of visiting a page, as
  // long as the tile stays in the core's own cache and there are tiles enough for many threads.
  Bytes tile_bytes = nearest_cache_bytes / 2;
  if (far_columns) {
    tile_bytes = std::max(tile_bytes, std::min<Bytes>({axis.length * 1024, 256 << 10, pass_bytes / 16}));
  }
  const int64_t vectors = tile_bytes / (axis.length * vector_bytes);
  const int64_t lanes = std::clamp<int64_t>(vectors * kernels.lanes, kernels.lanes, most_lanes);
  return {cost * waste(loop.length, kernels),
          {&kernels, static_cast<int>(std::min(lanes, round_up(loop.length, kernels.lanes)))},
          Method::tiles,
          index};
}

Option by_rows(int length, int radix, Precision precision, const Kernels& kernels) {
  const int butterflies = length / radix;
  if (!kernels.heads[radix][0] || length % radix != 0 || butterflies < kernels.lanes) return {};
  const double head = choose_radices(radix, kernels).cost + 2 * std::log2(kernels.lanes) * waste(radix, kernels);
  const double rest = choose_radices(butterflies, kernels).cost + (radix % kernels.lanes == 0 ? 0 : copying_cost);
  const double calls = 200.0 * kernels.lanes / length;
  return {head * waste(butterflies, kernels) + rest * waste(radix, kernels) + calls +
              spilling_cost(length * 2 * scalar_bytes(precision)),
          {&kernels, radix},
          Method::rows};
}

Option by_short_rows(const Pass& pass, std::size_t index, const Kernels& kernels) {
  const auto length = static_cast<int>(pass.axes[0].length);
  if (pass.operation != Operation::transform || length > largest_radix || !kernels.short_rows[length]) return {};
  return {(choose_radices(length, kernels).cost + transposing_cost) * waste(pass.loops[index].length, kernels),
          {&kernels, kernels.lanes},
          Method::short_rows,
          index};
}

}  // namespace

std::unique_ptr<Sweep> make_sweep(Pass pass, const Dimension& outer, Precision precision, FactorStore& store) {
  const Bytes bytes = computed_bytes(pass, precision) * outer.length;
  Option best;
  const int widest = instruction_sets().front().kernels(precision).lanes;
  for (const InstructionSet& set : instruction_sets()) {
    const Kernels& kernels = set.kernels(precision);
    const auto consider = [&](Option option) {
      // Some processors do two narrow operations in the time of a wide one, and some do not.
      option.cost *= std::pow(widest / kernels.lanes, 0.6);
      if (option.cost < best.cost) best = option;
    };
    for (std::size_t loop = 0; loop < pass.loops.size(); ++loop)
      consider(by_tiles(pass, loop, precision, kernels, bytes));
    if (!has_plain_rows(pass, precision)) continue;
    for (std::size_t loop = 0; loop < pass.loops.size(); ++loop) consider(by_short_rows(pass, loop, kernels));
    for (int radix = largest_radix; radix > 1; --radix) {
      consider(by_rows(static_cast<int>(pass.axes[0].length), radix, precision, kernels));
    }
  }
  best.tiling.prefetches = bytes > machine().block_bytes / 2;
  const auto first = pass.loops.begin() + best.loop;
  std::rotate(pass.loops.begin(), first, first + 1);
  pass.loops.push_back(outer);
  if (best.method == Method::rows) return sweep_by_rows(pass, precision, best.tiling);
  if (best.method == Method::short_rows) return sweep_by_short_rows(pass, precision, best.tiling);
  return sweep_by_tiles(pass, precision, best.tiling, store);
}

}  // namespace skipper::cpu
