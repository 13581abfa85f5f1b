// A pass made ready to run, as a sequence of independent items.
#pragma once

#include <memory>
#include <string>

#include "cpu/port.hpp"

namespace skipper::cpu {

/// The origins of a pass's two ends in one execution, and its direction.
struct Ends {
  Arrays<void> load;
  Arrays<void> store;
  bool inverse;
  /// How many work on each item.
  int threads;
};

class Sweep {
 public:
  virtual ~Sweep() = default;
  /// They are numbered with the pass's last loop slowest.
  [[nodiscard]] virtual int64_t items() const = 0;
  [[nodiscard]] virtual bool threads_can_share_item() const { return false; }
  [[nodiscard]] virtual Bytes scratch_bytes() const = 0;
  [[nodiscard]] virtual std::string describe() const = 0;
  virtual void run(const Ends& ends, int64_t begin, int64_t end, std::byte* scratch) const = 0;
};

/// Gives each transform a lane. An item is a tile.
std::unique_ptr<Sweep> sweep_by_tiles(const Pass& pass, Precision precision, Tiling tiling, FactorStore& store);

/// Spreads each transform over `tiling.lanes` lanes, for a pass that has_plain_rows(). An item is a row.
std::unique_ptr<Sweep> sweep_by_rows(const Pass& pass, Precision precision, Tiling tiling);

/// Gives each row a lane and keeps it in registers, for a plain transform that has_plain_rows() of one butterfly.
std::unique_ptr<Sweep> sweep_by_short_rows(const Pass& pass, Precision precision, Tiling tiling);

/// Chooses among those, and the loop, the kernels and the lanes. `outer` becomes the last loop.
std::unique_ptr<Sweep> make_sweep(Pass pass, const Dimension& outer, Precision precision, FactorStore& store);

}  // namespace skipper::cpu
