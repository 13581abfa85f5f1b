// The DFT of contiguous rows, each spread across the lanes.
#pragma once

#include <optional>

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
  std::byte* tile;
  Prefetch* prefetch = nullptr;
  /// Short rows fetch those that follow them instead.
  bool fetches_next_rows = false;
  int threads = 1;
};

class RowDft {
 public:
  /// A call has up to `rows`, unless they are short rows.
  RowDft(int length, Precision precision, Tiling tiling, int rows);

  [[nodiscard]] Bytes tile_bytes() const { return dft_ ? dft_->tile_bytes() : 0; }
  /// Those that keep pace with a Prefetch.
  [[nodiscard]] int stages() const { return dft_ ? 1 + dft_->stages() : 0; }
  void run(const RowCall& call) const { dft_ ? run_in_tile(call) : run_short(call); }

 private:
  void make_head_twiddles(Precision precision);
  void make_paired_twiddles(Precision precision);
  void run_head(const RowCall& call, int begin, int end) const;
  void run_in_tile(const RowCall& call) const;
  void run_short(const RowCall& call) const;
  void scale(const RowCall& call) const;

  int length_;
  Bytes complex_bytes_;
  const Kernels& kernels_;
  bool paired_;
  int radix_;
  int padded_lanes_;
  int butterflies_;
  std::optional<Dft> dft_;
  /// If not 0, the Head and the next stage of a long row take turns, on strips of this many butterflies of that stage.
  int strip_ = 0;
  Allocation twiddles_;
  Allocation turns_;
  /// Of short and of paired rows.
  Allocation inverse_twiddles_;
  int rows_ahead_ = 0;
};

}  // namespace skipper::cpu
