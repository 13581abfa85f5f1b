#pragma once

#include <atomic>
#include <memory>

#include "infra/fork.hpp"
#include "model/runtime.hpp"

namespace skipper {

/// One plan's use of its device's scratch memory. It reserves the most that it has taken at a time.
class Scratch {
 public:
  explicit Scratch(const Device& device) : device_(device) {}

  [[nodiscard]] std::shared_ptr<void> take(std::size_t bytes, void* stream) const {
    if (bytes > reserved_bytes_) {
      const std::lock_guard lock(mutex_);
      if (bytes > reserved_bytes_) {
        reservation_ = device_.reserve_scratch(bytes);
        reserved_bytes_ = bytes;
      }
    }
    return device_.scratch(bytes, stream);
  }

 private:
  const Device& device_;
  mutable Mutex mutex_;
  mutable std::atomic<std::size_t> reserved_bytes_ = 0;
  mutable std::shared_ptr<const void> reservation_;
};

}  // namespace skipper
