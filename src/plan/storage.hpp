// The arrays in which values rest between passes.
#pragma once

#include "plan/extras.hpp"
#include "plan/sketch.hpp"

namespace skipper {

struct ArrayShape {
  /// For each dimension of the problem.
  std::vector<int64_t> lengths;
  bool real;

  [[nodiscard]] ArrayShape after(const Sketch& sketch) const;
  bool operator==(const ArrayShape&) const = default;
};

struct Storage {
  Buffer buffer;
  Precision precision;
  /// In scalars of `precision`.
  int64_t offset = 0;
  bool planar = false;
  ArrayShape shape;
  /// For each dimension of the problem, in scalars.
  std::vector<int64_t> strides{};

  static Storage of(const Problem& problem, Side side);

  /// An array whose order of dimensions work memory follows: that of the spectrum's side.
  static Storage pattern_for_work(const Problem& problem, const Extras& extras);

  [[nodiscard]] bool has_room_for(const ArrayShape& other) const;
  /// The corner of this array that has that shape.
  [[nodiscard]] Storage cut_to(ArrayShape other) const;
  /// The memory of a complex array as a real one, twice as long in `dimension`, if it is packed out to there.
  [[nodiscard]] std::optional<Storage> as_real(std::size_t dimension) const;
  /// A packed array in work memory with this one's order of dimensions.
  [[nodiscard]] Storage repacked(ArrayShape other, Precision computed) const;
  [[nodiscard]] std::vector<std::size_t> dimensions_inside_out() const;
};

/// The whole pass that carries out `sketch` between two arrays.
Pass place(const Sketch& sketch, const Storage& from, const Storage& to);

}  // namespace skipper
