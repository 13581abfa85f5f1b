// What the planner produces and the back ends run.
#pragma once

#include "model/pass.hpp"

namespace skipper {

/// Passes to run in order.
struct Schedule {
  /// Of the arithmetic, the tables and work memory.
  Precision precision = Precision::f32;
  std::vector<Pass> passes{};
  std::size_t work_bytes = 0;
};

/// Throws Cause::device unless the schedule keeps every invariant that back ends rely on. All plans go through it.
void check(const Schedule& schedule);

/// Of the different tables that the passes name, in that precision.
std::size_t table_bytes(const Schedule& schedule, Precision precision);

}  // namespace skipper
