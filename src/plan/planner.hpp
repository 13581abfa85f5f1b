#pragma once

#include "model/machine.hpp"
#include "model/schedule.hpp"
#include "model/tuning.hpp"

namespace skipper {

/// The sides that a callback inside the kernels stands in front of, which therefore hold no intermediate results.
struct FusedCallbacks {
  bool load = false;
  bool store = false;

  bool operator==(const FusedCallbacks&) const = default;
};

/// The cheapest schedule that the rules give. Throws as validate() does; every valid problem has one.
/// Direction and callbacks change which buffers it uses, never how it splits the transform.
Schedule plan(const Problem& problem, const Machine& machine, FusedCallbacks callbacks = {}, const Tuning& tuning = {});

}  // namespace skipper
