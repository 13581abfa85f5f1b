#include "cpu/spectrum.hpp"

#include <cstring>

namespace skipper::cpu {
namespace {

template <class Real>
void read_entries(const std::byte* from, Bytes stride, bool real, bool conjugates, int count, std::byte* to) {
  if (stride == 2 * sizeof(Real) && !real && !conjugates) return void(std::memcpy(to, from, count * stride));
  auto* const values = reinterpret_cast<Real*>(to);
  const Real sign = conjugates ? -1 : 1;
  for (Bytes i = 0; i < count; ++i) {
    const auto* const entry = reinterpret_cast<const Real*>(from + i * stride);
    values[2 * i] = entry[0];
    values[2 * i + 1] = real ? 0 : entry[1] * sign;
  }
}

}  // namespace

SpectrumReader::SpectrumReader(const Pass& pass, Precision precision, const Kernels& kernels)
    : spectrum_(*deferred_spectrum(pass)),
      kernels_(kernels),
      scalar_bytes_(scalar_bytes(precision)),
      entry_bytes_(scalar_bytes_ * (spectrum_.real ? 1 : 2)),
      points_(static_cast<int>(pass.axes[0].length) + (has_real_step(pass.operation) ? 1 : 0)),
      point_(step_along(pass.axes[0], pass, load_end)),
      lane_(step_along(pass.loops[0], pass, load_end)) {}

int SpectrumReader::lower_points(int64_t frequency) const {
  if (spectrum_.hermitian_length == 0) return points_;
  const int64_t lower_frequencies = std::max<int64_t>(0, spectrum_.hermitian_length / 2 + 1 - frequency);
  return static_cast<int>(std::min<int64_t>(points_, divide_up(lower_frequencies, point_.twiddle)));
}

void SpectrumReader::read_row(const void* spectrum, const Place& place, std::byte* row) const {
  const auto read = [&](int64_t entry, int64_t step, bool mirrored, int begin, int end) {
    if (begin == end) return;
    (scalar_bytes_ == sizeof(float)
         ? read_entries<float>
         : read_entries<double>)(static_cast<const std::byte*>(spectrum) + (entry + begin * step) * entry_bytes_,
                                 step * entry_bytes_, spectrum_.real, spectrum_.conjugated != mirrored, end - begin,
                                 row + begin * 2 * scalar_bytes_);
  };
  const int lower = lower_points(place.twiddle);
  const int64_t stride = spectrum_.hermitian_stride;
  read(place.spectrum, point_.spectrum, false, 0, lower);
  read(place.spectrum + (spectrum_.hermitian_length - 2 * place.twiddle) * stride,
       point_.spectrum - 2 * point_.twiddle * stride, true, lower, points_);
}

void SpectrumReader::read_tile(const void* spectrum, const Place& place, Tile tile, int lanes, int padded_lanes) const {
  for (int first = 0, last = 0; first < lanes; first = last) {
    const Place start = place + lane_ * first;
    const int lower = lower_points(start.twiddle);
    last = lane_.twiddle == 0 ? lanes : first + 1;
    while (last < lanes && lower_points(place.twiddle + last * lane_.twiddle) == lower) ++last;
    const auto read = [&](bool mirrored, int begin, int end) {
      if (begin == end) return;
      // A mirror image's entry goes back by twice what the frequency goes on.
      const int64_t stride = mirrored ? spectrum_.hermitian_stride : 0;
      const auto bytes = [&](const Place& step) { return (step.spectrum - 2 * step.twiddle * stride) * entry_bytes_; };
      auto* const real = static_cast<std::byte*>(const_cast<void*>(spectrum)) +
                         (bytes(start + point_ * begin) + spectrum_.hermitian_length * stride * entry_bytes_);
      kernels_.load({.real = real,
                     .imaginary = spectrum_.real ? nullptr : real + scalar_bytes_,
                     .point_stride = bytes(point_),
                     .lane_stride = bytes(lane_),
                     .tile = {tile.data + first * 2 * scalar_bytes_, tile.slot_bytes, tile.slots + begin},
                     .points = end - begin,
                     .lanes = last - first,
                     .padded_lanes = (last == lanes ? padded_lanes : last) - first,
                     .imaginary_factor = static_cast<signed char>(spectrum_.conjugated != mirrored ? -1 : 1)});
    };
    read(false, 0, lower);
    read(true, lower, points_);
  }
}

}  // namespace skipper::cpu
