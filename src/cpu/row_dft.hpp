// The DFT of contiguous rows, each spread across the lanes.
#pragma once

#include <memory>

#include "cpu/dft.hpp"

namespace skipper::cpu {

/// Interleaved values, in rows `stride` apart.
struct Rows {
  std::byte* data = nullptr;
  Bytes stride = 0;
};

struct RowCall {
  /// They may be the same.
  Rows from{};
  Rows to{};
  int count;
  bool inverse;
  double scale = 1;
  /// RowDft::tile_bytes() of scratch memory.
  std::byte* tile = nullptr;
  Prefetch* prefetch = nullptr;
  /// Short rows fetch those that follow them instead.
  bool fetches_next_rows = false;
  int threads = 1;
};

/// Shortcuts keep so much on the stack, twice at most.
constexpr Bytes longest_row_on_stack = 4 << 10;

class RowDft {
 public:
  virtual ~RowDft() = default;
  [[nodiscard]] virtual Bytes tile_bytes() const = 0;
  /// Those that keep pace with a Prefetch.
  [[nodiscard]] virtual int stages() const = 0;
  virtual void run(const RowCall& call) const = 0;
  /// For the strides, count and direction of a call with no scale, if a row fits the stack.
  [[nodiscard]] virtual Shortcut shortcut(const RowCall& /*call*/) const { return {}; }
};

/// In the form that `tiling` names. A call has up to `rows`.
std::unique_ptr<RowDft> make_row_dft(int length, Precision precision, Tiling tiling, int rows, FactorStore& store);

/// The two forms that have files of their own.
std::unique_ptr<RowDft> make_tiled_rows(int length, Precision precision, Tiling tiling, int rows);
std::unique_ptr<RowDft> make_rader_rows(int prime, Precision precision, Tiling tiling, FactorStore& store);

}  // namespace skipper::cpu
