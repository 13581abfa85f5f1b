// Every layout of a spectrum that is given at execution, against separate transforms around a product.
#include <complex>
#include <optional>

#include "base/system.hpp"
#include "base/values.hpp"
#include "emulator/emulator.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using Reals = std::vector<double>;
using Value = std::complex<double>;

Reals noise(std::size_t count, std::uint64_t seed) {
  Reals values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = tools::sample((seed << 32) + i);
  return values;
}

tools::Allocation uploaded(const Reals& values) {
  tools::Allocation memory = tools::allocate(values.size() * sizeof(double));
  tools::copy_now(memory.get(), values.data(), values.size() * sizeof(double));
  return memory;
}

/// Of a packed problem. `spectrum` points to the entry with all indices 0.
Reals by_three_steps(const Problem& problem, const SpectrumLayout& layout, const Reals& input, const double* spectrum) {
  const bool real = problem.kind == Kind::real_convolution;
  const Problem there =
      packed({real ? Kind::r2c : Kind::c2c, Precision::f64, problem.axes, problem.loops, layout.direction});
  const Array array = array_of(there, Side::output);
  std::vector<Value> values(array.count());
  const Plan plan(there, {.backend = Backend::cpu});
  plan.execute(input.data(), values.data());
  for (int64_t at = 0; at < array.count(); ++at) {
    int64_t entry = 0;
    for (std::size_t d = 0; const auto [length, stride] : array.extents)
      entry += at / stride % length * layout.strides[d++];
    const Value factor = layout.real ? spectrum[entry] : Value(spectrum[2 * entry], spectrum[2 * entry + 1]);
    values[at] *= layout.conjugated ? conj(factor) : factor;
  }
  Reals output(input.size());
  plan.inverse().execute(values.data(), output.data());
  return output;
}

/// The parameter names an emulated machine, or else the best device present.
class DeferredSpectra : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "best_device") emulated_.emplace(emulator::runtime(machine_named(GetParam())));
  }

  std::optional<UsingRuntime> emulated_;
};

INSTANTIATE_TEST_SUITE_P(Devices, DeferredSpectra, testing::Values("best_device", "miniature"),
                         [](const auto& test) { return test.param; });

TEST_P(DeferredSpectra, AreReadInAnyLayout) {
  tools::Random random(1);
  for (int trial = 0; trial < 120; ++trial) {
    const bool real = random.one_in(2);
    Problem problem{.kind = real ? Kind::real_convolution : Kind::complex_convolution, .precision = Precision::f64};
    const std::vector<std::vector<int64_t>> shapes{{48}, {45}, {134}, {6000}, {3375}, {6, 10}, {67, 9}, {4, 5, 6}};
    for (const int64_t length : random.pick(shapes)) problem.axes.push_back({.length = length});
    for (int64_t loops = random.between(0, 3); loops > 0; --loops)
      problem.loops.push_back({.length = random.between(1, 3)});
    problem = packed(problem);

    SpectrumLayout layout{.real = random.one_in(2), .conjugated = random.one_in(2)};
    if (!real && random.one_in(2)) layout.direction = Direction::inverse;
    std::vector<int64_t> lengths = spectrum_lengths(problem);
    for (const Axis& loop : problem.loops) lengths.push_back(loop.length);
    int64_t count = 1;
    int64_t origin = 0;
    for (const int64_t length : lengths) {
      const int sign = random.pick(std::array{1, 1, 1, 0, -1});
      layout.strides.push_back(sign * count);
      origin += sign < 0 ? (length - 1) * count : 0;
      count *= sign == 0 ? 1 : length;
    }
    const int scalars = layout.real ? 1 : 2;
    const Reals spectrum = noise(count * scalars, trial);
    const Reals input = noise(array_of(problem, Side::input).count() * (real ? 1 : 2), 1000 + trial);
    const Reals expected = by_three_steps(problem, layout, input, &spectrum[origin * scalars]);

    // Each specialised kernel costs a compilation.
    const Plan plan(problem,
                    {.planning = trial % 15 == 0 ? Planning::specialised : Planning::quick, .deferred = {layout}});
    const tools::Allocation from = uploaded(input), to = uploaded(input), given = uploaded(spectrum);
    plan.execute(from.get(), to.get(), {.spectrum = given.get() + origin * scalars * sizeof(double)});
    Reals found(input.size());
    tools::copy_now(found.data(), to.get(), found.size() * sizeof(double));
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_NEAR(found[i], expected[i], 1e-14) << "trial " << trial << ": " << to_string(problem) << " at " << i;
  }
}

