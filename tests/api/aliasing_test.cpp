// Arrays that share memory: on the best device present, and on the miniature GPU.
#include "base/operands.hpp"
#include "base/sizes.hpp"
#include "base/values.hpp"
#include "emulator/emulator.hpp"
#include "input/random.hpp"
#include "refusal.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using tools::Case;
using Floats = std::vector<float>;

/// The parameter is whether to use the miniature GPU.
class Aliased : public testing::TestWithParam<bool> {
 protected:
  Aliased() {
    if (GetParam()) miniature_.emplace(emulator::runtime(miniature_gpu()));
  }

  /// Out of place, and without callbacks, which would need compiling.
  static std::vector<Case> random_cases(std::uint64_t seed) {
    std::vector<Case> cases = tools::random_cases(seed, GetParam() ? 200 : 1500, 1 << 13, tools::Variety::all);
    std::erase_if(cases, [](const Case& test) { return tools::is_in_place(test.problem); });
    for (Case& test : cases) test.load_callback = test.store_callback = false;
    return cases;
  }

  /// Whether a plan in f32 gives the same bits with its output `shift` scalars after its input as with the two apart.
  /// Both runs start from the same memory, so the gaps must agree too.
  static testing::AssertionResult bears_shift(const Plan& plan, int shift) {
    int64_t scalars = 0;
    for (const Side side : {Side::input, Side::output}) {
      const Array array = array_of(plan.problem(), side);
      scalars = std::max(scalars, array.end() * array.element_scalars() + 2 * std::abs(shift));
    }
    Floats memory(2 * scalars);
    for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<float>(tools::sample(i, Precision::f32));
    const std::size_t bytes = memory.size() * sizeof(float);
    const auto result = [&](bool apart) {
      const tools::Allocation blocks[] = {tools::allocate(bytes), tools::allocate(bytes)};
      for (const auto& block : blocks) tools::copy_now(block.get(), memory.data(), bytes);
      float* const input = reinterpret_cast<float*>(blocks[apart].get()) + std::abs(shift);
      float* const output = reinterpret_cast<float*>(blocks[0].get()) + std::abs(shift) + shift;
      plan.execute({input, input + scalars}, {output, output + scalars});
      Floats values(memory.size());
      tools::copy_now(values.data(), blocks[0].get(), bytes);
      return values;
    };
    return testing::AssertionResult(result(false) == result(true)) << to_string(plan.problem()) << ", shift " << shift;
  }

  std::optional<UsingRuntime> miniature_;
};

INSTANTIATE_TEST_SUITE_P(Arrays, Aliased, testing::Bool(),
                         [](const auto& test) { return test.param ? "emulated" : "on_the_best_device"; });

TEST_P(Aliased, InputIsNotOverwrittenWhereItsElementsCoincide) {
  std::vector<Case> cases = tools::parse_cases("c2r f64,f32 axes=4:3:4,4:1:1 loops=2:0:16 overwrite");
  cases.push_back(tools::parse_case("c2r f64 axes=2:20:8,2:30:4,4:1:1 loops=2:50:16 overwrite"));
  for (Case test : random_cases(21)) {
    if (test.problem.loops.empty()) continue;
    test.problem.loops[0].input_stride /= 3;
    test.problem.may_overwrite_input = true;
    cases.push_back(test);
  }
  EXPECT_TRUE(all_pass(cases, Planning::quick));
}

TEST_P(Aliased, InPlaceTheSidesMayLieInAnyWay) {
  std::vector<Case> cases = random_cases(22);
  std::erase_if(cases, [](const Case& test) {
    return test.problem.input_precision || test.problem.input_layout != test.problem.output_layout;
  });
  for (Case& test : cases) test.problem.placement = Placement::in_place;
  EXPECT_TRUE(all_pass(cases, Planning::quick));
}

TEST_P(Aliased, OutOfPlaceTheSidesMayOverlap) {
  int count = 0;
  for (Case test : random_cases(23)) {
    Problem& problem = test.problem;
    problem.precision = Precision::f32;
    problem.input_precision.reset();
    problem.may_overwrite_input = false;
    test.deferred = false;
    Options options = tools::operands_of(test);
    options.planning = Planning::quick;
    EXPECT_TRUE(bears_shift(Plan(problem, options), std::array{0, 0, 2, -3, 64}[count++ % 5]));
  }
}

TEST_P(Aliased, ALongOutOfPlacePlanMayBeGivenOneArrayTwice) {
  const char* longest = GetParam() ? "c2c f32 16384" : "c2c f32 1048576";
  for (const char* text : {longest, "r2c f32 64x64", "c2r f32 128 batch=700", "c2c f32 160x80 batch=8"})
    EXPECT_TRUE(bears_shift(Plan(parse_problem(text), {.planning = Planning::specialised}), 0));
}

TEST_P(Aliased, OneArrayMayLieBehindACallbackAndBeTheOtherSideToo) {
  if (internal::runtime().backend() == Backend::cpu) GTEST_SKIP() << "there is no GPU, or SKIPPER_BACKEND is cpu";
  const Problem problem = parse_problem("r2c f32 128 batch=700");
  const SourceCallback load{"float load(const float* buffer, size_t offset, void*) { return buffer[offset]; }"};
  const SourceCallback store{
      "void store(float2* buffer, size_t offset, float2 value, void*) { buffer[offset] = value; }"};
  EXPECT_TRUE(bears_shift(Plan(problem, {.load = load}), 0));
  EXPECT_TRUE(bears_shift(Plan(problem, {.store = store}), 0));
}

const Options on_the_cpu{.backend = Backend::cpu};

TEST(AliasedArrays, IncludeAWorkBufferThatIsOneOfTheSides) {
  const Plan plan(parse_problem("c2r f32 64x64"), on_the_cpu);
  ASSERT_GT(plan.work_bytes(), 0);
  const Floats ones(64 * 66, 1);
  Floats input = ones, output(ones.size()), expected(ones.size());
  plan.execute(ones.data(), expected.data());
  for (Floats* work : {&input, &output}) {
    plan.execute(input.data(), output.data(), {.work = work->data(), .work_bytes = plan.work_bytes()});
    EXPECT_TRUE(output == expected && input == ones);
  }
}

TEST(AliasedArrays, IncludeAPlanarInputWhosePartsAreOneArray) {
  const Plan plan(parse_problem("c2r f32 16x16 planar-in overwrite"), on_the_cpu);
  Floats both(16 * 9), output(256), expected(256);
  for (std::size_t i = 0; i < both.size(); ++i) both[i] = static_cast<float>(i % 7);
  Floats real = both, imaginary = both;
  plan.execute({real.data(), imaginary.data()}, expected.data());
  plan.execute({both.data(), both.data()}, output.data());
  EXPECT_EQ(output, expected);
}

TEST(AliasedArrays, DoNotIncludeAPlanarOutputWhosePartsOverlap) {
  const Floats input(16, 1);
  Floats output(16);
  const Plan packed(parse_problem("c2c f32 8 planar-out"), on_the_cpu);
  EXPECT_TRUE(
      is_refused([&] { packed.execute(input.data(), {&output[0], &output[7]}); }, Cause::invalid_argument, "overlap"));
  Plan(parse_problem("c2c f32 axes=8:1:2 planar-out"), on_the_cpu).execute(input.data(), {&output[0], &output[1]});
  EXPECT_EQ(output[1], 8);
}

}  // namespace
}  // namespace skipper::test
