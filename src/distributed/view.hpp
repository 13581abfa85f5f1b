// Where a box lies in memory, and the steps from one such place to another.
#pragma once

#include "distributed/rank_schedule.hpp"

namespace skipper::distributed {

struct View {
  int device = 0;
  /// Of the element at `origin`.
  Address start{};
  Index origin{};
  Index strides{};
  Precision precision = Precision::f32;
  bool real = false;
  bool planar = false;

  [[nodiscard]] int64_t element_bytes() const { return (real || planar ? 1 : 2) * scalar_bytes(precision); }
  [[nodiscard]] Address address_of(const Box& box) const;
  /// Whether it is one array with those strides, wherever `box` is long enough for them to matter.
  [[nodiscard]] bool has_strides(const Box& box, const Index& expected) const;
  /// Whether the elements of `box` follow each other in `order`, as they do in a message.
  [[nodiscard]] bool is_packed(const Box& box, const std::vector<std::size_t>& order) const;
};

/// Transforms `axes` of a box, or with none copies it. The axes in `done` have been transformed before.
Step make_step(const Task& task, const Space& space, const Box& box, const View& from, const View& to, Mask done,
               Mask axes);

/// Joins neighbours that differ only by equal distances in memory, as the pieces of many peers do, into one with a
/// loop.
void join_steps(std::vector<Step>& steps);

}  // namespace skipper::distributed
