#include "cpu/plan/cost.hpp"

#include <cmath>

#include "cpu/plan/rows.hpp"
#include "cpu/processor.hpp"
#include "cpu/scalars.hpp"

namespace skipper::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// For a vector of complex values.
constexpr double transposing_cost = 10;
constexpr double copying_cost = 6;
constexpr double product_cost = 8;
constexpr double stage_cost = 5;
/// For each lane of one, if it moves alone.
constexpr double scalar_cost = 4;
// To start a pass, and each tile or row.
constexpr double pass_start = 1200;
constexpr double item_start = 100;
/// A tile has half of the L1 cache, and its input, output and twiddles the rest.
constexpr double tile_cache_bytes = nearest_cache_bytes / 2.0;
/// Stockham's head has a twiddle in memory for each value, and its stages go over the whole row.
constexpr Bytes longest_stockham_row = 128 << 10;
/// For each value that Rader's algorithm gathers or scatters.
constexpr double permuting_cost = 2.5;

/// A tile that leaves the nearest cache slows every stage.
double spilling_cost(Bytes tile_bytes) {
  return std::max(0.0, 6 * std::log2(static_cast<double>(tile_bytes) / tile_cache_bytes));
}

double waste(int64_t lanes, const Kernels& kernels) {
  return static_cast<double>(round_up(lanes, kernels.lanes)) / static_cast<double>(lanes);
}

/// Whether the length can be taken as a prime of Rader's.
bool suits_rader(int64_t length) {
  return length > largest_radix && length % 2 != 0 && is_smooth(length - 1, largest_prime) &&
         prime_factors(length).size() == 1;
}

/// What that adds to the two DFTs of a row.
double rader_cost(int64_t lanes) { return product_cost + 2 * permuting_cost * static_cast<double>(lanes); }

/// All but the moving of a pass, given the cost of a DFT.
double on_chip(const Pass& pass, double dft) { return convolves(pass.operation) ? 2 * dft : dft; }

Option by_tiles(const Pass& pass, std::size_t index, bool by_rader, Precision precision, const Kernels& kernels,
                Bytes cold_bytes) {
  const Dimension& axis = pass.axes[0];
  const Dimension& loop = pass.loops[index];
  const Bytes vector_bytes = kernels.lanes * 2 * scalar_bytes(precision);
  const int tiles = (convolves(pass.operation) ? 2 : 1) * (by_rader ? 2 : 1);
  double cost = tiles * (radices_cost(static_cast<int>(axis.length) - (by_rader ? 1 : 0), kernels) +
                         spilling_cost(axis.length * vector_bytes * tiles));
  if (by_rader) cost += product_cost + copying_cost;
  double scalars = 0;
  int visits_by_point = 0;
  bool far_columns = false;
  for (const End end : both_ends) {
    const Access& access = pass.ends[end];
    const int64_t next = is_interleaved(access) ? 2 : 1;
    if (ScalarMover::is_needed(access, precision) &&
        !(only_moves_values(access, precision) && has_whole_lines(pass, end))) {
      const bool is_columns = loop.stride[end] == 1;
      if (ScalarMover::has_kernel(access, precision) && loop.length >= kernels.lanes) {
        cost += 3 * product_cost;
        scalars += is_columns ? 0 : scalar_cost;
        far_columns |= is_columns && std::abs(axis.stride[end]) * scalar_bytes(precision) >= page_bytes / 2;
      } else {
        scalars += 6;
        ++visits_by_point;
      }
    } else if (loop.stride[end] == next) {
      far_columns |= std::abs(axis.stride[end]) * scalar_bytes(access.precision) >= page_bytes / 2;
      if (loop.length % kernels.lanes != 0)
        cost += copying_cost * kernels.lanes / static_cast<double>(round_up(loop.length, kernels.lanes));
    } else if (axis.stride[end] == next) {
      // Rows are transposed in squares of half a vector's lanes.
      cost += transposing_cost * waste(2 * axis.length, kernels);
    } else {
      scalars += scalar_cost;
    }
  }
  // Short transforms share the work of visiting a tile, and columns that are pages apart that of visiting a page, as
  // long as the tile stays in the core's own cache and there are tiles enough for many threads.
  Bytes tile_bytes = nearest_cache_bytes / 2;
  if (far_columns) {
    tile_bytes = std::max(tile_bytes, std::min<Bytes>({axis.length * 1024, 256 << 10, cold_bytes / 16}));
  }
  const int64_t vectors = tile_bytes / (axis.length * vector_bytes * (by_rader ? 2 : 1));
  const int64_t lanes = std::min(std::clamp<int64_t>(vectors * kernels.lanes, kernels.lanes, most_lanes),
                                 round_up(loop.length, kernels.lanes));
  scalars += item_start * visits_by_point / static_cast<double>(std::min(lanes, loop.length));
  return {cost * waste(loop.length, kernels),
          {&kernels, static_cast<int>(lanes), Form::tile, by_rader},
          Method::tiles,
          index,
          scalars};
}

