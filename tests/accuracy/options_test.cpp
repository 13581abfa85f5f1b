// What a plan does with the windows, spectrum and callbacks in its options, on the best device present.
#include <complex>

#include "base/system.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using Reals = std::vector<double>;
using Spectrum = std::vector<std::complex<double>>;

/// A length of 2 transforms small whole numbers exactly.
Reals run(const Plan& plan, Reals values) {
  const std::size_t bytes = values.size() * sizeof(double);
  const tools::Allocation data = tools::allocate(bytes);
  tools::copy_now(data.get(), values.data(), bytes);
  plan.execute_in_place(data.get());
  tools::copy_now(values.data(), data.get(), bytes);
  return values;
}

void expect_refusal(const char* text, const Options& options, Cause cause, const char* words) {
  try {
    const Plan plan(parse_problem(text), options);
    ADD_FAILURE() << text << " was planned";
  } catch (const Error& error) {
    EXPECT_EQ(error.cause(), cause) << text;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, error.what());
  }
}

TEST(Options, APlanKeepsItsOwnSpectrumAndNormalises) {
  const Problem problem = parse_problem("conv f64 2 in-place");
  Options options{.spectrum = {1, 1}};
  const Plan identity(problem, options);
  options.spectrum[1] = -1;
  const Plan shift(problem, options);
  options.spectrum[0] = 0;
  EXPECT_EQ(run(identity, {1, 2, 3, 4}), (Reals{1, 2, 3, 4}));
  EXPECT_EQ(run(shift, {1, 2, 3, 4}), (Reals{3, 4, 1, 2}));
}

TEST(Options, APlanKeepsItsOwnWindows) {
  const Problem problem = parse_problem("c2c f64 2 in-place");
  Options options{.windows = {{1, 2}}};
  const Plan first(problem, options);
  options.windows[0][1] = 3;
  const Plan second(problem, options);
  options.windows[0][0] = 0;
  EXPECT_EQ(run(first, {1, 0, 1, 0}), (Reals{3, 0, -1, 0}));
  EXPECT_EQ(run(second, {1, 0, 1, 0}), (Reals{4, 0, -2, 0}));
}

TEST(Options, WindowsAndSpectraMustFitTheProblem) {
  const Cause invalid = Cause::invalid_argument;
  expect_refusal("conv f32 8", {}, invalid, "needs a spectrum");
  expect_refusal("rconv f32 8 batch=3", {.spectrum = Spectrum(8)}, invalid, "has 8 values; it needs 5");
  expect_refusal("c2c f32 8", {.spectrum = Spectrum(8)}, invalid, "only a convolution");
  expect_refusal("c2c f32 8x8", {.windows = {Reals(8)}}, invalid, "1 windows for 2 axes");
  expect_refusal("c2c f32 8 in=5", {.windows = {Reals(8)}}, invalid, "8 factors for 5 elements");
}

TEST(Options, BfloatAndNarrowInputsTakeNoCallbacks) {
  const Options options{.load = SourceCallback{"float2 load(const void*, size_t, void*) { return {}; }"}};
  for (const char* text : {"c2c bf16 8", "c2c f32 8 from=i16"})
    expect_refusal(text, options, Cause::unsupported, "cannot have callbacks");
}

}  // namespace
}  // namespace skipper::test
