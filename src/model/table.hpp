// The complex constants that passes multiply by. A plan only describes them; api/tables.cpp computes their entries.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "model/geometry.hpp"

namespace skipper {

/// exp(-πi n²/length) for n < length.
struct Chirp {
  int64_t length;
  auto operator<=>(const Chirp&) const = default;
};

/// The DFT, over the product M of `digits`, of the conjugate chirp from 1 - `inputs` to `outputs` - 1, wrapped around 0
/// and divided by M. It is digit-reversed: with digits a, b and c, frequency i + a·j + ab·k is entry (i·b + j)·c + k.
struct ChirpSpectrum {
  int64_t length;
  int64_t inputs;
  int64_t outputs;
  std::vector<int64_t> digits;
  auto operator<=>(const ChirpSpectrum&) const = default;
};

/// The inverse DFT of exp(-2πi g/prime) for each g of generator_powers(), divided by their number.
struct RaderSpectrum {
  int64_t prime;
  auto operator<=>(const RaderSpectrum&) const = default;
};

/// exp(-2πi (step·n + first) / period) for n < count.
struct Twist {
  int64_t count;
  int64_t step;
  int64_t first;
  int64_t period;
  auto operator<=>(const Twist&) const = default;
};

/// The caller's window for an axis, whose real factors are two to an entry.
struct Window {
  std::size_t axis;
  int64_t factors;
  Side side = Side::input;
  /// Each execution gives it, so it has no entries here.
  bool deferred = false;
  auto operator<=>(const Window&) const = default;
};

/// The caller's spectrum of a convolution, divided by the product of the lengths.
struct Filter {
  /// A step of this digit of an entry's number adds `weight` to the frequency along that dimension of the problem.
  struct Digit {
    int64_t extent;
    std::size_t dimension;
    int64_t weight;
    auto operator<=>(const Digit&) const = default;
  };
  /// Lowest first.
  std::vector<Digit> digits;
  auto operator<=>(const Filter&) const = default;
};

/// The spectrum that each execution gives, so it has no entries here. They lie in natural order.
struct DeferredSpectrum {
  bool real = false;
  bool conjugated = false;
  /// If not 0, it is a Hermitian half of that length, and the pass meets the whole. An entry's frequency k is then
  /// `Σ i[d]·twiddle_weight[d]`. If 2k > length, the conjugate of the entry (length - 2k)·stride along stands for it.
  int64_t hermitian_length = 0;
  int64_t hermitian_stride = 0;
  auto operator<=>(const DeferredSpectrum&) const = default;
};

/// 1 + i, `count` times. Unlike a root of unity and a factor of √2, it is exact.
struct Hartley {
  int64_t count;
  auto operator<=>(const Hartley&) const = default;
};

using Table = std::variant<Chirp, ChirpSpectrum, Twist, Window, Filter, Hartley, RaderSpectrum, DeferredSpectrum>;

/// For std::visit, which then refuses to compile until a new kind of table has its case.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

int64_t entry_count(const Table& table);

/// Equal for tables that plans can share. Empty if the entries are the caller's.
std::string key_of(const Table& table);

}  // namespace skipper
