#pragma once

#include "model/schedule.hpp"

namespace skipper {

/// Whether the values of an access are interleaved, need no conversion, and have no step riding on them.
inline bool is_plain(const Access& access, Precision computed) {
  return access.precision == computed && access.format != Format::real && access.imaginary_offset == 1 &&
         !access.limit && !access.fold && !access.map && !access.factors && access.twiddle_period == 0;
}

/// Whether a CPU can spread each transform of the pass over its lanes, in place of giving each a lane.
inline bool has_plain_rows(const Pass& pass, Precision computed) {
  const Dimension& axis = pass.axes[0];
  return !convolves(pass.operation) && axis.load_stride == 2 && axis.store_stride == 2 &&
         is_plain(pass.load, computed) && is_plain(pass.store, computed);
}

}  // namespace skipper
