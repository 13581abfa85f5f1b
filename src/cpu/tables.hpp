// Memory, and the constants that are kept in it.
#pragma once

#include <complex>
#include <cstdlib>
#include <map>
#include <memory>
#include <vector>

#include "cpu/kernels.hpp"
#include "model/executor.hpp"
#include "model/factors.hpp"

namespace skipper::cpu {

struct Free {
  void operator()(void* pointer) const { std::free(pointer); }
};
using Allocation = std::unique_ptr<std::byte[], Free>;

/// Throws Cause::out_of_memory.
Allocation allocate_aligned(std::size_t bytes);

/// The same, for memory that a plan keeps.
Allocation allocate_table(std::size_t bytes);

/// Adds up the tables that this thread allocates while it lives, but for those under a tally nested in it.
class TableTally {
 public:
  TableTally();
  TableTally(const TableTally&) = delete;
  ~TableTally();
  [[nodiscard]] std::size_t bytes() const;

 private:
  std::size_t outer_bytes_;
};

/// Writes entry(i) for i below `count`, as interleaved values of the given precision.
template <class Entry>
void narrow(std::byte* to, Precision precision, int64_t count, const Entry& entry) {
  const auto write = [&]<class Real>(Real* scalars) {
    for (int64_t i = 0; i < count; ++i) {
      const std::complex<double> value = entry(i);
      scalars[2 * i] = static_cast<Real>(value.real());
      scalars[2 * i + 1] = static_cast<Real>(value.imag());
    }
  };
  precision == Precision::f64 ? write(reinterpret_cast<double*>(to)) : write(reinterpret_cast<float*>(to));
}

template <class Entry>
Allocation tabulate(Precision precision, int64_t count, const Entry& entry) {
  Allocation table = allocate_table(count * 2 * scalar_bytes(precision));
  narrow(table.get(), precision, count, entry);
  return table;
}

/// exp(-2πi index / period) for any index below the period, from two tables of about √period entries.
/// The first has every root of a short period, and those at the quarter turns of a power of two.
class Roots {
 public:
  explicit Roots(int64_t period);

  std::complex<double> operator()(int64_t index) const {
    const Pair a = coarse_[index >> fine_bits_];
    const Pair b = fine_less_one_[index & ((int64_t{1} << fine_bits_) - 1)];
    const Pair root = a + (a[0] * b + a[1] * Pair{-b[1], b[0]});
    return {root[0], root[1]};
  }

 private:
  /// GCC takes a std::complex into a vector by way of memory, which costs three times the arithmetic.
  using Pair [[gnu::vector_size(16)]] = double;

  int fine_bits_;
  std::vector<Pair> coarse_;
  /// These are small, so the product with them adds next to no error.
  std::vector<Pair> fine_less_one_;
};

/// A Table of the schedule, followed by enough zeros for the widest tile to start at its last entry.
struct Factors {
  Allocation values;
  int64_t count;
};

/// The widest tile.
constexpr int most_lanes = 256;

/// Makes each Table of a schedule once.
class FactorStore {
 public:
  FactorStore(Precision precision, const TableSource& source) : precision_(precision), source_(source) {}
  /// Null if there is no table, or it is deferred.
  std::shared_ptr<const Factors> find(const std::optional<Table>& table);

 private:
  Precision precision_;
  const TableSource& source_;
  std::map<Table, std::shared_ptr<const Factors>> made_;
};

}  // namespace skipper::cpu
