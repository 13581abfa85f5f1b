// Things that are costly to make, shared by key and kept for a while after their last use.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "skipper/error.hpp"

namespace skipper::gpu {

/// Safe from any thread. It must be owned by a shared_ptr, which every item in use holds too.
class Shelf : public std::enable_shared_from_this<Shelf> {
 public:
  struct Item {
    std::shared_ptr<const void> value;
    std::size_t cost = 1;
  };

  /// While `may_free` says no, idle items stay even past the capacity.
  explicit Shelf(std::function<bool()> may_free = [] { return true; }) : may_free_(std::move(may_free)) {}

  /// The cost that items may reach while nobody holds them; 0 at first. Past it, those idle for longest go.
  void set_capacity(std::size_t capacity);

  /// Of the threads that ask for a missing key at once, one calls `make`, and the others share its result or Error.
  [[nodiscard]] std::shared_ptr<const void> obtain(const std::string& key, const std::function<Item()>& make);

  /// The same for several keys, making the missing ones in parallel.
  template <class Value>
  [[nodiscard]] std::vector<std::shared_ptr<const Value>> obtain_all(std::span<const std::string> keys,
                                                                     const std::function<Item(std::size_t)>& make) {
    std::vector<std::shared_ptr<const Value>> values(keys.size());
    visit(keys, [&](std::size_t index) {
      values[index] = std::static_pointer_cast<const Value>(obtain(keys[index], [&] { return make(index); }));
    });
    return values;
  }

  void drop_idle() noexcept { trim(0); }

 private:
  struct Entry {
    std::string key;
    int holders = 0;
    /// Guards the rest while there are holders.
    std::mutex making{};
    Item item{};
    std::optional<Cause> failure{};
    std::string message{};
  };
  using Entries = std::list<Entry>;

  /// Calls `task` for the index of each key: here if it is on the shelf, and otherwise in parallel.
  void visit(std::span<const std::string> keys, const std::function<void(std::size_t)>& task);
  Entries::iterator hold(const std::string& key);
  void let_go(Entries::iterator entry) noexcept;
  void trim(std::size_t capacity) noexcept;

  const std::function<bool()> may_free_;
  std::mutex mutex_;
  Entries held_;
  /// Oldest first.
  Entries idle_;
  std::unordered_map<std::string_view, Entries::iterator> index_;
  std::size_t idle_cost_ = 0;
  std::atomic<std::size_t> capacity_ = 0;
};

}  // namespace skipper::gpu
