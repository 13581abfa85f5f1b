// One end of a pass as rows meet it: between the array and contiguous rows of interleaved values.
#pragma once

#include <cstring>

#include "cpu/plan/rows.hpp"
#include "cpu/row_dft.hpp"
#include "cpu/scalars.hpp"

namespace skipper::cpu {

/// The arrays of an item, from its first row.
using RowArrays = Arrays<std::byte>;

/// Shares a product out between threads.
void multiply_rows(const Kernels& kernels, const RowProduct& product, Bytes complex_bytes, int threads);

class RowAccess {
 public:
  RowAccess(const Pass& pass, End end, Precision precision, const Kernels& kernels, FactorStore& store);

  /// Whether the rows of the array will do as they are.
  [[nodiscard]] bool is_plain() const { return kind_ == RowMove::plain; }
  /// Makes that true of rows that are padded in place.
  void clear_padding(RowArrays arrays, int rows) const {
    for (int row = 0; stored_points_ < points_ && row < rows; ++row)
      std::memset(arrays.data + row * stride_ + stored_points_ * complex_bytes_, 0,
                  (points_ - stored_points_) * complex_bytes_);
  }
  [[nodiscard]] bool is_whole() const { return stored_points_ == points_; }
  /// Where both parts lie in one array.
  [[nodiscard]] Bytes imaginary_offset() const { return imaginary_offset_; }
  [[nodiscard]] Bytes stride() const { return stride_; }
  /// Whether the rows are interleaved values with no gaps between them.
  [[nodiscard]] bool is_dense() const { return !mover_ && !widens_ && stride_ == stored_points_ * complex_bytes_; }

  /// What load() and store() multiply the scalars by. With a deferred window, those are put in `scratch`.
  [[nodiscard]] const std::byte* scalar_factors(const void* window, std::byte* scratch) const {
    return window == nullptr ? scalar_factors_.get() : windowed_factors(window, scratch);
  }
  [[nodiscard]] Bytes scratch_bytes() const { return std::ssize(window_places_) * complex_bytes_ / 2; }

  /// Of `call` they read all but the rows, the scale and the tile. A store may change `values`.
  void load(RowArrays arrays, Rows values, const std::byte* factors, const RowCall& call) const;
  void store(Rows values, RowArrays arrays, const std::byte* factors, const RowCall& call) const;

 private:
  /// A Run of every row. `scalar` counts from the start of the row's values.
  struct Stretch {
    bool from_imaginary_origin;
    Bytes offset;
    Bytes array_stride;
    int scalar;
    int value_step;
    int count;
  };

  [[nodiscard]] const std::byte* windowed_factors(const void* window, std::byte* scratch) const;
  void find_stretches(Place step, Bytes stored_bytes, std::optional<Bytes> imaginary_offset, Precision precision);
  void move_stretches(RowArrays arrays, Rows values, const std::byte* factors, int rows) const;
  void multiply(Rows from, Rows to, const Factors& factors, bool conjugate, const RowCall& call) const;
  void move_reals(RowArrays arrays, Rows values, int rows, void (*kernel)(const Move&)) const;
  /// Copies what the limit leaves, times the factors if there are any.
  void copy(Rows from, Rows to, const RowCall& call) const;

  RowMove kind_;
  const Kernels& kernels_;
  Bytes complex_bytes_;
  Bytes stride_;
  Bytes imaginary_offset_;
  /// Whether the array has contiguous reals, which kernels make complex.
  bool widens_;
  int points_;
  int stored_points_;
  std::shared_ptr<const Factors> factors_;
  bool conjugate_factors_;
  std::optional<ScalarMover> mover_;
  std::vector<Stretch> stretches_;
  /// For each scalar of a row's values.
  Allocation scalar_factors_;
  /// Likewise, if there is a deferred window.
  std::vector<int64_t> window_places_;
  bool has_gaps_ = false;
  /// Those whose imaginary parts a load drops.
  std::vector<int> real_points_;
};

}  // namespace skipper::cpu
