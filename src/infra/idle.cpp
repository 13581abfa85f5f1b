#include "infra/idle.hpp"

#include <malloc.h>

#include <algorithm>
#include <vector>

#include "infra/fork.hpp"

namespace skipper {
namespace {

using Caches = std::vector<std::weak_ptr<Cache>>;

Mutex mutex;
/// Never destroyed, so that it can be used during exit. A cache keeps its place in it.
Caches* caches = nullptr;

/// Visits without the lock, since emptying one cache can end another, and without allocating, since memory is short.
void for_each_cache(const auto& visit) noexcept {
  for (std::size_t index = 0;; ++index) {
    std::unique_lock lock(mutex);
    if (!caches || index == caches->size()) return;
    const std::shared_ptr<Cache> cache = (*caches)[index].lock();
    lock.unlock();
    if (cache) visit(*cache);
  }
}

}  // namespace

void enrol(std::weak_ptr<Cache> cache) {
  const std::lock_guard lock(mutex);
  if (!caches) caches = new Caches;
  const auto vacant = std::ranges::find_if(*caches, &std::weak_ptr<Cache>::expired);
  (vacant != caches->end() ? *vacant : caches->emplace_back()) = std::move(cache);
}

std::size_t internal::idle_bytes() noexcept {
  std::size_t bytes = 0;
  for_each_cache([&](const Cache& cache) { bytes += cache.idle_bytes(); });
  return bytes;
}

void internal::release_idle_memory() noexcept {
  // The plans that the first round drops leave their tables, kernels and scratch memory idle for the second.
  for (int round = 0; round < 2; ++round) for_each_cache([](Cache& cache) { cache.drop_idle(); });
  malloc_trim(0);
}

}  // namespace skipper
