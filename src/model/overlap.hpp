// Whether the elements of strided arrays share memory.
//
// That asks whether Σ stride·index can reach a range of addresses: a bounded linear Diophantine equation. Taking the
// largest stride first settles ordinary layouts in a step for each dimension. The rare ones that it does not settle
// within a budget are `unknown`.
#pragma once

#include "model/geometry.hpp"

namespace skipper {

enum class Overlap { no, unknown, yes };

/// The bytes that one array's elements cover, relative to its pointer.
struct SKIPPER_EXPORT Footprint {
  /// For elements whose scalars have that precision. Of a planar array it is one of the two parts.
  Footprint(const Array& array, Precision precision);
  /// So many bytes, one after another.
  explicit Footprint(int64_t bytes) : end(bytes), element_bytes(bytes) {}

  int64_t begin = 0;
  int64_t end;
  int64_t element_bytes;
  /// Those longer than 1, with strides in bytes and above 0.
  std::vector<Extent> extents{};
};

/// Whether an element of one array shares a byte with an element of the other.
Overlap overlap(const void* first_pointer, const Footprint& first, const void* second_pointer, const Footprint& second);

/// Whether two elements of the array are the same.
Overlap self_overlap(const Array& array);

/// Whether, given one pointer for both sides, each row of the output lies where that row of the input does and on no
/// other. Then a pass may store where it has loaded.
SKIPPER_EXPORT bool sides_coincide(const Problem& problem);

}  // namespace skipper
