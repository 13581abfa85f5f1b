// The reference itself, against values worked out from the definitions.
#include "verify/reference.hpp"

#include <numbers>

#include "base/sizes.hpp"
#include "base/values.hpp"
#include "input/random.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using tools::Values;

void expect_reference(const char* text, const Options& operands, const Values& input, const Values& expected) {
  const Values result = tools::reference_of(parse_problem(text), operands, input).values;
  ASSERT_EQ(result.size(), expected.size()) << text;
  for (std::size_t index = 0; index < result.size(); ++index)
    EXPECT_LT(std::abs(result[index] - expected[index]), 1e-14) << text << " at " << index;
}

/// What an impulse at j, which is at neither end and below n / 2, gives at k.
double response(Basis basis, double n, double j, double k) {
  constexpr double pi = std::numbers::pi;
  const double turn = 2 * pi * j * k / n;
  switch (basis) {
    case Basis::dct1: return 2 * std::cos(pi * j * k / (n - 1));
    case Basis::dct2: return 2 * std::cos(pi * (j + 0.5) * k / n);
    case Basis::dct3: return 2 * std::cos(pi * j * (k + 0.5) / n);
    case Basis::dct4: return 2 * std::cos(pi * (j + 0.5) * (k + 0.5) / n);
    case Basis::dst1: return 2 * std::sin(pi * (j + 1) * (k + 1) / (n + 1));
    case Basis::dst2: return 2 * std::sin(pi * (j + 0.5) * (k + 1) / n);
    case Basis::dst3: return 2 * std::sin(pi * (j + 1) * (k + 0.5) / n);
    case Basis::dst4: return 2 * std::sin(pi * (j + 0.5) * (k + 0.5) / n);
    case Basis::r2hc: return 2 * k <= n ? std::cos(turn) : std::sin(turn);
    case Basis::hc2r: return 2 * std::cos(turn);
    default: return std::cos(turn) + std::sin(turn);
  }
}

TEST(Reference, HasEachBasisByItsDefinition) {
  Problem problem = parse_problem("r2r f64 5");
  for (int basis = 0; basis <= static_cast<int>(Basis::dht); ++basis) {
    problem.axes[0].basis = static_cast<Basis>(basis);
    Values expected(5);
    for (int k = 0; k < 5; ++k) expected[k] = response(problem.axes[0].basis, 5, 1, k);
    expect_reference(to_string(problem).c_str(), {}, {0, 1, 0, 0, 0}, expected);
  }
}

TEST(Reference, PadsShiftsWindowsAndCrops) {
  // numpy.fft.fftshift(numpy.fft.fft([1, 2, 0, 0]))
  expect_reference("c2c f64 4 in=2 out=4@-2", {}, {1, 2}, {-1, {1, 2}, 3, {1, -2}});
  // numpy.fft.rfft([20, 0, 0, 3])[:2]
  expect_reference("r2c f64 4 in=2@3 out=2", {.windows = {{3, 10}}}, {1, 2}, {23, {20, 3}});
  expect_reference("c2c f64 2x2 in=0,1 out=1@1,0", {.windows = {{1, 5}, {}}}, {1, 2}, {-9, -9});
}

TEST(Reference, ConvolvesEachIndexOfTheFirstLoopWithItsOwnFilter) {
  // The filters are [1, 1, 0, 0] and [0, 0, 3, 0].
  const Options filters{.spectrum = {2, {1, -1}, 0, 3, -3, 3}};
  expect_reference("rconv f64 axes=4:1:1 loops=2:4:8,2:2:4 in=2", filters, {1, 2, 3, 4, 5, 6, 7, 8},
                   {1, 3, 2, 0, 3, 7, 4, 0, 0, 0, 15, 18, 0, 0, 21, 24});
  expect_reference("conv f64 2 batch=2", {.spectrum = {{0, 1}, {0, -1}}}, {1, 2, 3, 4},
                   {{0, 2}, {0, 1}, {0, 4}, {0, 3}});
}

TEST(Reference, HasSamplesThatEveryInputPrecisionHolds) {
  for (int number = 0; number <= static_cast<int>(Precision::u16); ++number) {
    const auto precision = static_cast<Precision>(number);
    for (int level = 0; level < tools::sample_levels; ++level) {
      std::byte stored[sizeof(double)];
      tools::write_scalar(precision, stored, tools::sample_of_level(level, precision));
      ASSERT_EQ(tools::read_scalar(precision, stored), tools::sample_of_level(level, precision)) << number;
    }
  }
  EXPECT_EQ(tools::sample_of_level(0, Precision::i16), -32768);
  EXPECT_EQ(tools::sample_of_level(tools::sample_levels - 1, Precision::u16), 65535);
  EXPECT_EQ(tools::sample_of_level(tools::sample_levels - 1, Precision::i8), 127);
}

TEST(Reference, IsGivenValidRandomCasesThatTheirTextRepeats) {
  for (const tools::Case& test : tools::random_cases(8, 3000, 1 << 16, tools::Variety::extended)) {
    ASSERT_TRUE(!tools::is_basic(test.problem) || test.has_windows());
    ASSERT_EQ(to_string(tools::parse_case(to_string(test))), to_string(test));
  }
}

}  // namespace
}  // namespace skipper::test
