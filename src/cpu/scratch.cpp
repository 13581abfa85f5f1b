#include "cpu/scratch.hpp"

#include <algorithm>

#include "cpu/tables.hpp"

namespace skipper::cpu {

std::shared_ptr<void> ScratchPool::take(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  Block* too_small = nullptr;
  for (Block& block : blocks_) {
    // Counting after taking a share orders this use after the last one.
    std::shared_ptr<void> memory = block.memory;
    if (memory.use_count() != 2) continue;
    if (block.bytes >= bytes) return memory;
    too_small = &block;
  }
  if (too_small) *too_small = {};

  // Without the lock, since the caches may have to give way.
  lock.unlock();
  std::shared_ptr<void> memory = allocate_aligned(bytes);
  lock.lock();
  const auto vacant = std::ranges::find(blocks_, nullptr, [](const Block& block) { return block.memory.get(); });
  if (vacant != blocks_.end() && bytes <= largest_kept_bytes()) *vacant = {memory, bytes};
  return memory;
}

std::shared_ptr<const void> ScratchPool::reserve(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const auto entry = reserved_.insert(bytes);
  lock.unlock();
  return {nullptr, [self = shared_from_this(), entry](const void*) {
            const std::lock_guard ending(self->mutex_);
            self->reserved_.erase(entry);
            self->drop_larger_than(self->largest_kept_bytes());
          }};
}

std::size_t ScratchPool::idle_bytes() const noexcept {
  const std::lock_guard lock(mutex_);
  std::size_t bytes = 0;
  for (const Block& block : blocks_) bytes += block.memory.use_count() == 1 ? block.bytes : 0;
  return bytes;
}

void ScratchPool::drop_idle() noexcept {
  const std::lock_guard lock(mutex_);
  drop_larger_than(0);
}

void ScratchPool::drop_larger_than(std::size_t bytes) noexcept {
  for (Block& block : blocks_) {
    if (block.bytes > bytes) block = {};
  }
}

}  // namespace skipper::cpu
