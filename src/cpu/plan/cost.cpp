// Counts vector operations, of which a core does about two in a cycle.
#include <algorithm>
#include <cmath>
#include <limits>

#include "cpu/plan/rows.hpp"
#include "cpu/plan/sweeps.hpp"
#include "model/validate.hpp"
#include "plan/buffers.hpp"
#include "plan/search.hpp"

namespace skipper::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// For a vector of complex values.
constexpr double stage_work = 5;
constexpr double copy_work = 6;
constexpr double product_work = 8;
constexpr double transpose_work = 10;
/// For each lane of one, if it moves alone.
constexpr double scalar_work = 4;
// To start a pass, and each tile or row.
constexpr double pass_work = 150;
constexpr double item_work = 100;

constexpr double half_l1_bytes = 16 << 10;

/// For each vector of a DFT whose values take up `bytes` together.
double dft_work(int64_t length, double bytes) {
  const double stages = std::ceil(std::log2(static_cast<double>(length)) / 4);
  return butterfly_work(length) + stages * stage_work + std::max(0.0, 4 * std::log2(bytes / half_l1_bytes));
}

/// For each vector that goes through an access, when the lanes are `lane_stride` and `weight` apart.
double access_work(const Access& access, int64_t point_stride, int64_t lane_stride, int64_t weight, Precision computed,
                   int64_t lanes) {
  const int64_t next = is_interleaved(access) ? 2 : 1;
  const double scalars = scalar_work * static_cast<double>(lanes);
  const double products = product_work * (access.factors.has_value() + (access.twiddle_period != 0));
  // Where lanes differ in position, a map is worked out for each.
  if (access.map) return products + (weight == 0 ? 2 : 10) * scalars;
  if (access.precision != computed || (lane_stride != next && point_stride != next)) return products + scalars;
  if (lane_stride == next && is_plain(access, computed)) return 0;
  return products + (lane_stride == next ? copy_work : transpose_work) + (access.hermitian ? scalars / 2 : 0);
}

/// For each transform, if each has a lane.
double work_by_tiles(const Pass& pass, Precision computed, const Machine& machine) {
  const Dimension& axis = pass.axes[0];
  const int64_t lanes = machine.vector_bytes / scalar_bytes(computed);
  const int dfts = convolves(pass.operation) ? 2 : 1;
  const double tile_bytes = 2.0 * static_cast<double>(axis.length) * machine.vector_bytes * dfts;
  if (tile_bytes > static_cast<double>(machine.block_bytes)) return infinity;
  const double on_chip =
      dfts * dft_work(axis.length, tile_bytes) + (pass.operation == Operation::c2c ? 0 : product_work);
  double best = infinity;
  for (const Dimension& loop : pass.loops) {
    const double work = on_chip +
                        access_work(pass.ends[load_end], axis.stride[load_end], loop.stride[load_end],
                                    loop.weight[load_end], computed, lanes) +
                        access_work(pass.ends[store_end], axis.stride[store_end], loop.stride[store_end],
                                    loop.weight[store_end], computed, lanes);
    const double tiles_per_transform =
        static_cast<double>(divide_up(loop.length, lanes)) / static_cast<double>(loop.length);
    best = std::min(best, (work * static_cast<double>(axis.length) + item_work) * tiles_per_transform);
  }
  return best;
}

/// For each transform, if it is spread across the lanes.
double work_by_rows(const Pass& pass, Precision computed, const Machine& machine) {
  const int64_t length = pass.axes[0].length;
  const int64_t bytes = 2 * length * scalar_bytes(computed);
  if (!has_rows(pass, computed) || bytes > machine.cache_bytes / 4) return infinity;
  const int64_t lanes = machine.vector_bytes / scalar_bytes(computed);
  // The first radix, from 4 to 16, is how many lanes the row fills.
  double filled = 0;
  for (int64_t radix = 4; radix <= 16 && 4 * radix <= length; ++radix) {
    if (length % radix == 0)
      filled = std::max(filled, static_cast<double>(radix) / static_cast<double>(divide_up(radix, lanes)));
  }
  // A row of one butterfly stays in registers, which no split can beat.
  if (length <= 64 && pass.operation == Operation::c2c && is_smooth(length, 13))
    return butterfly_work(length) + item_work;
  if (filled == 0) return infinity;
  // Stages run depth first, so only the first feels that a row has left the nearest cache.
  const double dft = dft_work(length, std::min(static_cast<double>(bytes), 4 * half_l1_bytes)) + copy_work;
  const double work = dft * (convolves(pass.operation) ? 2 : 1) + row_move_work(pass, computed, lanes) +
                      (pass.operation == Operation::c2c ? 0 : product_work);
  // Narrower vectors win back some of what empty lanes would lose.
  return work * static_cast<double>(length) / std::sqrt(filled * static_cast<double>(lanes)) + item_work;
}

/// How much longer one end's trip to memory takes because a tile has only a short run of each page that it visits.
double scatter(int64_t point_stride, int64_t length, Precision computed) {
  if (std::abs(point_stride) * scalar_bytes(computed) < 2048) return 0;
  const double run_bytes = std::clamp(256.0 * 1024 / static_cast<double>(length), 64.0, 1024.0);
  return 128 / run_bytes;
}

}  // namespace

double cpu_cost(const Pass& pass, Precision computed, const Machine& machine) {
  double transforms = 1;
  for (const Dimension& loop : pass.loops) transforms *= static_cast<double>(loop.length);
  const double bytes = transforms * static_cast<double>(pass.axes[0].length) * 2 * scalar_bytes(computed);
  const double work_per_byte = 2 * bytes <= static_cast<double>(machine.block_bytes)   ? 0.05
                               : 2 * bytes <= static_cast<double>(machine.cache_bytes) ? 0.2
                                                                                       : 0.5;
  const Dimension& axis = pass.axes[0];
  const double slowdown = 1 + (scatter(axis.stride[load_end], axis.length, computed) +
                               scatter(axis.stride[store_end], axis.length, computed)) /
                                  2;
  return pass_work + bytes * work_per_byte * slowdown +
         transforms * std::min(work_by_tiles(pass, computed, machine), work_by_rows(pass, computed, machine));
}

Schedule plan(const Problem& given, const Machine& machine, const Extras& extras) {
  const Problem problem = normalised(given);
  const auto cost = [&](const Pass& pass, PerEnd<bool> /*in_cache*/) {
    return cpu_cost(pass, computed(problem.precision), machine);
  };
  const Target target{.largest_prime = largest_prime, .most_axes = 1, .cost = cost};
  return assign_buffers(problem, search(problem, extras, target, Handover::in_memory), extras);
}

}  // namespace skipper::cpu
