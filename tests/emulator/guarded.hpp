#pragma once

#include <sys/mman.h>

#include <cstddef>

#include "infra/fail.hpp"

namespace skipper::emulator {

/// NaN in every precision.
constexpr unsigned char poison = 0xFF;

constexpr std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

/// Whole pages, between two zones that fault.
class GuardedPages {
 public:
  explicit GuardedPages(std::size_t bytes) : bytes_(round_up(bytes, guard_bytes)) {
    void* mapping =
        mmap(nullptr, bytes_ + 2 * guard_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) fail(Cause::out_of_memory, "the emulator cannot map {} bytes", bytes);
    begin_ = static_cast<unsigned char*>(mapping) + guard_bytes;
    protect(PROT_READ | PROT_WRITE);
  }
  GuardedPages(const GuardedPages&) = delete;
  ~GuardedPages() { munmap(begin_ - guard_bytes, bytes_ + 2 * guard_bytes); }

  [[nodiscard]] unsigned char* begin() const { return begin_; }
  [[nodiscard]] unsigned char* end() const { return begin_ + bytes_; }
  /// A place for `bytes`, as near the end as `alignment` allows.
  [[nodiscard]] unsigned char* last(std::size_t bytes, std::size_t alignment) const {
    return end() - round_up(bytes, alignment);
  }
  void protect(int rights) const { mprotect(begin_, bytes_, rights); }

 private:
  static constexpr std::size_t guard_bytes = 64 << 10;

  std::size_t bytes_;
  unsigned char* begin_;
};

}  // namespace skipper::emulator
