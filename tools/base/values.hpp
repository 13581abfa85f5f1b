// Test data, and scalars of any precision.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "model/geometry.hpp"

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

/// Calls `use` with a value of the type that stores `precision`.
template <class Use>
auto with_scalar(Precision precision, const Use& use) {
  if (precision == Precision::f16) return use(_Float16{});
  return precision == Precision::f32 ? use(float{}) : use(double{});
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
