// Threads, memory and libraries, as the tools use them.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>

#include "api/internal.hpp"

namespace skipper::tools {

unsigned core_count();

/// Calls `work` for each index below `count`, started in order, on up to `threads` threads that have the caller's
/// device current. The first exception stops it and is thrown again here. Within `work`, it starts no more threads.
void in_parallel(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& work);

/// For destructors: tells standard error of an Error from `release`, and goes on.
void quietly(const std::function<void()>& release);

/// Memory of the automatic back end.
using Allocation = std::shared_ptr<std::byte>;
Allocation allocate(std::size_t bytes, Memory memory = Memory::device);

/// Returns when the bytes have arrived.
void copy_now(void* to, const void* from, std::size_t bytes);

/// The current device, in a few words.
std::string describe_device();

std::string describe_bytes(double bytes);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Tells standard error how far a long run has come, every few seconds. For one thread at a time.
class Progress {
 public:
  Progress(std::string activity, std::size_t total) : activity_(std::move(activity)), total_(total) {}
  void advance();

 private:
  std::string activity_;
  std::size_t total_;
  std::size_t done_ = 0;
  Stopwatch silence_;
};

/// A shared library that stays loaded, with its symbols kept from all others.
class Library {
 public:
  /// Opens the first of `files` that loads.
  Library(std::initializer_list<std::string> files);
  explicit operator bool() const { return handle_ != nullptr; }

  /// A function or variable. Throws Cause::unsupported if there is none of that name.
  template <class Type>
  [[nodiscard]] Type* find(const std::string& name) const {
    return reinterpret_cast<Type*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const std::string& name) const;
  void* handle_ = nullptr;
};

}  // namespace skipper::tools
