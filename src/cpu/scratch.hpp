#pragma once

#include <array>
#include <memory>
#include <set>

#include "infra/fork.hpp"
#include "infra/idle.hpp"

namespace skipper::cpu {

/// The host's scratch memory. Fresh pages cost more than the transform that fills them, so a block is kept while some
/// plan has reserved at least half of its size.
class ScratchPool final : public Cache, public std::enable_shared_from_this<ScratchPool> {
 public:
  [[nodiscard]] std::shared_ptr<void> take(std::size_t bytes);
  [[nodiscard]] std::shared_ptr<const void> reserve(std::size_t bytes);

  [[nodiscard]] std::size_t idle_bytes() const noexcept override;
  void drop_idle() noexcept override;

 private:
  struct Block {
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
  };

  [[nodiscard]] std::size_t largest_kept_bytes() const { return reserved_.empty() ? 0 : 2 * *reserved_.rbegin(); }
  /// A block that is in use lasts until its user lets go.
  void drop_larger_than(std::size_t bytes) noexcept;

  mutable Mutex mutex_;
  /// One for each execution that is under way.
  std::array<Block, 64> blocks_;
  std::multiset<std::size_t> reserved_;
};

}  // namespace skipper::cpu
