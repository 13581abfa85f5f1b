#pragma once

#include "model/machine.hpp"
#include "model/schedule.hpp"
#include "model/tuning.hpp"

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

  bool operator==(const Extras&) const = default;
};

/// The cheapest schedule that the rules give. Throws as validate() does; every valid problem has one.
/// Direction and callbacks change which buffers it uses, never how it splits the transform.
Schedule plan(const Problem& problem, const Machine& machine, const Extras& extras = {}, const Tuning& tuning = {});

}  // namespace skipper
