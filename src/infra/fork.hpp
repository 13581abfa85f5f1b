// Safety across fork(). A child has only the thread that forked, so a lock that another thread held, or a static that
// it was initialising, would stay so for ever. Here fork() waits until no other thread is in such a section,
// but for ten seconds at most.
#pragma once

#include <atomic>
#include <mutex>

#include "skipper/error.h"

namespace skipper {

/// A thread that begins a `lengthy` section, such as the making of a plan, first lets a waiting fork() go ahead, so it
/// must not be a thread that another one's section waits for.
enum class Section { brief, lengthy };

/// Sections nest, and any number of threads may be in one.
SKIPPER_EXPORT void hold_off_fork(Section section) noexcept;
SKIPPER_EXPORT void allow_fork() noexcept;

class NoFork {
 public:
  explicit NoFork(Section section = Section::lengthy) { hold_off_fork(section); }
  NoFork(const NoFork&) = delete;
  ~NoFork() { allow_fork(); }
};

/// A mutex that a child never finds locked. The libraries use no other.
class Mutex {
 public:
  void lock() {
    hold_off_fork(Section::brief);
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    allow_fork();
  }

 private:
  std::mutex mutex_;
};

/// What the lambda `make` returned when this was first called with it. That is never destroyed, so that it can be used
/// during exit. If `make` throws, the next call tries again.
template <class Make>
auto& lasting(const Make& make) {
  using Value = decltype(make());
  static constinit std::atomic<Value*> value = nullptr;
  static constinit Mutex making;
  if (!value) {
    const std::lock_guard lock(making);
    if (!value) value = new Value(make());
  }
  return *value.load();
}

}  // namespace skipper
