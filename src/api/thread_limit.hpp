#pragma once

#include <omp.h>

#include <algorithm>

namespace skipper::internal {

/// While it lives, CPU plans that this thread executes use up to `threads` threads.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) { omp_set_num_threads(threads > 1 ? std::min(threads, omp_get_num_procs()) : 1); }
  ThreadLimit(const ThreadLimit&) = delete;
  ~ThreadLimit() { omp_set_num_threads(previous_); }

 private:
  int previous_ = omp_get_max_threads();
};

}  // namespace skipper::internal
