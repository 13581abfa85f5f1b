#pragma once

#include <cstddef>
#include <cstdint>

namespace skipper::cpu {

/// Items of work that may be done in any order, on any threads.
class Job {
 public:
  virtual void run(std::int64_t begin, std::int64_t end, std::byte* scratch) const = 0;

 protected:
  ~Job() = default;
};

/// How many threads are worth waking for so many bytes of data. It is 1 inside a parallel region and in a forked child.
int threads_for(std::int64_t bytes);

/// Runs items 0 to `count`. Each thread has scratch memory of its own, which it keeps for the next job.
void run_job(const Job& job, std::int64_t count, int threads, std::size_t scratch_bytes);

}  // namespace skipper::cpu