/// A row that is not plain also takes a few calls.
double row_moving_cost(const Pass& pass, Precision precision, int widest_lanes) {
  const double work = row_move_work(pass, precision, widest_lanes);
  return work * (1 + 16.0 / static_cast<double>(pass.axes[0].length));
}

/// These two give the cost of one DFT of `length`.
Option by_rows(const Pass& pass, int length, int radix, Form form, Precision precision, const Kernels& kernels) {
  const Bytes row_bytes = Bytes{length} * 2 * scalar_bytes(precision);
  const int butterflies = length / radix;
  const int per_vector = form == Form::pairs ? 2 : 1;
  const bool in_tile = form == Form::tile;
  const bool has_head = in_tile ? radix <= largest_radix && kernels.heads[radix]
                                : (form == Form::pairs ? kernels.in_pairs : kernels.in_parts)[radix].head &&
                                      row_bytes <= longest_stockham_row;
  if (!has_head || butterflies < 2 || butterflies * per_vector < kernels.lanes) return {};
  // A head holds all of its outputs until it transposes them.
  const double holding = form == Form::pairs ? 2 : 0.1 * std::max(0, 2 * radix - kernels.registers);
  const double head = radices_cost(radix, kernels, form) + 2 * std::log2(kernels.lanes) + (in_tile ? 4 : holding);
  const double rest =
      radices_cost(butterflies, kernels, form) + (in_tile && radix % kernels.lanes != 0 ? copying_cost : 0);
  const double calls = (in_tile ? 20 + 200.0 / rows_to_a_tile(pass, precision) : 40) * kernels.lanes / length;
  const double dft = head * waste(butterflies * per_vector, kernels) + rest * waste(radix * per_vector, kernels) +
                     calls + spilling_cost(in_tile ? row_bytes : row_bytes * 2);
  return {dft, {&kernels, radix, form}, Method::rows};
}

Option by_short_rows(const Pass& pass, int length, std::size_t index, const Kernels& kernels) {
  if (length > longest_short_row || !kernels.short_rows[length].run) return {};
  if (has_real_step(pass.operation) && length < kernels.lanes) return {};
  const int radix = kernels.short_rows[length].radix;
  const int rest = length / radix;
  const double transpose = 2 * std::log2(kernels.lanes / 2);
  const int64_t rows = length == pass.axes[0].length ? pass.loops[index].length : 1;
  // A vector holds half as many pairs as it has lanes, and the kernel uses no tile.
  const auto stage = [&](int stage_radix) { return radices_cost(stage_radix, kernels) - 5; };
  const double cost =
      rest == 1 ? (stage(radix) + 2 * transpose) * waste(2 * rows, kernels)
                : (stage(radix) + transpose) * waste(2 * rest, kernels) + stage(rest) * waste(2 * radix, kernels);
  return {cost, {&kernels, 0}, Method::rows, index};
}

/// The cheapest way to the DFT of each row, whose length may be another than the pass's.
Option cheapest_rows(const Pass& pass, int length, Precision precision, const Kernels& kernels) {
  Option best;
  const auto consider = [&](const Option& option) { best = option.cost < best.cost ? option : best; };
  for (std::size_t loop = 0; loop < pass.loops.size(); ++loop) consider(by_short_rows(pass, length, loop, kernels));
  for (int radix = largest_row_radix; radix > 1; --radix) {
    if (length % radix != 0) continue;
    for (const Form form : {Form::parts, Form::pairs, Form::tile})
      consider(by_rows(pass, length, radix, form, precision, kernels));
  }
  if (!suits_rader(length)) return best;
  Option rader = cheapest_rows(pass, length - 1, precision, kernels);
  rader.cost = 2 * rader.cost + rader_cost(kernels.lanes);
  rader.tiling.by_rader = true;
  consider(rader);
  return best;
}

