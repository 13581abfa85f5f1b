#include "gpu/driver/blocks.hpp"

#include <algorithm>

namespace skipper::gpu {

Blocks::Entries Blocks::take_idle(std::size_t bytes, void* stream) {
  const std::lock_guard lock(mutex_);
  const auto fits = std::ranges::find_if(idle_, [&](const Entry& entry) {
    return entry.bytes >= bytes &&
           (entry.stream == stream || (!in_graph_ && vendor_.query_event.status(entry.block.used.get()) == 0));
  });
  Entries taken;
  if (fits == idle_.end()) return taken;
  // One handle may be two streams: a destroyed one and its successor, or the default streams of two threads.
  vendor_.wait_for_event(stream, fits->block.used.get(), 0);
  taken.splice(taken.begin(), idle_, fits);
  return taken;
}

std::shared_ptr<void> Blocks::lend(std::size_t bytes, void* stream, const std::function<Block()>& allocate) {
  Entries lent = take_idle(bytes, stream);
  if (lent.empty()) lent.push_back({allocate(), bytes, stream});
  lent.front().stream = stream;
  void* const memory = lent.front().block.memory.get();
  return {memory, [self = shared_from_this(), lent = std::move(lent)](void*) mutable {
            const Entry& entry = lent.front();
            const bool is_marked =
                !exiting && self->vendor_.record_event.status(entry.block.used.get(), entry.stream) == 0;
            const std::lock_guard lock(self->mutex_);
            Entries& home = is_marked ? self->idle_ : self->retired_;
            home.splice(home.begin(), lent);
          }};
}

std::size_t Blocks::idle_bytes() const noexcept {
  const std::lock_guard lock(mutex_);
  std::size_t bytes = 0;
  for (const Entry& entry : idle_) bytes += entry.bytes;
  return bytes;
}

void Blocks::trim(std::size_t kept_bytes) noexcept {
  Entries freed_without_the_lock;
  const std::lock_guard lock(mutex_);
  std::size_t bytes = 0;
  const auto first =
      std::ranges::find_if(idle_, [&](const Entry& entry) { return (bytes += entry.bytes) > kept_bytes; });
  freed_without_the_lock.splice(freed_without_the_lock.end(), idle_, first, idle_.end());
}

}  // namespace skipper::gpu
