#pragma once

#include <vector>

namespace skipper {

/// What the planner needs to know of a plan's options.
struct Extras {
  /// The sides that a callback inside the kernels stands in front of, which therefore hold no intermediate results.
  bool load_callback = false;
  bool store_callback = false;
  /// By axis, as far as it goes.
  std::vector<bool> windows{};
  /// A convolution has a spectrum for each index of the first loop.
  bool many_filters = false;
};

}  // namespace skipper
