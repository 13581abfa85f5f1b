#include "cpu/row_access.hpp"

#include <cstring>

#include "cpu/threads.hpp"

namespace skipper::cpu {

void multiply_rows(const Kernels& kernels, const RowProduct& product, Bytes complex_bytes, int threads) {
  const int pairs = kernels.lanes / 2;
  share_out(divide_up(product.from.length, pairs), threads, [&](int64_t begin, int64_t end) {
    RowProduct piece = product;
    piece.from.length = static_cast<int>(std::min<int64_t>(end * pairs, product.from.length) - begin * pairs);
    piece.from.data += begin * pairs * complex_bytes;
    piece.to += begin * pairs * complex_bytes;
    piece.factors += begin * pairs * complex_bytes;
    kernels.multiply_rows(piece);
  });
}

RowAccess::RowAccess(const Pass& pass, End end, Precision precision, const Kernels& kernels, FactorStore& store)
    : kind_(row_move(pass, end, precision)),
      kernels_(kernels),
      complex_bytes_(2 * scalar_bytes(precision)),
      stride_(step_along(pass.loops[0], pass, end).offset),
      imaginary_offset_(pass.ends[end].imaginary_offset.value_or(0) * scalar_bytes(pass.ends[end].precision)),
      widens_(kind_ == RowMove::widened) {
  const Access& access = pass.ends[end];
  points_ = static_cast<int>(points_at(pass, end));
  const Place point = step_along(pass.axes[0], pass, end);
  stored_points_ =
      access.limit ? static_cast<int>(std::min<int64_t>(points_, divide_up(*access.limit, point.position))) : points_;
  factors_ = store.find(access.factors);
  conjugate_factors_ = access.conjugate_factors;
  if (kind_ <= RowMove::widened) return;
  mover_.emplace(access, end == load_end, precision, point, Place{}, store);
  if (deferred_window(access) != nullptr) window_places_.resize(2 * static_cast<std::size_t>(points_));
  const Bytes stored_bytes = scalar_bytes(access.precision);
  std::optional<Bytes> imaginary_offset;
  if (access.imaginary_offset) imaginary_offset = *access.imaginary_offset * stored_bytes;
  find_stretches(point, stored_bytes, mover_->has_imaginary_origin() ? imaginary_offset : 0, precision);
}

void RowAccess::find_stretches(Place step, Bytes stored_bytes, std::optional<Bytes> imaginary_offset,
                               Precision precision) {
  const int scalars = 2 * points_;
  // Of the scalars that exist and are in no stretch yet.
  std::vector<std::optional<Bytes>> offsets(scalars + 2);
  scalar_factors_ = tabulate(precision, points_, [&](int64_t point) {
    const ScalarMover::Element element = mover_->element_at(point * step.position);
    for (const int part : {0, 1}) {
      has_gaps_ |= !element.exists[part];
      if (!window_places_.empty()) window_places_[2 * point + part] = element.index[part];
      if (element.exists[part])
        offsets[2 * point + part] = point * step.offset + element.shift[part] + part * imaginary_offset.value_or(0);
    }
    if (element.inner[1] == 0) real_points_.push_back(static_cast<int>(point));
    return std::complex(element.outer[0], element.outer[1]) * element.inner[0];
  });
  const auto take = [&](int first, int value_step, Bytes stride) {
    Stretch stretch{first % 2 == 1 && !imaginary_offset, *offsets[first], stride, first, value_step, 0};
    for (int at = first; offsets[at] == stretch.offset + stretch.count * stride; at += value_step, ++stretch.count)
      offsets[at].reset();
    stretches_.push_back(stretch);
  };
  // Those that are contiguous on both sides are the quickest.
  for (int at = 0; imaginary_offset && at < scalars; ++at) {
    const auto continues = [&](int ahead) { return offsets[at + ahead] == *offsets[at] + ahead * stored_bytes; };
    if (offsets[at] && continues(1) && continues(2)) take(at, 1, stored_bytes);
  }
  for (int at = 0; at < scalars; ++at) {
    if (offsets[at]) take(at, 2, offsets[at + 2].value_or(0) - *offsets[at]);
  }
}

const std::byte* RowAccess::windowed_factors(const void* window, std::byte* scratch) const {
  const auto weigh = [&]<class Real>(Real* factors) {
    const auto* const plain = reinterpret_cast<const Real*>(scalar_factors_.get());
    for (std::size_t s = 0; s < window_places_.size(); ++s)
      factors[s] = plain[s] * static_cast<const Real*>(window)[window_places_[s]];
  };
  complex_bytes_ == 2 * sizeof(float) ? weigh(reinterpret_cast<float*>(scratch))
                                      : weigh(reinterpret_cast<double*>(scratch));
  return scratch;
}

void RowAccess::move_stretches(RowArrays arrays, Rows values, const std::byte* factors, int rows) const {
  for (int row = 0; row < rows; ++row) {
    for (const Stretch& stretch : stretches_) {
      const Bytes place = stretch.scalar * complex_bytes_ / 2;
      mover_->move_run(
          {.array = (stretch.from_imaginary_origin ? arrays.imaginary : arrays.data) + (row * stride_ + stretch.offset),
           .array_stride = stretch.array_stride,
           .values = values.data + row * values.stride + place,
           .value_step = stretch.value_step,
           .factors = factors + place,
           .factor_step = stretch.value_step,
           .count = stretch.count});
    }
  }
}

void RowAccess::multiply(Rows from, Rows to, const Factors& factors, bool conjugate, const RowCall& call) const {
  const auto points = static_cast<int>(std::min<int64_t>(stored_points_, factors.count));
  multiply_rows(kernels_,
                {{from.data, from.stride, call.count, points},
                 to.data,
                 to.stride,
                 factors.values.get(),
                 0,
                 conjugate,
                 call.prefetch},
                complex_bytes_, call.threads);
}

void RowAccess::copy(Rows from, Rows to, const RowCall& call) const {
  if (factors_) return multiply(from, to, *factors_, conjugate_factors_ != call.inverse, call);
  for (int row = 0; row < call.count; ++row)
    std::memcpy(to.data + row * to.stride, from.data + row * from.stride, stored_points_ * complex_bytes_);
}

void RowAccess::move_reals(RowArrays arrays, Rows values, int rows, void (*kernel)(const Move&)) const {
  const int slot = 0;
  for (int row = 0; row < rows; ++row) {
    kernel({.real = arrays.data + row * stride_,
            .imaginary = nullptr,
            .point_stride = 0,
            .lane_stride = complex_bytes_ / 2,
            .tile = {values.data + row * values.stride, 0, &slot},
            .points = 1,
            .lanes = stored_points_,
            .padded_lanes = stored_points_});
  }
}

void RowAccess::load(RowArrays arrays, Rows values, const std::byte* factors, const RowCall& call) const {
  const auto clear = [&](Bytes offset, Bytes bytes) {
    for (int row = 0; row < call.count; ++row) std::memset(values.data + row * values.stride + offset, 0, bytes);
  };
  if (!mover_) {
    if (widens_) move_reals(arrays, values, call.count, kernels_.load);
    if (!widens_ || factors_) copy(widens_ ? values : Rows{arrays.data, stride_}, values, call);
    return clear(stored_points_ * complex_bytes_, (points_ - stored_points_) * complex_bytes_);
  }
  if (has_gaps_) clear(0, points_ * complex_bytes_);
  move_stretches(arrays, values, factors, call.count);
  if (mover_->twist()) multiply(values, values, *mover_->twist(), false, call);
  for (const int point : real_points_) clear(point * complex_bytes_ + complex_bytes_ / 2, complex_bytes_ / 2);
  if (factors_) copy(values, values, call);
}

void RowAccess::store(Rows values, RowArrays arrays, const std::byte* factors, const RowCall& call) const {
  if (!mover_ && !widens_) return copy(values, {arrays.data, stride_}, call);
  if (factors_) copy(values, values, call);
  if (widens_) return move_reals(arrays, values, call.count, kernels_.store);
  if (mover_->twist()) multiply(values, values, *mover_->twist(), false, call);
  move_stretches(arrays, values, factors, call.count);
}

}  // namespace skipper::cpu