/// For each vector of a DFT whose values take up `bytes` together.
double dft_work(int64_t length, double bytes) {
  const double stages = std::ceil(std::log2(static_cast<double>(length)) / 4);
  return butterfly_work(length) + stages * stage_cost + std::max(0.0, 4 * std::log2(bytes / tile_cache_bytes));
}

/// For each vector that goes through an access, when the lanes follow `loop`.
double access_work(const Pass& pass, const Dimension& loop, End end, Precision computed, int64_t lanes) {
  const Access& access = pass.ends[end];
  const int64_t point_stride = pass.axes[0].stride[end];
  const int64_t lane_stride = loop.stride[end];
  const int64_t next = is_interleaved(access) ? 2 : 1;
  const double scalars = scalar_cost * static_cast<double>(lanes);
  // Each tile works out a root for each of its points.
  const double roots = access.twiddle_period != 0 && loop.length < 2 * lanes ? 2 * product_cost : 0;
  const double products = roots + product_cost * (access.factors.has_value() + (access.twiddle_period != 0));
  if (access.map && !(only_moves_values(access, computed) && has_whole_lines(pass, end))) {
    if (ScalarMover::has_kernel(access, computed) && loop.length >= lanes)
      return products + 3 * product_cost + (lane_stride == 1 && loop.weight[end] == 0 ? 0 : 2 * scalars);
    // Where lanes differ in position, a map is worked out for each.
    return products + (loop.weight[end] == 0 ? 2 : 40) * scalars;
  }
  if (access.precision != computed || (lane_stride != next && point_stride != next)) return products + scalars;
  if (lane_stride == next && is_plain(access, computed)) return 0;
  return products + (lane_stride == next ? copying_cost : transposing_cost) + (access.hermitian ? scalars / 2 : 0);
}

/// For each transform, if each has a lane.
double work_by_tiles(const Pass& pass, Precision computed, const Machine& machine) {
  const Dimension& axis = pass.axes[0];
  const int64_t lanes = machine.vector_bytes / scalar_bytes(computed);
  const bool by_rader = !is_smooth(axis.length, largest_prime);
  const int dfts = convolves(pass.operation) || by_rader ? 2 : 1;
  const double tile_bytes = 2.0 * static_cast<double>(axis.length) * machine.vector_bytes * dfts;
  if (tile_bytes > static_cast<double>(machine.block_bytes)) return infinity;
  const double computing = dfts * dft_work(axis.length - (by_rader ? 1 : 0), tile_bytes) +
                           (by_rader ? product_cost : 0) + (pass.operation == Operation::c2c ? 0 : product_cost);
  double best = infinity;
  for (const Dimension& loop : pass.loops) {
    // Vectors that are not full move scalar by scalar.
    const double filling = loop.length < lanes ? 6 * scalar_cost : 0;
    const double work = computing + filling + access_work(pass, loop, load_end, computed, lanes) +
                        access_work(pass, loop, store_end, computed, lanes);
    const double tiles_per_transform =
        static_cast<double>(divide_up(loop.length, lanes)) / static_cast<double>(loop.length);
    best = std::min(best, (work * static_cast<double>(axis.length) + item_start) * tiles_per_transform);
  }
  return best;
}

/// For each transform, if it is spread across the lanes.
double work_by_rows(const Pass& pass, Precision computed, const Machine& machine) {
  const bool by_rader = !is_smooth(pass.axes[0].length, largest_prime);
  const int64_t length = pass.axes[0].length - (by_rader ? 1 : 0);
  const int64_t bytes = 2 * length * scalar_bytes(computed);
  if (!has_rows(pass, computed) || bytes > machine.cache_bytes / 4) return infinity;
  const int64_t lanes = machine.vector_bytes / scalar_bytes(computed);
  // The first radix, from 3 to 16, is how many lanes the row fills.
  double filled = 0;
  for (int64_t radix = 3; radix <= 16 && 2 * radix <= length; ++radix) {
    if (length % radix == 0)
      filled = std::max(filled, static_cast<double>(radix) / static_cast<double>(divide_up(radix, lanes)));
  }
  // A row of one butterfly stays in registers, which no split can beat.
  if (length <= 64 && !by_rader && pass.operation == Operation::c2c && is_smooth(length, 13))
    return butterfly_work(length) + item_start;
  if (length >= 8 && length <= largest_radix) filled = 2;
  if (filled == 0) return infinity;
  // Stages run depth first, so only the first feels that a row has left the nearest cache.
  const double dft = dft_work(length, std::min(static_cast<double>(bytes), 4 * tile_cache_bytes)) + copying_cost;
  const double work = (by_rader ? 2 * dft + rader_cost(lanes) : on_chip(pass, dft)) +
                      row_move_work(pass, computed, lanes) + (pass.operation == Operation::c2c ? 0 : product_cost);
  // Narrower vectors win back some of what empty lanes would lose.
  return work * static_cast<double>(length) / std::sqrt(filled * static_cast<double>(lanes)) + item_start;
}

