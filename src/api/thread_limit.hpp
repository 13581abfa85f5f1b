#pragma once

#include <omp.h>

#include <algorithm>

#include "cpu/threads.hpp"

namespace skipper::internal {

using cpu::Team;

/// Of OpenMP's threads, and no more than there are processors.
inline Team team_of(int threads) { return {threads > 1 ? std::min(threads, omp_get_num_procs()) : 1}; }

/// While it lives, the CPU plans that this thread makes and executes have that team.
class ThreadLimit {
 public:
  explicit ThreadLimit(const Team& team) : team_(team) {}
  explicit ThreadLimit(int threads) : team_(team_of(threads)) {}
  ThreadLimit(const ThreadLimit&) = delete;
  ~ThreadLimit() { cpu::exchange_team(previous_); }

 private:
  Team team_;
  const Team* previous_ = cpu::exchange_team(&team_);
};

}  // namespace skipper::internal
