// The passes that a CPU can spread over its lanes transform by transform, in place of giving each transform a lane.
#pragma once

#include <algorithm>
#include <utility>

#include "cpu/processor.hpp"
#include "model/pass.hpp"

namespace skipper::cpu {

/// Whether the values of an access are interleaved, need no conversion, and lie where their positions say.
inline bool is_in_order(const Access& access, Precision computed) {
  return access.precision == computed && is_interleaved(access) && !access.hermitian && !access.map;
}

/// Whether they also have no step riding on them.
inline bool is_plain(const Access& access, Precision computed) {
  return is_in_order(access, computed) && !access.limit && !access.factors && access.twiddle_period == 0;
}

/// Whether the pass loads padded lines from where it stores whole ones. It can then clear the padding there, and load
/// them with no copy.
inline bool pads_in_place(const Pass& pass, Precision computed) {
  auto [load, store] = pass.ends;
  const bool pads = std::exchange(load.limit, {}).has_value() && has_whole_lines(pass, load_end);
  return pads && load == store && is_plain(store, computed) && keeps_strides(pass) && pass.operation == Operation::c2c;
}

/// Whether the access has a map that does nothing but pad, crop or rotate complex values.
inline bool only_moves_values(const Access& access, Precision computed) {
  return access.map && access.format == Format::complex && access.precision == computed && !access.hermitian &&
         !access.map->window && !access.map->twist && access.map->turned_step >= 0 && access.map->parts[0].step == 1 &&
         !access.map->parts[0].negated && !access.map->turn_negates;
}

/// What it takes to turn one end of a pass into contiguous rows of interleaved values.
enum class RowMove { plain, copied, widened, converted, gathered, impossible };

inline RowMove row_move(const Pass& pass, End end, Precision computed) {
  const Access& access = pass.ends[end];
  const int64_t stride = pass.axes[0].stride[end];
  if (stride == 2 && (is_plain(access, computed) || pads_in_place(pass, computed))) return RowMove::plain;
  const bool has_positions = access.limit || access.hermitian || access.map || access.factors;
  const bool has_table = access.factors || access.hermitian || (access.map && access.map->twist);
  const int64_t step = pass.axes[0].weight[end];
  const bool rows_are_alike = (has_table ? step == 1 : step > 0) &&
                              (!access.hermitian || access.hermitian->period == 1) && has_whole_lines(pass, end);
  // Past a cache line, neighbouring rows must be fetched together. Only the kernels of tiles convert halves in
  // hardware.
  if (stride < 1 || stride * scalar_bytes(access.precision) > line_bytes || access.twiddle_period != 0 ||
      (has_positions && !rows_are_alike) || (access.precision == Precision::f16 && !access.map)) {
    return RowMove::impossible;
  }
  if (stride == 2 && is_in_order(access, computed)) return RowMove::copied;
  if (stride == 1 && access.format == Format::real && access.precision == computed && !access.map && !access.hermitian)
    return RowMove::widened;
  const bool contiguous =
      stride == 2 && is_interleaved(access) && (!access.map || (access.map->parts[0].step == 1 && !access.map->twist));
  return contiguous ? RowMove::converted : RowMove::gathered;
}

inline bool has_rows(const Pass& pass, Precision computed) {
  return (!convolves(pass.operation) || pass.axes[0].spectrum_stride == 1 || deferred_spectrum(pass) != nullptr) &&
         row_move(pass, load_end, computed) != RowMove::impossible &&
         row_move(pass, store_end, computed) != RowMove::impossible;
}

/// The vector operations that both ends of such a pass add to each vector of `lanes` points.
inline double row_move_work(const Pass& pass, Precision computed, int64_t lanes) {
  const auto scalars = static_cast<double>(lanes);
  const double by_access[] = {0, 6, 8, 6 + scalars, 8 + 4 * scalars};
  double work = 0;
  for (const End end : both_ends) {
    // The gaps of a row are fetched with it.
    const auto gaps = static_cast<double>(std::max<int64_t>(0, pass.axes[0].stride[end] - 2));
    work += by_access[static_cast<int>(row_move(pass, end, computed))] + 2 * gaps;
  }
  return work;
}

}  // namespace skipper::cpu