/// How much longer one end's traffic to memory takes because a tile has only a short run of each page that it visits.
double scatter(const Pass& pass, End end, Precision computed) {
  if (std::abs(pass.axes[0].stride[end]) * scalar_bytes(computed) < page_bytes / 2) return 0;
  const double run_bytes = std::clamp(256.0 * 1024 / static_cast<double>(pass.axes[0].length), 64.0, 1024.0);
  return 128 / run_bytes;
}

}  // namespace

Option cheapest_option(const Pass& pass, Bytes bytes, bool warm, Precision precision, const Machine& machine) {
  const int widest_lanes = machine.vector_bytes / scalar_bytes(precision);
  // rocFFT's users may expect a lone butterfly to round alike at every stride, so that goes one way.
  const bool is_one_butterfly = pass.axes[0].length <= 8 && bytes == pass.axes[0].length * 2 * scalar_bytes(precision);
  const bool rows = has_rows(pass, precision) && !is_one_butterfly;
  const bool has_butterflies = is_smooth(pass.axes[0].length, largest_prime);
  const bool has_rader = suits_rader(pass.axes[0].length);
  const double row_moving = rows ? row_moving_cost(pass, precision, widest_lanes) : 0;
  Option best;
  for (const InstructionSet& set : instruction_sets(machine)) {
    const Kernels& kernels = set.kernels(precision);
    // Some processors do two narrow operations in the time of a wide one, and some do not.
    const double narrowness = std::pow(widest_lanes / kernels.lanes, 0.6);
    const auto consider = [&](Option option) {
      option.cost =
          option.cost * narrowness + (option.method == Method::rows ? row_moving : option.moved_scalars * widest_lanes);
      if (option.cost < best.cost) best = option;
    };
    for (std::size_t loop = 0; loop < pass.loops.size(); ++loop) {
      if (has_butterflies) consider(by_tiles(pass, loop, false, precision, kernels, warm ? 0 : bytes));
      if (has_rader) consider(by_tiles(pass, loop, true, precision, kernels, warm ? 0 : bytes));
    }
    if (!rows) continue;
    Option option = cheapest_rows(pass, static_cast<int>(pass.axes[0].length), precision, kernels);
    option.cost = on_chip(pass, option.cost);
    consider(option);
  }
  return best;
}

double pass_cost(const Pass& pass, Precision computed, const Machine& machine) {
  if (!is_smooth(pass.axes[0].length, largest_prime) && !suits_rader(pass.axes[0].length)) return infinity;
  double transforms = 1;
  for (const Dimension& loop : pass.loops) transforms *= static_cast<double>(loop.length);
  const double bytes = transforms * static_cast<double>(pass.axes[0].length) * 2 * scalar_bytes(computed);
  const double work_per_byte = 2 * bytes <= static_cast<double>(machine.block_bytes)   ? 0.05
                               : 2 * bytes <= static_cast<double>(machine.cache_bytes) ? 0.2
                                                                                       : 0.5;
  const double slowdown = 1 + (scatter(pass, load_end, computed) + scatter(pass, store_end, computed)) / 2;
  // Where the pieces of a map meet, each position is worked out by itself.
  const auto is_pieced = [&](End end) { return pass.ends[end].map && !has_whole_lines(pass, end); };
  return pass_start * static_cast<double>(1 + 8 * std::ranges::count_if(both_ends, is_pieced)) +
         bytes * work_per_byte * slowdown +
         transforms * std::min(work_by_tiles(pass, computed, machine), work_by_rows(pass, computed, machine));
}

}  // namespace skipper::cpu
