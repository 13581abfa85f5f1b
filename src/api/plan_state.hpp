// What the copies of a Plan share, and what a graph that has captured it holds.
#pragma once

#include "api/prepare.hpp"
#include "api/scratch.hpp"

namespace skipper {

struct Plan::State {
  State(const Problem& problem, const Options& options, Runtime& runtime, const Tuning* tuning);

  Problem problem;
  /// Only the callbacks.
  Options options;
  Runtime& runtime;
  std::shared_ptr<const Device> device;
  Scratch scratch{*device};
  std::shared_ptr<const Design> design;
  std::unique_ptr<const Executor> executor;
};

}  // namespace skipper
