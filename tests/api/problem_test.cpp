// Problems: their layouts, their text, and what is refused.
#include <limits>

#include "refusal.hpp"
#include "skipper/skipper.hpp"

namespace skipper::test {
namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();

testing::AssertionResult is_invalid(const Problem& problem, Cause cause, std::string_view words) {
  return is_refused([&] { work_bytes(problem, {.backend = Backend::cpu}); }, cause, words);
}

TEST(Problems, ArePackedRowMajorAndPaddedInPlace) {
  const Problem apart = packed(Kind::r2c, Precision::f32, {6, 10}, 3);
  EXPECT_EQ(apart.axes, (std::vector<Axis>{{6, 10, 6}, {10, 1, 1}}));
  EXPECT_EQ(apart.loops, (std::vector<Axis>{{3, 60, 36}}));
  const Problem in_place = packed(Kind::c2r, Precision::f32, {6, 11}, 3, Placement::in_place);
  EXPECT_EQ(in_place.axes, (std::vector<Axis>{{6, 6, 12}, {11, 1, 1}}));
  EXPECT_EQ(in_place.loops, (std::vector<Axis>{{3, 36, 72}}));
}

TEST(Problems, HaveTextThatSaysWhatTheyAre) {
  Problem problem = packed(Kind::c2c, Precision::f32, {256, 128}, 8, Placement::in_place);
  problem.direction = Direction::inverse;
  EXPECT_EQ(to_string(problem), "c2c f32 256x128 batch=8 inverse in-place");
  EXPECT_EQ(parse_problem("c2c f32 256x128 in-place inverse batch=8"), problem);
  const Problem strided = parse_problem("r2c f64 axes=16:-3:1 loops=2:50:9 offsets=45:0 scale=0.25");
  EXPECT_EQ(strided, (Problem{.kind = Kind::r2c,
                              .precision = Precision::f64,
                              .axes = {{16, -3, 1}},
                              .loops = {{2, 50, 9}},
                              .input_offset = 45,
                              .scale = 0.25}));
}

TEST(Problems, InBadTextAreRefusedWithTheWord) {
  for (const auto& [text, word] : {std::pair{"c3c f32 8", "c3c"},
                                   {"c2c f33 8", "f33"},
                                   {"c2c f32 8 fast", "fast"},
                                   {"c2c f32 8 batch=many", "many"}}) {
    EXPECT_TRUE(is_refused([&] { parse_problem(text); }, Cause::invalid_argument, word)) << text;
  }
}

TEST(Problems, PastTheLimitsOfSizeAreRefused) {
  EXPECT_TRUE(is_refused([] { parse_problem("c2c f32 99999999999999999999"); }, Cause::invalid_size, "out of range"));
  EXPECT_TRUE(is_invalid({.axes = {{0}}}, Cause::invalid_size, "a length is 0"));
  EXPECT_TRUE(is_invalid({.axes = {{8}}, .loops = {{-1}}}, Cause::invalid_size, "batch count"));
  EXPECT_TRUE(is_invalid({.axes = {{largest}, {largest}}}, Cause::invalid_size, "2^40"));
  EXPECT_TRUE(is_invalid({.axes = std::vector<Axis>(33, {2})}, Cause::invalid_size, "the limit is 32"));
  EXPECT_TRUE(is_invalid({.kind = Kind::r2c}, Cause::invalid_size, "without an axis"));
  EXPECT_TRUE(is_invalid({.axes = {{8, largest, 1}}}, Cause::invalid_size, "input's strides"));
  EXPECT_TRUE(is_invalid({.axes = {{8}}, .output_offset = -largest - 1}, Cause::invalid_size, "output's strides"));
  EXPECT_TRUE(
      is_invalid({.axes = {{.length = 8, .input_stride = largest, .input = {0, 1}}}}, Cause::invalid_size, "2^56"));
  EXPECT_TRUE(is_invalid({.axes = {{.length = 8, .output = {0, 9}}}}, Cause::invalid_size, "holds 9"));
}

TEST(Problems, WhoseLayoutCannotWorkAreRefused) {
  constexpr auto in_place = Placement::in_place;
  EXPECT_TRUE(is_invalid({.axes = {{8, 1, 0}}}, Cause::invalid_layout, "a stride is 0"));
  EXPECT_TRUE(is_invalid({.axes = {{8}}, .loops = {{2, 8, 7}}}, Cause::invalid_layout, "coincide"));
  EXPECT_TRUE(is_invalid({.axes = {{2, 1, 20}, {2, 1, 30}, {2, 1, 50}}}, Cause::invalid_layout, "coincide"));
  EXPECT_TRUE(is_invalid({.axes = {{8}}, .placement = in_place, .input_layout = Layout::planar}, Cause::invalid_layout,
                         "planar or neither"));
  EXPECT_TRUE(is_invalid({.kind = Kind::r2c, .axes = {{8}}, .input_layout = Layout::planar}, Cause::invalid_layout,
                         "cannot be planar"));
}

TEST(Problems, WithSettingsThatDoNotExistAreRefused) {
  EXPECT_TRUE(is_invalid({.kind = static_cast<Kind>(17), .axes = {{8}}}, Cause::invalid_argument, "not a kind"));
  EXPECT_TRUE(is_invalid({.precision = Precision::i8, .axes = {{8}}}, Cause::invalid_argument, "i8 is not"));
  EXPECT_TRUE(is_invalid({.precision = Precision::u16, .axes = {{8}}}, Cause::invalid_argument, "u16 is not"));
  EXPECT_TRUE(
      is_invalid({.axes = {{8}}, .scale = std::numeric_limits<double>::infinity()}, Cause::invalid_argument, "finite"));
}

}  // namespace
}  // namespace skipper::test
