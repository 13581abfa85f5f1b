#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace skipper::cpu {

/// How many threads are worth waking for so many bytes of data. It is 1 inside a parallel region and in a forked child.
int threads_for(std::int64_t bytes);

/// At least `bytes` of memory that the calling thread keeps from one call to the next.
std::byte* thread_scratch(std::size_t bytes);

/// Calls work(worker, workers) on each of up to `threads` threads, and passes on what any of them throws.
void run_team(int threads, const std::function<void(int, int)>& work);

/// Shares items 0 to `count` out as calls of work(begin, end).
template <class Work>
void share_out(std::int64_t count, int threads, const Work& work) {
  if (threads == 1 || count == 1) return work(0, count);
  const auto share = [&](int worker, int workers) { work(count * worker / workers, count * (worker + 1) / workers); };
  run_team(count < threads ? static_cast<int>(count) : threads, std::cref(share));
}

/// The same, as calls of work(begin, end, scratch).
template <class Work>
void in_parallel(std::int64_t count, int threads, std::size_t scratch_bytes, const Work& work) {
  share_out(count, threads,
            [&](std::int64_t begin, std::int64_t end) { work(begin, end, thread_scratch(scratch_bytes)); });
}

}  // namespace skipper::cpu