TEST_P(DeferredSpectra, MayLieInTheOutput) {
  const Problem problem = packed(Kind::complex_convolution, Precision::f64, {40, 50}, 1, Placement::in_place);
  const SpectrumLayout layout{.strides = {50, 1, 0}};
  const Reals values = noise(4000, 0);
  const Reals expected = by_three_steps(problem, layout, values, values.data());
  const tools::Allocation data = uploaded(values);
  Plan(problem, {.planning = Planning::quick, .deferred = {SpectrumLayout{}}})
      .execute_in_place(data.get(), {.spectrum = data.get()});
  Reals found(values.size());
  tools::copy_now(found.data(), data.get(), found.size() * sizeof(double));
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_NEAR(found[i], expected[i], 1e-14) << i;
}

TEST(Deferred, AWindowMayLieInTheOutput) {
  std::vector<Value> data{{2, 3}, 1, 1, 1};
  Plan(parse_problem("c2c f64 2 batch=2 in-place"), {.backend = Backend::cpu, .deferred = {.windows = {true}}})
      .execute_in_place(data, {.windows = {data.data()}});
  EXPECT_EQ(data, (std::vector<Value>{{7, 6}, {1, 6}, 5, -1}));
}

TEST(Deferred, OperandsMustFitThePlan) {
  const auto refusal = [](const char* text, Options options, const Execution& execution = {}) -> std::string {
    try {
      std::vector<Value> input(64), output(64);
      options.backend = Backend::cpu;
      Plan(parse_problem(text), options).execute(input.data(), output.data(), execution);
      return "none";
    } catch (const Error& error) {
      return error.what();
    }
  };
  const Deferred spectrum{SpectrumLayout{}};
  const std::vector<Value> values(9);
  const void* odd = reinterpret_cast<const char*>(values.data()) + 4;
  for (const auto& [words, message] : std::vector<std::pair<const char*, std::string>>{
           {"only a convolution", refusal("c2c f64 8", {.deferred = spectrum})},
           {"both given and deferred", refusal("conv f64 9", {.spectrum = values, .deferred = spectrum})},
           {"1 strides for 2", refusal("conv f64 8", {.deferred = {SpectrumLayout{{1}}}})},
           {"2^56", refusal("conv f64 8", {.deferred = {SpectrumLayout{{int64_t{1} << 60, 0}}}})},
           {"only a complex", refusal("rconv f64 8", {.deferred = {SpectrumLayout{.direction = Direction::inverse}}})},
           {"spectrum is null", refusal("conv f64 8", {.deferred = spectrum})},
           {"not aligned", refusal("conv f64 8", {.deferred = spectrum}, {.spectrum = odd})},
           {"do not defer", refusal("conv f64 9", {.spectrum = values}, {.spectrum = values.data()})},
           {"for 2 axes", refusal("c2c f64 8", {.deferred = {.windows = {true, true}}})},
           {"window of axis 1 is null", refusal("c2c f64 8x8", {.deferred = {.output_windows = {false, true}}})},
           {"1 input windows for 2",
            refusal("c2c f64 8x8", {.deferred = {.windows = {true, false}}}, {.windows = {odd}})},
           {"output window of axis 0 has 1", refusal("r2c f64 8", {.output_windows = {{1}}})}})
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, message);
}

}  // namespace
}  // namespace skipper::test
