// The test for shared memory, against a list of every byte.
#include "model/overlap.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace skipper::test {
namespace {

Array random_array(std::mt19937& random) {
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  Array array{.real = between(0, 1) == 0, .planar = false, .offset = between(-9, 9), .extents = {}};
  for (int count = between(0, 4); count > 0; --count) array.extents.push_back({between(1, 4), between(-30, 30)});
  return array;
}

std::set<int64_t> bytes_of(const Array& array, int64_t pointer) {
  const int element_bytes = 2 * array.element_scalars();
  std::set<int64_t> bytes;
  for (int64_t number = 0; number < array.count(); ++number) {
    int64_t offset = array.offset;
    for (int64_t rest = number; const auto [length, stride] : array.extents) {
      offset += rest % length * stride;
      rest /= length;
    }
    for (int byte = 0; byte < element_bytes; ++byte) bytes.insert(pointer + offset * element_bytes + byte);
  }
  return bytes;
}

TEST(Overlaps, AreFoundExactly) {
  std::mt19937 random(1);
  const char memory[64]{};
  for (int trial = 0; trial < 10000; ++trial) {
    const Array first = random_array(random), second = random_array(random);
    const int shift = 2 * (trial % 32);
    const std::set<int64_t> firsts = bytes_of(first, 0), seconds = bytes_of(second, shift);
    const bool meet = std::ranges::any_of(seconds, [&](int64_t byte) { return firsts.contains(byte); });
    ASSERT_EQ(overlap(memory, {first, Precision::f16}, memory + shift, {second, Precision::f16}),
              meet ? Overlap::yes : Overlap::no)
        << trial;
    const bool distinct = std::ssize(firsts) == first.count() * 2 * first.element_scalars();
    ASSERT_EQ(self_overlap(first), distinct ? Overlap::no : Overlap::yes) << trial;
  }
}

TEST(Overlaps, OfLargeInterleavedArraysAreSettled) {
  const Array even_columns{.real = true, .planar = false, .offset = 0, .extents = {{1 << 20, 1 << 21}, {1 << 20, 2}}};
  const Footprint footprint(even_columns, Precision::f32);
  const float memory[3]{};
  EXPECT_EQ(overlap(memory, footprint, memory + 1, footprint), Overlap::no);
  EXPECT_EQ(overlap(memory, footprint, memory + 2, footprint), Overlap::yes);
}

}  // namespace
}  // namespace skipper::test
