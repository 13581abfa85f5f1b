// A pass made ready to run, as a sequence of independent items.
#pragma once

#include <memory>

#include "cpu/plan/sweeps.hpp"
#include "cpu/tile_access.hpp"

namespace skipper::cpu {

/// The origins of a pass's two ends in one execution, and its direction.
struct Origins {
  Arrays<void> load;
  Arrays<void> store;
  bool inverse;
  /// How many work on each item.
  int threads;
  /// If not null, memory as large as the items to fetch into the cache, in place of their own input, which is there.
  std::byte* upcoming;
  /// Those that are deferred.
  const void* spectrum;
  PerEnd<const void*> windows;

  [[nodiscard]] bool in_place() const { return load.data == store.data; }
};

class Sweep {
 public:
  virtual ~Sweep() = default;
  /// They are numbered with the pass's last loop slowest.
  [[nodiscard]] virtual int64_t items() const = 0;
  [[nodiscard]] virtual bool threads_can_share_item() const { return false; }
  [[nodiscard]] virtual Bytes scratch_bytes() const = 0;
  virtual void run(const Origins& origins, int64_t begin, int64_t end, std::byte* scratch) const = 0;
  /// From one origin to the other, if there is a quicker way than run(). It may use thread_scratch().
  [[nodiscard]] virtual Shortcut shortcut(bool /*inverse*/) const { return {}; }
};

/// Gives each transform a lane. An item is a tile.
std::unique_ptr<Sweep> sweep_by_tiles(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store);

/// Spreads each transform over the lanes, for a pass that has_rows(). An item is a few rows.
std::unique_ptr<Sweep> sweep_by_rows(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store);

}  // namespace skipper::cpu
