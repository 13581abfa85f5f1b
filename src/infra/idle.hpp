// The one account of idle memory, on the host and on every device: what is kept only in case it is wanted again.
#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "skipper/error.hpp"

namespace skipper {

/// Something that keeps idle memory, under a cap of its own.
class Cache {
 public:
  virtual ~Cache() = default;
  [[nodiscard]] virtual std::size_t idle_bytes() const noexcept = 0;
  virtual void drop_idle() noexcept = 0;
};

/// Enters a cache in the account for as long as it lives.
void enrol(std::weak_ptr<Cache> cache);

template <class Kind, class... Arguments>
std::shared_ptr<Kind> make_cache(Arguments&&... arguments) {
  auto cache = std::make_shared<Kind>(std::forward<Arguments>(arguments)...);
  enrol(cache);
  return cache;
}

namespace internal {

SKIPPER_EXPORT std::size_t idle_bytes() noexcept;

/// Empties every cache, and returns the host's free pages to the system. On a GPU it may wait for the device.
SKIPPER_EXPORT void release_idle_memory() noexcept;

}  // namespace internal

/// Calls `attempt`, and if memory runs out calls it once more, with all that is idle released.
template <class Attempt>
auto with_room(const Attempt& attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    if (error.cause() != Cause::out_of_memory) throw;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the second attempt reports it.
  }
  internal::release_idle_memory();
  return attempt();
}

}  // namespace skipper
