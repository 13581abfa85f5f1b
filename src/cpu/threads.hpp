#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "skipper/error.h"

namespace skipper::cpu {

/// Who works for a thread that plans or executes. Without one, OpenMP's own settings decide.
struct Team {
  int threads = 1;
  /// If not null it stands in for OpenMP. As FFTW's callback, it calls `work` on each of `count` jobs, `bytes` apart.
  void (*loop)(void* (*work)(char*), char* jobs, std::size_t bytes, int count, void* data) = nullptr;
  void* data = nullptr;
};

/// Sets the calling thread's team, which may be null, and returns the one that it had.
SKIPPER_EXPORT const Team* exchange_team(const Team* team) noexcept;

/// Some ten microseconds of work, against one or two to start and join a team.
constexpr std::int64_t bytes_per_thread = 64 << 10;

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
