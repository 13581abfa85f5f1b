// The checks themselves: each kind of damage must be found.
#include "api/kernels.hpp"
#include "base/fftw.hpp"
#include "base/operands.hpp"
#include "base/sizes.hpp"
#include "base/values.hpp"
#include "bench/contender.hpp"
#include "bench/projection.hpp"
#include "emulator/emulator.hpp"
#include "input/random.hpp"
#include "support/support.hpp"
#include "verify/rig.hpp"

namespace skipper::test {
namespace {

using tools::Outcome;
using Verdict = Outcome::Verdict;

/// Changes a value in the automatic back end's memory.
template <class Value, class Change>
void alter(const void* array, int64_t index, const Change& change) {
  Value* place = static_cast<Value*>(const_cast<void*>(array)) + index;
  Value value{};
  tools::copy_now(&value, place, sizeof value);
  value = change(value);
  tools::copy_now(place, &value, sizeof value);
}

template <class Value>
void add_one(const void* array, int64_t index) {
  alter<Value>(array, index, [](Value value) { return static_cast<Value>(value + 1); });
}

template <class Damage>
Outcome after_damage(const char* text, const Damage& damage) {
  return outcomes_of({tools::parse_case(text)}, {.after_execution = damage}).at(0);
}

void expect_failure(const Outcome& outcome, const char* words) {
  EXPECT_EQ(outcome.verdict, Verdict::failed);
  EXPECT_NE(outcome.reason.find(words), std::string::npos) << outcome.reason;
}

TEST(Checker, FindsOneSpoiledValue) {
  const char* text = "c2c f32 4096 batch=8";
  EXPECT_EQ(after_damage(text, [](const auto&...) {}).verdict, Verdict::passed);
  const auto spoil = [](auto, auto output, const Execution&) {
    alter<float>(output.data, 2 * (5 * 4096 + 77), [](float value) { return value + 2e-4F; });
  };
  expect_failure(after_damage(text, spoil), "element 77 of transform 5");
}

TEST(Checker, FindsOneSpoiledValueThatTheL2NormHides) {
  const Outcome outcome = after_damage("c2c f16 64 batch=8192", [](auto, auto output, const Execution&) {
    add_one<Float16>(output.data, 2 * 64 * 4000);
  });
  EXPECT_LT(outcome.l2_error, outcome.bound);
  expect_failure(outcome, "element 0 of transform 4000");
}

TEST(Checker, FindsNaN) {
  const auto spoil = [](auto, auto output, const Execution&) {
    alter<double>(output.imaginary, 9, [](double) { return std::nan(""); });
  };
  expect_failure(after_damage("r2c f64 32 planar-out", spoil), "element 9 of transform 0");
}

TEST(Checker, FindsChangedInputUnlessAllowed) {
  const auto spoil = [](auto input, auto, const Execution&) { add_one<char>(input.data, 21); };
  expect_failure(after_damage("c2r f32 16", spoil), "byte 21 of the input");
  EXPECT_EQ(after_damage("c2r f32 16 overwrite", spoil).verdict, Verdict::passed);
}

TEST(Checker, FindsWritesInGapsAndGuardZones) {
  for (const int byte : {-1, 8, 31 * 8}) {
    const auto spoil = [byte](auto, auto output, const Execution&) { add_one<char>(output.data, byte); };
    expect_failure(after_damage("c2c f32 axes=16:1:2", spoil),
                   ("byte " + std::to_string(byte) + " of the output").c_str());
  }
  const auto overrun = [](auto, auto, const Execution& call) { add_one<char>(call.work, call.work_bytes); };
  expect_failure(after_damage("c2c f32 65537 own-work", overrun), "of the work memory");
}

TEST(Checker, CountsTheCallsOfCallbacks) {
  const char* text = "c2c f32 16 load-callback store-callback";
  expect_failure(after_damage(text, [](auto, auto, const Execution& call) { add_one<char>(call.load_data, 3); }),
                 "the load callback was called once too often");
  const auto forget = [](auto, auto, const Execution& call) {
    alter<char>(call.store_data, 5, [](char) { return 0; });
  };
  expect_failure(after_damage(text, forget), "the store callback was not called at offset 5");
}

TEST(Checker, AllowsASecondLoadInR2rButNoThird) {
  const auto counting = [](char calls) {
    return after_damage("r2r f32 16 load-callback", [calls](auto, auto, const Execution& call) {
      alter<char>(call.load_data, 3, [calls](char) { return calls; });
    });
  };
  EXPECT_EQ(counting(2).verdict, Verdict::passed);
  expect_failure(counting(3), "the load callback was called once too often");
}

TEST(Checker, FindsASpoiledValueAndAnOverrunInACroppedOutput) {
  const auto spoil = [](auto, auto output, const Execution&) {
    alter<float>(output.data, 5, [](float value) { return value + 1e-4F; });
  };
  expect_failure(after_damage("rconv f32 1024 out=8", spoil), "element 5 of transform 0");
  const auto spoil_half = [](auto, auto output, const Execution&) { add_one<Float16>(output.data, 0); };
  expect_failure(after_damage("c2c f16 4096 in=64 out=1", spoil_half), "element 0 of transform 0");
  expect_failure(
      after_damage("r2r f32 64 out=8", [](auto, auto output, const Execution&) { add_one<char>(output.data, 32); }),
      "byte 32 of the output");
}

TEST(Checker, SkipsAResultThatHalfPrecisionCannotHold) {
  const Outcome outcome = outcomes_of({tools::parse_case("c2c f16 64 from=u16")}).at(0);
  EXPECT_EQ(outcome.verdict, Verdict::skipped);
  EXPECT_NE(outcome.reason.find("give a scale"), std::string::npos) << outcome.reason;
}

TEST(Checker, HasCallbacksThatNvrtcCompiles) {
  try {
    internal::describe_compiler(Backend::cuda);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const Machine machine = internal::machine_for("sm_90");
  const UsingRuntime emulated(emulator::runtime(machine));
  for (const std::string text : {"c2c f32 16", "r2c f16 16 misaligned", "c2r f64 16 in-place"}) {
    const tools::Case test = tools::parse_case(text + " load-callback store-callback");
    const auto sources = internal::kernel_sources(test.problem, machine, tools::Rig(test).options());
    EXPECT_GT(internal::kernel_usage(sources.at(0), "sm_90").registers, 0) << text;
  }
}

TEST(Checker, ReusesAReferenceForASmallerBatchOrANarrowerPrecision) {
  std::vector<tools::Case> cases;
  for (const char* text : {"c2c f64 60 batch=4", "c2c f32 60 batch=4 columns", "c2c f16 60 batch=2 scale=2",
                           "c2c f16 60 batch=5", "c2c f16 60 inverse"}) {
    cases.push_back(tools::parse_case(text));
  }
  std::vector<bool> reused;
  for (const Outcome& outcome : outcomes_of(cases)) {
    EXPECT_EQ(outcome.verdict, Verdict::passed) << outcome.reason;
    reused.push_back(outcome.reused_reference);
  }
  EXPECT_EQ(reused, (std::vector{false, true, true, false, false}));
}

TEST(Checker, SkipsWhatWouldNotFitInMemory) {
  const Outcome outcome = outcomes_of({tools::parse_case("c2c f64 8192x8192x8192")}).at(0);
  EXPECT_EQ(outcome.verdict, Verdict::skipped);
  EXPECT_NE(outcome.reason.find("GiB of host memory"), std::string::npos) << outcome.reason;
}

TEST(Checker, HasThePromisedBounds) {
  const auto bound = [](const char* text) { return tools::error_bound(parse_problem(text)); };
  EXPECT_DOUBLE_EQ(bound("c2c f32 65536"), 6 * 0x1p-24);
  EXPECT_DOUBLE_EQ(bound("c2c f64 16 batch=16"), 3 * 0x1p-53);
  EXPECT_DOUBLE_EQ(bound("c2c f64 16 batch=15"), 6 * 0x1p-53);
  EXPECT_DOUBLE_EQ(bound("c2c f32 1 batch=256"), 1.5 * 0x1p-24);
  EXPECT_DOUBLE_EQ(bound("c2c f32 17x16"), 3 * 0x1p-24 * std::sqrt(std::log2(272)));
  EXPECT_DOUBLE_EQ(bound("c2c f16 17x16"), 1.5 * 0x1p-11 * std::sqrt(std::log2(272)));
  EXPECT_DOUBLE_EQ(bound("rconv bf16 65536"), 6 * 0x1p-8);
  EXPECT_DOUBLE_EQ(bound("rconv f32 65536 from=i8"), 12 * 0x1p-24);
  EXPECT_DOUBLE_EQ(bound("r2r f32 256x256 bases=dht,dst4"), 12 * 0x1p-24);
  EXPECT_DOUBLE_EQ(bound("r2r f32 256x256 bases=dht,r2hc"), 6 * 0x1p-24);
}

TEST(Checker, HasInputThatHalfPrecisionHoldsExactly) {
  for (int level = 0; level < tools::sample_levels; ++level) {
    const double value = tools::sample_of_level(level);
    ASSERT_EQ(static_cast<double>(static_cast<Float16>(value)), value);
    ASSERT_NE(value, 0);
  }
}

TEST(Checker, HasAReferenceThatFollowsNumPyOnInputThatIsNotHermitian) {
  // numpy.fft.irfft2([[1+2j, 3+4j, 5+6j], [7+8j, 9+10j, 11+12j]], norm="forward")
  const tools::Values result =
      tools::reference_transform(parse_problem("c2r f64 2x4"), {{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}});
  EXPECT_EQ(result, (tools::Values{48, -36, 0, 20, -24, 12, 0, -12}));
}

/// Runs `problem` as the benchmark does, and returns the estimate of the error in units of its limit.
template <class Damage>
double projected_error(const tools::Case& test, const tools::Transfer& transfer, const Damage& damage) {
  const Problem& problem = test.problem;
  const std::size_t bytes =
      std::max(tools::buffer_bytes(problem, Side::input), tools::buffer_bytes(problem, Side::output));
  const tools::Allocation input = tools::allocate(bytes);
  const tools::Allocation output = tools::is_in_place(problem) ? input : tools::allocate(bytes);
  transfer.fill(input.get(), precision_of(problem, Side::input), bytes);
  tools::native_contender(problem, tools::Buffers{input.get(), output.get(), nullptr}.with_operands(test)).run(nullptr);
  damage(output.get());
  return tools::Projection(test).error(output.get(), transfer) /
         (tools::Projection::allowance * tools::error_bound(problem));
}

TEST(Projection, AcceptsRightResultsInEveryLayout) {
  const UsingRuntime cpu(internal::runtime(Backend::cpu));
  const tools::Transfer transfer;
  for (const tools::Case& test : tools::random_cases(5, 400, 1 << 13, tools::Variety::all)) {
    EXPECT_LE(projected_error(test, transfer, [](std::byte*) {}), 1) << to_string(test);
  }
}

TEST(Projection, FindsOneSpoiledValueWhereverItIs) {
  const tools::Transfer transfer;
  for (const char* text : {"c2c f32 1024 batch=512", "c2r f32 128x64x128", "c2c f32 512 batch=1024 columns",
                           "r2r f32 1024x1024 bases=dct3,dht", "rconv f32 2048 batch=1024 in=1024 out=1024"}) {
    const Problem problem = parse_problem(text);
    EXPECT_LE(projected_error({problem}, transfer, [](std::byte*) {}), 1) << text;
    for (const int scalar : {0, 777'777, (1 << 20) - 1}) {
      const auto spoil = [&](std::byte* output) { alter<float>(output, scalar, [](float x) { return x + 20; }); };
      EXPECT_GT(projected_error({problem}, transfer, spoil), 1) << text << " at " << scalar;
    }
  }
}

TEST(Projection, ReadsOutputThatIsLargerThanItsTransferBuffer) {
  const Problem problem = parse_problem("c2c f32 axes=64:1:1 loops=5:64:10000000");
  ASSERT_GT(tools::buffer_bytes(problem, Side::output), tools::Transfer::bytes);
  const tools::Transfer transfer;
  EXPECT_LE(projected_error({problem}, transfer, [](std::byte*) {}), 1);
  EXPECT_GT(projected_error({problem}, transfer, [](std::byte* output) { add_one<float>(output, 80'000'127); }), 1);
}

}  // namespace
}  // namespace skipper::test
