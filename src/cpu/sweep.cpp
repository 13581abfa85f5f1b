// Chooses how a pass meets the lanes. Costs are in operations on the widest vectors, for each point of each transform.
#include "cpu/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/processor.hpp"
#include "model/rows.hpp"

namespace skipper::cpu {
namespace {

constexpr double transposing_cost = 10;
constexpr double copying_cost = 6;

struct Option {
  double cost = std::numeric_limits<double>::infinity();
  Tiling tiling{};
  /// The loop that the lanes run along. Without one they run along a row.
  std::optional<std::size_t> loop{};
};

/// A tile that leaves the nearest cache slows every stage.
double spilling_cost(Bytes tile_bytes) {
  return std::max(0.0, 6 * std::log2(static_cast<double>(tile_bytes) / (nearest_cache_bytes / 2.0)));
}

double waste(int64_t lanes, const Kernels& kernels) {
  return static_cast<double>(round_up(lanes, kernels.lanes)) / static_cast<double>(lanes);
}

Option by_tiles(const Pass& pass, std::size_t index, Precision precision, const Kernels& kernels, bool prefetches) {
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
      cost += axis.*stride == next ? transposing_cost : 4.0 * kernels.lanes;
    }
  }
  // Short transforms share the work of visiting a tile. Columns that are pages apart share that of visiting a page.
  int64_t vectors = nearest_cache_bytes / 4 / (axis.length * vector_bytes);
  if (far_columns && prefetches) {
    vectors = std::max(vectors, std::min<int64_t>(512, 256 << 10 / axis.length) / vector_bytes);
  }
  const int64_t lanes = std::clamp<int64_t>(vectors * kernels.lanes, kernels.lanes, most_lanes);
  return {cost * waste(loop.length, kernels),
          {&kernels, static_cast<int>(std::min(lanes, round_up(loop.length, kernels.lanes)))},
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
          {&kernels, radix}};
}

}  // namespace

std::unique_ptr<Sweep> make_sweep(Pass pass, const Dimension& outer, Precision precision, bool prefetches,
                                  FactorStore& store) {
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
      consider(by_tiles(pass, loop, precision, kernels, prefetches));
    if (!has_plain_rows(pass, precision)) continue;
    for (int radix = largest_radix; radix > 1; --radix) {
      consider(by_rows(static_cast<int>(pass.axes[0].length), radix, precision, kernels));
    }
  }
  best.tiling.prefetches = prefetches;
  const auto first = pass.loops.begin() + best.loop.value_or(0);
  std::rotate(pass.loops.begin(), first, first + 1);
  pass.loops.push_back(outer);
  return best.loop ? sweep_by_tiles(pass, precision, best.tiling, store) : sweep_by_rows(pass, precision, best.tiling);
}

}  // namespace skipper::cpu
