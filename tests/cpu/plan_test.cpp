// What the CPU back end promises of whole plans, besides accuracy.
#include <gtest/gtest.h>
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <random>

#include "model/geometry.hpp"
#include "skipper/skipper.hpp"

namespace {
std::atomic<long> allocations;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  ++allocations;
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace skipper::test {
namespace {

using Scalars = std::vector<double>;

Plan cpu_plan(const std::string& text) { return Plan(parse_problem(text), {.backend = Backend::cpu}); }

/// Room for either side of the plan, which is in f64.
Scalars noise(const Plan& plan) {
  Scalars scalars(2 *
                  std::max(array_of(plan.problem(), Side::input).end(), array_of(plan.problem(), Side::output).end()));
  std::mt19937 random(1);
  for (double& scalar : scalars) scalar = static_cast<double>(random()) / std::mt19937::max() - 0.5;
  return scalars;
}

Scalars transformed(const Plan& plan, const Scalars& input) {
  Scalars output = input;
  plan.execute(plan.problem().placement == Placement::in_place ? output.data() : input.data(), output.data());
  return output;
}

/// Each is large enough for threads. Between them they use tiles, rows, chunks, streams and work memory.
class LargePlan : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { omp_set_num_threads(3); }

  const Plan plan = cpu_plan(GetParam());
  const Scalars input = noise(plan);
};

INSTANTIATE_TEST_SUITE_P(Cpu, LargePlan,
                         testing::Values("c2c f64 24 batch=2001", "c2c f64 1024 batch=37", "c2c f64 262144 in-place",
                                         "c2c f64 40x36x50", "r2c f64 48x32x64 in-place", "c2r f64 30x52x44",
                                         "c2c f64 20011", "c2c f64 13 batch=3001", "r2c f64 60060",
                                         "r2c f64 59049 batch=2", "r2r f64 40000", "c2c f64 360 batch=1500",
                                         "c2c f64 40961", "c2c f64 127 batch=200", "r2r f64 8x8 batch=600"));

TEST_P(LargePlan, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Scalars expected = transformed(plan, input);
  for (const int threads : {1, 2, 7}) {
    omp_set_num_threads(threads);
    EXPECT_TRUE(transformed(cpu_plan(GetParam()), input) == expected) << threads << " threads";
  }
}

TEST_P(LargePlan, RunsInsideTheCallersParallelRegion) {
  const Scalars expected = transformed(plan, input);
  int right = 0;
#pragma omp parallel for reduction(+ : right)
  for (int turn = 0; turn < 6; ++turn) right += transformed(plan, input) == expected;
  EXPECT_EQ(right, 6);
}

TEST_P(LargePlan, RunsInAChildForkedAfterThreadsHaveRun) {
  const Scalars expected = transformed(plan, input);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(transformed(plan, input) == expected && transformed(cpu_plan(GetParam()), input) == expected ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST_P(LargePlan, AllocatesNothingOnceWarm) {
  Scalars from = input;
  Scalars to = transformed(plan, input);
  double* const output = plan.problem().placement == Placement::in_place ? from.data() : to.data();
  const long before = allocations;
  plan.execute(from.data(), output);
  EXPECT_EQ(allocations, before);
}

TEST(Batch, ARowGivesTheSameBitsWhereverItLiesAndWhateverItsNeighboursHold) {
  constexpr int rows = 43;
  for (const char* shape :
       {"c2c f64 7", "c2c f64 60", "c2c f64 360", "c2c f64 512", "c2c f64 67", "r2c f64 90", "c2r f64 45"}) {
    for (const char* layout : {"", " columns"}) {
      const Plan plan = cpu_plan(shape + (" batch=" + std::to_string(rows)) + layout);
      const auto row_of = [&](Side side, int row, auto&& visit) {
        const Array array = array_of(plan.problem(), side);
        for (int64_t i = 0; i < array.extents[0].length * array.element_scalars(); ++i) {
          const int64_t element = i / array.element_scalars() * array.extents[0].stride + row * array.extents[1].stride;
          visit(i, element * array.element_scalars() + i % array.element_scalars());
        }
      };
      const Scalars samples = noise(plan);
      Scalars first;
      for (int row = 0; row < rows; ++row) {
        Scalars input(samples.size(), NAN);
        row_of(Side::input, row, [&](int64_t i, int64_t at) { input[at] = samples[i]; });
        const Scalars output = transformed(plan, input);
        Scalars result;
        row_of(Side::output, row, [&](int64_t /*i*/, int64_t at) { result.push_back(output[at]); });
        if (row == 0) first = result;
        ASSERT_TRUE(result == first) << shape << layout << ", row " << row;
      }
    }
  }
}

TEST(Chunks, GiveWhatTheAxesGiveOneAtATime) {
  const Plan together = cpu_plan("c2c f64 64x48 batch=12");
  ASSERT_NE(together.explain().find("chunks"), std::string::npos);
  const Scalars input = noise(together);
  const Scalars rows = transformed(cpu_plan("c2c f64 48 batch=768"), input);
  const Scalars expected = transformed(cpu_plan("c2c f64 axes=64:48:48 loops=48:1:1,12:3072:3072"), rows);
  const Scalars output = transformed(together, input);
  for (std::size_t i = 0; i < output.size(); ++i) ASSERT_NEAR(output[i], expected[i], 1e-12) << i;
}

template <class Real>
void expect_copies(unsigned seed) {
  std::mt19937 random(seed);
  const bool is_square = seed % 3 == 0;
  Problem problem{.kind = seed % 2 == 0 ? Kind::c2c : Kind::r2r,
                  .precision = sizeof(Real) == 4 ? Precision::f32 : Precision::f64};
  for (const int most : {300, 70, 3, 3}) problem.loops.push_back({1 + static_cast<int64_t>(random() % most)});
  if (is_square) problem.loops[0].length = problem.loops[1].length;
  int64_t size = 0;
  for (const auto stride : {&Axis::input_stride, &Axis::output_stride}) {
    is_square ? std::swap(problem.loops[0], problem.loops[1])
              : static_cast<void>(std::ranges::shuffle(problem.loops, random));
    int64_t step = 1;
    for (Axis& loop : problem.loops)
      loop.*stride = std::exchange(step, step * (loop.length + (is_square ? 1 : random() % 2)));
    size = std::max(size, step);
  }
  const int parts = problem.kind == Kind::c2c ? 2 : 1;
  std::vector<Real> input(size * parts);
  std::iota(input.begin(), input.end(), 1);
  std::vector<Real> output = input;
  std::vector<Real> expected = input;
  for (int64_t count = array_of(problem, Side::input).count(), element = 0; element < count; ++element) {
    int64_t from = 0;
    int64_t to = 0;
    for (int64_t rest = element; const Axis& loop : problem.loops) {
      from += rest % loop.length * loop.input_stride;
      to += rest % loop.length * loop.output_stride;
      rest /= loop.length;
    }
    std::copy_n(&input[from * parts], parts, &expected[to * parts]);
  }
  if (seed % 12 == 0) problem.placement = Placement::in_place;
  const Plan plan(problem, {.backend = Backend::cpu});
  plan.execute(is_square || seed % 5 == 0 ? output.data() : input.data(), output.data());
  ASSERT_TRUE(output == expected) << to_string(problem);
  EXPECT_EQ(plan.work_bytes(), 0) << to_string(problem);
}

TEST(Copies, PutEveryElementInItsPlaceAndWriteNoOther) {
  for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed)
    seed % 4 < 2 ? expect_copies<float>(seed) : expect_copies<double>(seed);
}

TEST(Lone, AHalfSpectrumMayHoldAnythingWhereItIsReal) {
  for (const int length : {2, 7, 16, 18, 31, 34, 64, 134}) {
    const Plan plan = cpu_plan("c2r f64 " + std::to_string(length));
    Scalars input = noise(plan);
    const Scalars expected = transformed(plan, input);
    input[1] = NAN;
    if (length % 2 == 0) input[length + 1] = NAN;
    EXPECT_TRUE(std::equal(expected.begin(), expected.begin() + length, transformed(plan, input).begin())) << length;
  }
}

TEST(Rows, OfEveryShapeTurnAnImpulseIntoItsWave) {
  for (const int length :
       {2, 5, 12, 16, 17, 33, 36, 97, 100, 143, 169, 225, 243, 256, 343, 1000, 1001, 1009, 1024, 4096, 6561, 30030}) {
    const Plan plan = cpu_plan("c2c f64 " + std::to_string(length));
    const int delay = std::max(1, length - 3);
    Scalars input(2 * length);
    input[2 * delay] = 1;
    for (const int sign : {-1, 1}) {
      const Scalars output = transformed(sign < 0 ? plan : plan.reversed(), input);
      for (int64_t k = 0; k < length; ++k) {
        const auto expected = std::polar(1.0, sign * 2 * std::numbers::pi * (k * delay % length) / length);
        ASSERT_LT(abs(std::complex(output[2 * k], output[2 * k + 1]) - expected), 1e-14) << length << ", bin " << k;
      }
    }
  }
}

}  // namespace
}  // namespace skipper::test
