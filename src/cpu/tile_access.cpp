#include "cpu/tile_access.hpp"

#include <algorithm>
#include <numeric>

#include "cpu/plan/rows.hpp"

namespace skipper::cpu {
namespace {

/// A larger table would push the data out of the cache, and take long to make.
constexpr Bytes most_twiddle_bytes = 256 << 10;

int points_below(int points, int64_t limit, int64_t first, int64_t step) {
  if (first >= limit) return 0;
  return first + (points - 1) * step < limit ? points : static_cast<int>(divide_up(limit - first, step));
}

}  // namespace

TileAccess::TileAccess(const Pass& pass, End end, Precision precision, Tiling tiling, FactorStore& store)
    : access_(pass.ends[end]),
      loads_(end == load_end),
      precision_(precision),
      complex_bytes_(2 * scalar_bytes(precision)),
      tiling_(tiling),
      points_(static_cast<int>(points_at(pass, end))),
      spectrum_points_(points_ + (has_real_step(pass.operation) ? 1 : 0)),
      point_(step_along(pass.axes[0], pass, end)),
      lane_(step_along(pass.loops[0], pass, end)),
      factors_(store.find(access_.factors)),
      spectrum_(loads_ ? store.find(pass.spectrum) : nullptr) {
  if (ScalarMover::is_needed(access_, precision)) {
    scalar_mover_.emplace(access_, loads_, precision, point_, lane_, store);
    if (has_whole_lines(pass, end)) {
      only_moves_values(access_, precision) ? find_stretches() : scalar_mover_->keep_elements(points_);
    }
    if (ScalarMover::has_kernel(access_, precision) && point_.position > 0) {
      int64_t positions = (points_ - 1) * point_.position + 1;
      for (const Dimension& loop : pass.loops) positions += (loop.length - 1) * loop.weight[end];
      scalar_mover_->use_kernels(*tiling.kernels, positions);
    }
  }
  if (loads_ && deferred_spectrum(pass) != nullptr) deferred_.emplace(pass, precision, *tiling.kernels);
  Access untwiddled = access_;
  untwiddled.twiddle_period = 0;
  plain_columns_ = is_plain(untwiddled, precision) && lane_.offset == complex_bytes_;
  direct_ = (plain_columns_ && !has_nyquist(pass, end) && access_.twiddle_period == 0) ||
            (lane_.offset == complex_bytes_ && pads_in_place(pass, precision));
  direct_ &= !tiling.by_rader;
  if (tiling.streams && !loads_ && is_plain(untwiddled, precision)) {
    // Only whole lines are streamed, so columns must be made of them, and rows must be long.
    const auto is_whole = [&](const Dimension& step) { return step_along(step, pass, end).offset % line_bytes == 0; };
    streams_columns_ = plain_columns_ && is_whole(pass.axes[0]) && tiling.lanes * complex_bytes_ % line_bytes == 0 &&
                       std::all_of(pass.loops.begin() + 1, pass.loops.end(),
                                   [&](auto& loop) { return loop.length == 1 || is_whole(loop); });
    streams_rows_ = point_.offset == complex_bytes_ && points_ * complex_bytes_ >= page_bytes / 2;
  }
  if (tiling.prefetches && !access_.hermitian) {
    const bool packed_rows = point_.offset > 0 && lane_.offset > 0 && lane_.offset <= (points_ + 2) * complex_bytes_;
    if (lane_.offset == complex_bytes_ && (!access_.limit || direct_)) {
      footprint_stride_ = point_.offset;
    } else if (packed_rows && point_.offset < lane_.offset) {
      footprint_stride_ = divide_up(lane_.offset * tiling.lanes, pass.axes[0].length);
    }
  }
  if (factors_ || spectrum_ || deferred_ || access_.twiddle_period || access_.limit) {
    in_order_.resize(points_ + 1);
    std::iota(in_order_.begin(), in_order_.end(), 0);
  }
  if (const int64_t period = access_.twiddle_period) {
    roots_.emplace(period);
    if (lane_.twiddle == 0) return;
    const int64_t loop_length = pass.loops[0].length;
    const bool whole =
        points_ * loop_length * complex_bytes_ <= most_twiddle_bytes &&
        std::none_of(pass.loops.begin() + 1, pass.loops.end(), [](auto& loop) { return loop.twiddle_weight; });
    const int64_t slots = points_ * (whole ? divide_up(loop_length, tiling.lanes) : 1);
    const Bytes slot_bytes = tiling.lanes * complex_bytes_;
    lane_twiddles_ = allocate_table(slots * slot_bytes);
    for (int64_t slot = 0; slot < slots; ++slot) {
      const int64_t first = slot / points_ * tiling.lanes;
      const int64_t step = slot % points_ * lane_.twiddle;
      narrow(&lane_twiddles_[slot * slot_bytes], precision, tiling.lanes,
             [&](int64_t lane) { return first + lane < loop_length ? (*roots_)((first + lane) * step % period) : 0; });
    }
    if (whole) roots_.reset();
  }
}

void TileAccess::clear_padding(const Visit& visit) const {
  Move zeros{};
  zeros.tile = array_as_tile(visit);
  zeros.padded_lanes = visit.lanes;
  move_points(zeros, range(0).end, points_);
}

void TileAccess::find_stretches() {
  for (int point = 0; point < points_; ++point) {
    const ScalarMover::Element element = scalar_mover_->element_at(point * point_.position);
    const auto shift = element.exists[0] ? std::optional(element.shift[0]) : std::nullopt;
    if (stretches_.empty() || stretches_.back().shift != shift) stretches_.push_back({point, point, shift});
    ++stretches_.back().end;
  }
}

Bytes TileAccess::spare_bytes() const {
  const bool gathers_factors =
      (factors_ && lane_.position != 0) || (spectrum_ && lane_.spectrum != 0) || (deferred_ && !deferred_->repeats());
  return (points_ + 1) * complex_bytes_ *
         (gathers_factors       ? tiling_.lanes
          : streams_rows_       ? tiling_.kernels->lanes
          : roots_ || deferred_ ? 1
                                : 0);
}

void TileAccess::load(const Visit& visit, Tile tile) const {
  if (twiddles_array(visit)) return twiddle(visit, array_as_tile(visit), tile);
  move(visit, tile);
  if (factors_) multiply(visit, tile, tile, *factors_, &Place::position, points_, access_.conjugate_factors);
  if (access_.twiddle_period) twiddle(visit, tile, tile);
}

void TileAccess::store(const Visit& visit, Tile tile) const {
  if (twiddles_array(visit)) return twiddle(visit, tile, array_as_tile(visit));
  if (access_.twiddle_period) twiddle(visit, tile, tile);
  if (factors_) multiply(visit, tile, tile, *factors_, &Place::position, points_, access_.conjugate_factors);
  visit.streams ? stream(visit, tile) : move(visit, tile);
}

void TileAccess::stream(const Visit& visit, Tile tile) const {
  const Kernels& kernels = *tiling_.kernels;
  std::byte* const array = visit.real + visit.place.offset;
  for (int point = 0; streams_columns_ && point < points_; ++point) {
    kernels.stream(array + point * point_.offset, tile.data + tile.slots[point] * tile.slot_bytes,
                   visit.lanes * complex_bytes_, nullptr);
  }
  const Bytes row_bytes = points_ * complex_bytes_;
  for (int first = 0; streams_rows_ && first < visit.lanes; first += kernels.lanes / 2) {
    const int rows = std::min(kernels.lanes / 2, visit.lanes - first);
    const Bytes spare_stride = round_up(row_bytes + 1, line_bytes);
    kernels.store({.real = visit.spare,
                   .imaginary = visit.spare + complex_bytes_ / 2,
                   .point_stride = complex_bytes_,
                   .lane_stride = spare_stride,
                   .tile = {tile.data + first * complex_bytes_, tile.slot_bytes, tile.slots},
                   .points = points_,
                   .lanes = rows,
                   .padded_lanes = rows});
    for (int row = 0; row < rows; ++row)
      kernels.stream(array + (first + row) * lane_.offset, visit.spare + row * spare_stride, row_bytes, nullptr);
  }
}

void TileAccess::multiply_by_spectrum(const Visit& visit, Tile from, Tile to) const {
  if (!deferred_) return multiply(visit, from, to, *spectrum_, &Place::spectrum, spectrum_points_, false);
  Product product{.from = from,
                  .to = to,
                  .points = spectrum_points_,
                  .lanes = visit.padded_lanes,
                  .conjugate_factors = visit.inverse};
  if (deferred_->repeats()) {
    deferred_->read_row(visit.spectrum, visit.place, visit.spare);
    product.point_factors = visit.spare;
    product.point_factor_stride = complex_bytes_;
  } else {
    product.lane_factors = visit.spare;
    product.lane_factor_stride = visit.padded_lanes * complex_bytes_;
    deferred_->read_tile(visit.spectrum, visit.place, {visit.spare, product.lane_factor_stride, in_order_.data()},
                         visit.lanes, visit.padded_lanes);
  }
  tiling_.kernels->multiply(product);
}

TileAccess::LaneRange TileAccess::range(int64_t position) const {
  const int end = access_.limit ? points_below(points_, *access_.limit, position, point_.position) : points_;
  if (!access_.hermitian) return {end, end};
  const HermitianHalf& fold = *access_.hermitian;
  const int lower = std::min(end, points_below(points_, fold.length / 2 + 1, position, point_.position));
  if (2 * position % fold.period != 0)
    return {lower, std::min(end, points_below(points_, fold.length, position, point_.position))};
  return {.lower = lower,
          .end = lower,
          .self_conjugate = true,
          .starts_at_zero = position == 0,
          .ends_in_middle = lower > 0 && 2 * (position + (lower - 1) * point_.position) == fold.length};
}

void TileAccess::move(const Visit& visit, Tile tile) const {
  const auto lanes = [&](int begin, int end) {
    const Bytes offset = visit.place.offset + begin * lane_.offset;
    return Move{.real = visit.real + offset,
                .imaginary = access_.format == Format::real ? nullptr : visit.imaginary + offset,
                .point_stride = point_.offset,
                .lane_stride = lane_.offset,
                .tile = {tile.data + begin * complex_bytes_, tile.slot_bytes, tile.slots},
                .points = points_,
                .lanes = end - begin,
                .padded_lanes = (end == visit.lanes ? visit.padded_lanes : end) - begin,
                .half_precision = access_.precision == Precision::f16};
  };
  for (const auto& [begin, end, shift] : stretches_) {
    Move move = lanes(0, visit.lanes);
    move.real = shift ? move.real + *shift : nullptr;
    move.imaginary = shift ? move.imaginary + *shift : nullptr;
    if (shift || loads_) move_points(move, begin, end);
  }
  if (!stretches_.empty()) return;
  if (scalar_mover_) return scalar_mover_->move_tile(lanes(0, visit.lanes), visit.place.position, visit.window);
  if (!access_.limit && !access_.hermitian) {
    return (loads_ ? tiling_.kernels->load : tiling_.kernels->store)(lanes(0, visit.lanes));
  }
  const auto position = [&](int lane) { return visit.place.position + lane * lane_.position; };
  for (int begin = 0, end = 0; begin < visit.lanes; begin = end) {
    const LaneRange alike = range(position(begin));
    end = lane_.position == 0 ? visit.lanes : begin + 1;
    while (end < visit.lanes && range(position(end)) == alike) ++end;
    move_alike(lanes(begin, end), position(begin), alike);
  }
}

void TileAccess::move_points(Move move, int begin, int end) const {
  if (begin >= end) return;
  if (move.real) move.real += begin * move.point_stride;
  if (move.imaginary) move.imaginary += begin * move.point_stride;
  move.tile.slots += begin;
  move.points = end - begin;
  (loads_ ? tiling_.kernels->load : tiling_.kernels->store)(move);
}

void TileAccess::move_alike(const Move& lanes, int64_t position, const LaneRange& range) const {
  if (loads_ && range.self_conjugate) {
    Move doubled = lanes;
    doubled.real_factor = doubled.imaginary_factor = 2;
    Move real = lanes;
    real.imaginary = nullptr;
    move_points(real, 0, range.starts_at_zero);
    move_points(doubled, range.starts_at_zero, range.lower - range.ends_in_middle);
    move_points(real, range.lower - range.ends_in_middle, range.lower);
  } else {
    move_points(lanes, 0, range.lower);
  }
  if (range.lower < range.end) {
    const Bytes stride = access_.hermitian->stride * scalar_bytes(access_.precision);
    Move mirrored = lanes;
    mirrored.real += (access_.hermitian->length - 2 * position) * stride;
    mirrored.imaginary += (access_.hermitian->length - 2 * position) * stride;
    mirrored.point_stride -= 2 * point_.position * stride;
    mirrored.lane_stride -= 2 * lane_.position * stride;
    mirrored.imaginary_factor = -1;
    move_points(mirrored, range.lower, range.end);
  }
  if (loads_) {
    Move zeros = lanes;
    zeros.real = zeros.imaginary = nullptr;
    zeros.lanes = 0;
    move_points(zeros, range.end, points_);
  }
}

void TileAccess::multiply(const Visit& visit, Tile from, Tile to, const Factors& factors, int64_t Place::* entry,
                          int all_points, bool conjugate) const {
  const int64_t position = visit.place.*entry;
  const int64_t step = point_.*entry;
  const int64_t lane_step = lane_.*entry;
  Product product{.from = from,
                  .to = to,
                  .points = points_below(all_points, factors.count, position, step),
                  .lanes = visit.padded_lanes,
                  .conjugate_factors = conjugate != visit.inverse};
  if (product.points == 0) return;
  std::byte* const first = &factors.values[position * complex_bytes_];
  if (lane_step == 0) {
    product.point_factors = first;
    product.point_factor_stride = step * complex_bytes_;
  } else if (lane_step == 1) {
    product.lane_factors = first;
    product.lane_factor_stride = step * complex_bytes_;
  } else {
    product.lane_factors = visit.spare;
    product.lane_factor_stride = visit.padded_lanes * complex_bytes_;
    // The points that every lane has go together, and the others one by one.
    const int common = points_below(all_points, factors.count, position + (visit.lanes - 1) * lane_step, step);
    for (int point = 0, points = 0; point < product.points; point += points) {
      points = point < common ? common : 1;
      const int64_t lanes = divide_up(factors.count - position - point * step, lane_step);
      std::byte* const real = first + point * step * complex_bytes_;
      tiling_.kernels->load({.real = real,
                             .imaginary = real + complex_bytes_ / 2,
                             .point_stride = step * complex_bytes_,
                             .lane_stride = lane_step * complex_bytes_,
                             .tile = {visit.spare, product.lane_factor_stride, &in_order_[point]},
                             .points = points,
                             .lanes = static_cast<int>(std::min<int64_t>(lanes, visit.lanes)),
                             .padded_lanes = visit.padded_lanes});
    }
  }
  tiling_.kernels->multiply(product);
}

void TileAccess::twiddle(const Visit& visit, Tile from, Tile to) const {
  Product product{.from = from,
                  .to = to,
                  .points = points_,
                  .lanes = visit.padded_lanes,
                  .lane_factors = lane_twiddles_.get(),
                  .lane_factor_stride = tiling_.lanes * complex_bytes_,
                  .conjugate_factors = visit.inverse};
  if (roots_) {
    // Only the points of padding reach past the period.
    narrow(visit.spare, precision_, points_, [&](int64_t point) {
      const int64_t index = point * visit.place.twiddle;
      return index < access_.twiddle_period ? (*roots_)(index) : 0;
    });
    product.point_factors = visit.spare;
    product.point_factor_stride = complex_bytes_;
  } else {
    product.lane_factors += visit.place.twiddle / lane_.twiddle * points_ * complex_bytes_;
  }
  tiling_.kernels->multiply(product);
}

}  // namespace skipper::cpu
