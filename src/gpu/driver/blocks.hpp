// Scratch memory without the driver's stream-ordered allocator: ordinary allocations, which launches use in turn.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "gpu/driver/vendor.hpp"
#include "infra/fork.hpp"

namespace skipper::gpu {

/// Its functions, and the dropping of what it lends, need its context to be current.
class Blocks : public std::enable_shared_from_this<Blocks> {
 public:
  struct Block {
    std::shared_ptr<void> memory;
    /// An event, recorded after the block's latest use.
    std::shared_ptr<void> used;
  };

  /// A captured launch has not run, so in a graph no block passes from one stream to another.
  Blocks(const Vendor& vendor, bool in_graph) : vendor_(vendor), in_graph_(in_graph) {}

  /// For the work that is enqueued on `stream` while the result is held. `allocate` is called only if no block that is
  /// large enough can be had without waiting for another stream.
  [[nodiscard]] std::shared_ptr<void> lend(std::size_t bytes, void* stream, const std::function<Block()>& allocate);

  [[nodiscard]] std::size_t idle_bytes() const noexcept;
  /// Frees idle blocks, the least recently used first. That waits for the device.
  void trim(std::size_t kept_bytes) noexcept;

 private:
  struct Entry {
    Block block;
    std::size_t bytes;
    void* stream;
  };
  using Entries = std::list<Entry>;

  [[nodiscard]] Entries take_idle(std::size_t bytes, void* stream);

  const Vendor& vendor_;
  const bool in_graph_;
  mutable Mutex mutex_;
  /// The most recently used first.
  Entries idle_;
  /// Those whose last use could not be marked. They are not lent again.
  Entries retired_;
};

}  // namespace skipper::gpu
