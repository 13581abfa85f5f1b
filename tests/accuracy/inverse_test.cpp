#include <complex>

#include "base/values.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

constexpr Backend cpu = Backend::cpu;

TEST(Inverse, SwapsTheSides) {
  for (const auto& [problem, undoing] : std::vector<std::pair<const char*, const char*>>{
           {"c2c f32 4x8 planar-in offsets=1:2 scale=2", "c2c f32 4x8 inverse planar-out offsets=2:1 scale=0.015625"},
           {"r2c f64 8x4 batch=3 out=4@-2/ascending,2", "c2r f64 8x4 batch=3 in=4@-2/ascending,2 scale=0.03125"},
           {"c2r f32 8 in-place", "r2c f32 8 in-place scale=0.125"},
           {"r2r f32 5x3x4x2 bases=dct1,dst1,dct2,r2hc",
            "r2r f32 5x3x4x2 bases=dct1,dst1,dct3,hc2r scale=0.0009765625"},
           {"r2c f32 4 from=i16 overwrite", "c2r f32 4 scale=0.25"}})
    EXPECT_EQ(to_string(inverse(parse_problem(problem))), undoing);
}

TEST(Inverse, UndoesEveryKindAndBasis) {
  std::vector<std::string> texts{"c2c f64 6x35 batch=2 inverse scale=3", "r2c f64 9x14 in=5@7,9",
                                 "c2c f64 12 in=5@-2/ascending"};
  for (const char* basis : {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4", "r2hc", "hc2r", "dht"})
    texts.push_back(std::string("r2r f64 7x10 bases=dst3,") + basis);
  for (const std::string& text : texts) {
    const Plan plan(parse_problem(text), {.backend = cpu});
    const Array array = array_of(plan.problem(), Side::input);
    std::vector<double> input(array.count() * array.element_scalars()), middle(1000), output(input.size());
    for (std::size_t i = 0; i < input.size(); ++i) input[i] = tools::sample(i);
    plan.execute(input.data(), middle.data());
    plan.inverse().execute(middle.data(), output.data());
    for (std::size_t i = 0; i < input.size(); ++i) ASSERT_NEAR(output[i], input[i], 1e-15) << text << " at " << i;
  }
}

TEST(Inverse, OfAReversedPlanGoesForward) {
  EXPECT_EQ(to_string(Plan(parse_problem("c2c f32 4"), {.backend = cpu}).reversed().inverse().problem()),
            "c2c f32 4 scale=0.25");
}

TEST(Inverse, IsRefusedWhereThereIsNone) {
  for (const char* text : {"conv f32 8", "c2c f32 8 scale=0"})
    EXPECT_THROW(inverse(parse_problem(text)), Error) << text;
  const Problem pair = parse_problem("c2c f32 2");
  for (const Plan& plan : {Plan(pair, {.backend = cpu, .windows = {{1, 2}}}),
                           Plan(pair, {.backend = cpu, .deferred = {.windows = {true}}}),
                           Plan(parse_problem("r2c f32 axes=8:1:1 loops=3:2:5"), {.backend = cpu})})
    EXPECT_THROW(static_cast<void>(plan.inverse()), Error);
}

}  // namespace
}  // namespace skipper::test
