// The host's memory, as the system sees it.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "refusal.hpp"
#include "skipper/skipper.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

const Options on_the_cpu{.backend = Backend::cpu};

class HostMemory : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "AddressSanitizer has an allocator of its own";
#endif
  }

  static std::size_t mapped_bytes() {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  }

  /// As `ulimit -v` does.
  static void allow_only(std::size_t more_bytes) {
    const rlimit limit{mapped_bytes() + more_bytes, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
  }

  /// In place, so it needs as much work memory as `data`.
  const Problem large = parse_problem("c2c f64 8388608 in-place");
  std::vector<std::complex<double>> data = std::vector<std::complex<double>>(1 << 23);
};

TEST_F(HostMemory, OfALargePlanGoesWithItWhileASmallOneLives) {
  const Plan small(parse_problem("c2r f64 8x8"), on_the_cpu);
  std::optional<Plan> plan(std::in_place, large, on_the_cpu);
  const std::size_t work_bytes = plan->work_bytes();
  ASSERT_GE(work_bytes, 128 << 20);
  plan->execute_in_place(data.data());
  small.execute(data.data(), &data[64]);
  const std::size_t before = mapped_bytes();
  plan.reset();
  EXPECT_LE(mapped_bytes() + work_bytes, before);
}

TEST_F(HostMemory, ThatIsIdleGivesWayBeforeAPlanFails) {
  in_fresh_process([&] {
    const Plan plan(large, on_the_cpu);
    plan.execute_in_place(data.data());
    allow_only(32 << 20);
    EXPECT_NO_THROW(Plan(parse_problem("c2c f64 524287"), on_the_cpu));
    plan.execute_in_place(data.data());
  });
}

TEST_F(HostMemory, ThatRunsOutIsAnErrorWithTheSize) {
  in_fresh_process([&] {
    const Plan plan(large, on_the_cpu);
    allow_only(64 << 20);
    const auto plan_of = [](const char* text) { return [=] { Plan(parse_problem(text), on_the_cpu); }; };
    EXPECT_TRUE(is_refused(plan_of("c2c f64 2147483647"), Cause::out_of_memory, "bytes"));
    EXPECT_TRUE(is_refused(plan_of("r2c f32 20000003"), Cause::out_of_memory, "bytes"));
    EXPECT_TRUE(is_refused(plan_of("r2r f64 67108864 bases=dct4"), Cause::out_of_memory, "bytes"));
    EXPECT_TRUE(is_refused([&] { plan.execute_in_place(data.data()); }, Cause::out_of_memory, "134217728 bytes"));
  });
}

}  // namespace
}  // namespace skipper::test
