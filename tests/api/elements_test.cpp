// Executions on ranges, whose type and size are checked.
#include <array>
#include <span>

#include "refusal.hpp"
#include "skipper/skipper.hpp"

namespace skipper::test {
namespace {

using Singles = std::vector<std::complex<float>>;
using Doubles = std::vector<std::complex<double>>;

Plan plan_of(const char* text) { return Plan(parse_problem(text), {.backend = Backend::cpu}); }

template <class Input, class Output>
testing::AssertionResult refuses(const char* text, const Input& input, Output output, const char* words) {
  return is_refused([&] { plan_of(text).execute(input, output); }, Cause::invalid_argument, words);
}

TEST(Ranges, OfEveryKindAndTypeAreTransformed) {
  const Singles expected{4, 0, 0};
  Singles spectrum(3);
  plan_of("r2c f32 4").execute(std::array<float, 4>{1, 1, 1, 1}, spectrum);
  EXPECT_EQ(spectrum, expected);

  struct Float2 {
    float x, y;
  };
  std::array<Float2, 5> pairs{};
  plan_of("r2c f32 4 from=i16").execute(std::vector<std::int16_t>(4, -1), std::span(pairs).subspan(2));
  EXPECT_EQ(pairs[2].x, -4);

  std::vector<float> real(3), imaginary(3);
  plan_of("c2c f32 3 planar-out").execute(Singles(3, {1, 2}), {real, imaginary});
  EXPECT_EQ(real[0], 3);
  EXPECT_EQ(imaginary[0], 6);

  std::vector<double> padded{1, 1, 1, 1, 0, 0};
  plan_of("r2c f64 4 in-place").execute_in_place(padded);
  EXPECT_EQ(padded, (std::vector<double>{4, 0, 0, 0, 0, 0}));
}

TEST(Ranges, OfAnotherTypeAreRefused) {
  EXPECT_TRUE(refuses("c2c f32 8", Doubles(8), Doubles(8), "input's elements are complex f64"));
  EXPECT_TRUE(refuses("c2c f64 8", Doubles(8), Singles(16), "output's elements are complex f32"));
  EXPECT_TRUE(refuses("r2c f32 8", Singles(8), Singles(8), "are real f32"));
  EXPECT_TRUE(refuses("r2c f32 8", std::vector<std::int32_t>(8), Singles(8), "are real i32"));
  EXPECT_TRUE(refuses("r2c f32 8 from=i8", std::vector<std::uint8_t>(8), Singles(8), "are real u8"));
  EXPECT_TRUE(refuses("c2c f32 8 planar-out", Singles(8), std::vector<float>(8), "imaginary pointer is null"));
}

TEST(Ranges, ThatAreTooShortAreRefused) {
  EXPECT_TRUE(refuses("c2c f32 8 batch=2", Singles(15), Singles(16), "input has 15 elements, but the plan needs 16"));
  EXPECT_TRUE(refuses("r2c f32 8 offsets=0:1", std::vector<float>(8), Singles(5), "needs 6"));
  EXPECT_TRUE(refuses("c2c f32 axes=8:-1:1", Singles(8), Singles(8), "starts 7 elements before"));
  std::vector<double> unpadded(4);
  EXPECT_TRUE(is_refused([&] { plan_of("r2c f64 4 in-place").execute_in_place(unpadded); }, Cause::invalid_argument,
                         "needs 6"));
}

TEST(Ranges, DoNotIncludeBuiltInArraysWhichStayPointers) {
  float interleaved[4] = {1, 0, 1, 0};
  plan_of("c2c f32 2 in-place").execute_in_place(interleaved);
  EXPECT_EQ(interleaved[0], 2);
}

}  // namespace
}  // namespace skipper::test
