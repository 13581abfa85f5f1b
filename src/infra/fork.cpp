#include "infra/fork.hpp"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace skipper {
namespace {

constexpr int forking = -1;

/// A section may itself be waiting for the fork. Before glibc 2.36, fork() keeps the list of its handlers locked, and
/// a library that is being loaded, such as a driver, may want to add one.
constexpr std::chrono::seconds longest_wait{10};

/// How many threads are in a section, or `forking`.
std::atomic<int> threads_inside = 0;
std::atomic<int> waiting_forks = 0;
thread_local int depth = 0;
/// Whether this thread's fork() has set `forking`.
thread_local bool keeps_others_out = false;

// A condition variable would itself have to survive the fork.
void pause_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

// A thread that forks from inside a section, as a crash handler may, waits for nothing: others may be waiting for it.
void before_fork() {
  keeps_others_out = false;
  if (depth > 0) return;
  ++waiting_forks;
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  for (;; pause_briefly()) {
    int none = 0;
    keeps_others_out = threads_inside.compare_exchange_strong(none, forking);
    if (keeps_others_out || std::chrono::steady_clock::now() > deadline) break;
  }
  --waiting_forks;
}

void after_fork_in_parent() {
  if (keeps_others_out) threads_inside = 0;
}

void after_fork_in_child() {
  threads_inside = depth > 0 ? 1 : 0;
  waiting_forks = 0;
}

[[maybe_unused]] const int watching = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

}  // namespace

void hold_off_fork(Section section) noexcept {
  if (depth++ > 0) return;
  while (section == Section::lengthy && waiting_forks > 0) pause_briefly();
  for (;;) {
    int inside = threads_inside;
    if (inside == forking) {
      pause_briefly();
    } else if (threads_inside.compare_exchange_weak(inside, inside + 1)) {
      return;
    }
  }
}

void allow_fork() noexcept {
  if (--depth == 0) --threads_inside;
}

}  // namespace skipper
