#pragma once

#include <vector>

#include "model/geometry.hpp"
#include "skipper/plan.hpp"

namespace skipper {

/// What the planner needs to know of a plan's options.
struct Extras {
  /// The sides that a callback inside the kernels stands in front of, which therefore hold no intermediate results.
  bool load_callback = false;
  bool store_callback = false;
  /// The windows whose values the plan has. By axis, as far as it goes.
  std::vector<bool> windows{};
  /// A convolution has such a spectrum for each index of the first loop.
  bool many_filters = false;
  std::vector<bool> output_windows{};
  /// A spectrum here has all its strides.
  Deferred deferred{};

  [[nodiscard]] bool defers_window(Side side, std::size_t axis) const {
    return has(side == Side::input ? deferred.windows : deferred.output_windows, axis);
  }
  [[nodiscard]] bool has_window(Side side, std::size_t axis) const {
    return has(side == Side::input ? windows : output_windows, axis) || defers_window(side, axis);
  }

 private:
  static bool has(const std::vector<bool>& flags, std::size_t axis) { return axis < flags.size() && flags[axis]; }
};

}  // namespace skipper
