// The cuFFT drop-ins as a program meets them. tests/cufft/differential.py checks their values on a GPU.
#include <fmt/core.h>

#include "../support/fresh_process.hpp"
#include "faults.hpp"

namespace skipper::test {
namespace {

enum Status { success = 0, invalid_plan = 1, alloc_failed = 2, invalid_value = 4, invalid_size = 8 };
constexpr int c2c = 0x29;
constexpr int length_with_work = 196597;

class Cufft : public CudaFaults, public testing::WithParamInterface<int> {
 protected:
  template <class... Arguments>
  static int cufft(const std::string& name, Arguments... arguments) {
    void* library = dlopen(built(fmt::format("lib/skipper/cufft{0}/libcufft.so.{0}", GetParam())).c_str(), RTLD_NOW);
    void* function = dlvsym(library, ("cufft" + name).c_str(), fmt::format("libcufft.so.{}", GetParam()).c_str());
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  static int created() {
    int plan = 0;
    EXPECT_EQ(cufft("Create", &plan), success);
    return plan;
  }

  static int execute(int plan) {
    alignas(8) static float never_touched[2];
    return cufft("ExecC2C", plan, never_touched, never_touched, -1);
  }

  static long held() {
    internal::reset_kernel_cache();
    return fake->allocations;
  }

  std::size_t bytes = 0;
};

TEST_P(Cufft, GivesTheVersionOfItsRelease) {
  int version = 0;
  EXPECT_EQ(cufft("GetVersion", &version), success);
  EXPECT_EQ(version, GetParam() == 12 ? 12000 : 11401);
  EXPECT_EQ(cufft("GetProperty", 0, &version), success);
  EXPECT_EQ(version, GetParam());
}

TEST_P(Cufft, RefusesAHandleThatIsGoneOrUnknown) {
  const int gone = created();
  EXPECT_EQ(cufft("Destroy", gone), success);
  const int next = created();
  for (const int plan : {gone, 0, 1 << 30}) {
    EXPECT_EQ(execute(plan), invalid_plan);
    EXPECT_EQ(cufft("MakePlan1d", plan, 8, c2c, 1, &bytes), invalid_plan);
    EXPECT_EQ(cufft("Destroy", plan), invalid_plan);
  }
  EXPECT_EQ(cufft("Destroy", next), success);
  EXPECT_EQ(cufft("Destroy", -1), success);
}

TEST_P(Cufft, AllocatesItsWorkAreaAtPlanningAndFreesItWithThePlan) {
  const long before = held();
  int plan = 0;
  ASSERT_EQ(cufft("Plan1d", &plan, length_with_work, c2c, 1), success);
  const long launches = fake->launches;
  fake->allocations_left = 0;
  EXPECT_EQ(execute(plan), success);
  fake->allocations_left = -1;
  EXPECT_GT(fake->launches, launches);
  EXPECT_EQ(cufft("Destroy", plan), success);
  EXPECT_EQ(held(), before);
}

TEST_P(Cufft, MakesAPlanAgainOnItsHandleAfterAFailure) {
  const int plan = created();
  EXPECT_EQ(cufft("MakePlan1d", plan, 0, c2c, 1, &bytes), invalid_size);
  int status = alloc_failed;
  for (int allowed = 0; status == alloc_failed; ++allowed) {
    held();
    fake->allocations_left = allowed;
    status = cufft("MakePlan1d", plan, length_with_work, c2c, 1, &bytes);
    EXPECT_TRUE(allowed > 0 || status == alloc_failed);
  }
  fake->allocations_left = -1;
  EXPECT_EQ(status, success);
  EXPECT_EQ(execute(plan), success);
  EXPECT_EQ(cufft("Destroy", plan), success);
}

TEST_P(Cufft, AGraphKeepsTheAutomaticWorkArea) {
  const long before = held();
  const int plan = created();
  ASSERT_EQ(cufft("SetPlanPropertyInt64", plan, 1, 1LL), success);
  ASSERT_EQ(cufft("MakePlan1d", plan, length_with_work, c2c, 1, &bytes), success);
  const long with_plan = held();
  void* stream = gpu().create_stream(false);
  ASSERT_EQ(cufft("SetStream", plan, stream), success);
  gpu().begin_capture(stream, 0);
  EXPECT_EQ(execute(plan), success);
  void* graph = gpu().end_capture(stream);
  EXPECT_EQ(cufft("Destroy", plan), success);
  EXPECT_EQ(held(), with_plan);
  gpu().destroy_graph(graph);
  gpu().destroy_stream(stream);
  EXPECT_EQ(held(), before);
}

TEST_P(Cufft, SizeQueriesAgreeWithThePlan) {
  const int plan = created();
  std::size_t estimated = 0;
  std::size_t asked = 0;
  EXPECT_EQ(cufft("Estimate1d", length_with_work, c2c, 3, &estimated), success);
  EXPECT_EQ(cufft("GetSize1d", plan, length_with_work, c2c, 3, &asked), success);
  EXPECT_EQ(cufft("MakePlan1d", plan, length_with_work, c2c, 3, &bytes), success);
  EXPECT_GT(bytes, 0);
  EXPECT_GE(std::min(estimated, asked), bytes);
  EXPECT_EQ(cufft("GetSize", plan, nullptr), invalid_value);
  EXPECT_EQ(cufft("Destroy", plan), success);
}

TEST_P(Cufft, ADistanceOf0NeedsABatchOf1OrNullEmbeds) {
  int n = 8;
  const auto estimate = [&](int* embed, int batch) {
    return cufft("EstimateMany", 1, &n, embed, 1, 0, embed, 1, 8, c2c, batch, &bytes);
  };
  EXPECT_EQ(estimate(&n, 2), invalid_value);
  EXPECT_EQ(estimate(&n, 1), success);
  EXPECT_EQ(estimate(nullptr, 2), success);
}

INSTANTIATE_TEST_SUITE_P(Release, Cufft, testing::Values(11, 12), testing::PrintToStringParamName());

}  // namespace
}  // namespace skipper::test
