// Test data, and scalars of any precision.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "model/geometry.hpp"
#include "model/half.hpp"

namespace skipper::tools {

/// Output `index` of the SplitMix64 generator.
constexpr std::uint64_t scramble(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

inline constexpr int sample_levels = 2048;
constexpr int sample_level(std::uint64_t index) { return static_cast<int>(scramble(index) % sample_levels); }
constexpr double sample_of_level(int level) { return (level + 0.5) / sample_levels - 0.5; }

/// Uniform in (-0.5, 0.5), never 0, and exact in half precision. Being a function of its index, it needs no storage.
constexpr double sample(std::uint64_t index) { return sample_of_level(sample_level(index)); }

constexpr bool is_integer(Precision precision) { return precision >= Precision::i8; }

/// The sample of `level` that `precision` holds exactly. Integers cover their whole range.
constexpr double sample_of_level(int level, Precision precision) {
  if (precision == Precision::bf16) return sample_of_level(level / 8 * 8) + 3.5 / sample_levels;
  if (!is_integer(precision)) return sample_of_level(level);
  const int dropped_bits = 16 - 8 * scalar_bytes(precision);
  const bool is_signed = precision == Precision::i8 || precision == Precision::i16;
  return (level * 32 + level % 32 - (is_signed ? 1 << 15 : 0)) >> dropped_bits;
}

constexpr double sample(std::uint64_t index, Precision precision) {
  return sample_of_level(sample_level(index), precision);
}

/// Seeded choices that are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : next_(scramble(seed)) {}

  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(scramble(next_++) % (high - low + 1));
  }
  bool one_in(int64_t count) { return between(1, count) == 1; }
  template <class Choices>
  auto pick(const Choices& choices) {
    return choices[between(0, std::ssize(choices) - 1)];
  }

 private:
  std::uint64_t next_;
};

/// The upper half of a float. It truncates, which suits samples: they are exact.
struct BFloat16 {
  std::uint16_t bits = 0;

  BFloat16() = default;
  explicit BFloat16(double value) : bits(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16) {}
  explicit operator double() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// Calls `use` with a value of the type that stores `precision`, which is not an integer one.
template <class Use>
auto with_float(Precision precision, const Use& use) {
  if (precision == Precision::f16) return use(Float16{});
  if (precision == Precision::bf16) return use(BFloat16{});
  return precision == Precision::f32 ? use(float{}) : use(double{});
}

/// The same for any precision.
template <class Use>
auto with_scalar(Precision precision, const Use& use) {
  switch (precision) {
    case Precision::i8: return use(std::int8_t{});
    case Precision::u8: return use(std::uint8_t{});
    case Precision::i16: return use(std::int16_t{});
    case Precision::u16: return use(std::uint16_t{});
    default: return with_float(precision, use);
  }
}

inline double read_scalar(Precision precision, const std::byte* place) {
  return with_scalar(precision, [&](auto scalar) {
    std::memcpy(&scalar, place, sizeof scalar);
    return static_cast<double>(scalar);
  });
}

inline void write_scalar(Precision precision, std::byte* place, double value) {
  with_scalar(precision, [&](auto scalar) {
    scalar = static_cast<decltype(scalar)>(value);
    std::memcpy(place, &scalar, sizeof scalar);
  });
}

}  // namespace skipper::tools
