// A forked child never hangs. One that does is ended by its alarm.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "fftw/libraries.hpp"
#include "skipper/skipper.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

/// Forks again and again while two threads call `work` in a loop. Each child calls it once.
void expect_children_finish(const std::function<bool(int)>& work) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator is not safe across a fork";
#endif
  const auto loop = [&](const std::stop_token& stop) {
    for (int round = 0; !stop.stop_requested(); ++round) work(round);
  };
  const std::jthread threads[] = {std::jthread(loop), std::jthread(loop)};
  for (int round = 0; round < 400; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(30);
      _exit(work(round) ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0) << "child " << round;
  }
}

TEST(Fork, WhileOtherThreadsMakeAndRunPlans) {
  expect_children_finish([](int round) {
    const int length = 2 + round % 300;
    std::vector<std::complex<double>> data(4 * length, 1);
    Plan(packed(Kind::c2c, Precision::f64, {4, length}, 1, Placement::in_place), {.backend = Backend::cpu})
        .execute_in_place(data.data());
    return std::abs(data[0] - 4.0 * length) < 1e-9;
  });
}

TEST(Fork, WhileOtherThreadsUseFftwsPlanner) {
  const auto fftw = Fftw<double>::ours();
  const auto make = FFTW(fftw, plan_dft_1d);
  const auto destroy = FFTW(fftw, destroy_plan);
  const auto wisdom = FFTW(fftw, export_wisdom_to_string);
  expect_children_finish([&](int round) {
    const fftw_plan plan = make(2 + round % 300, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE);
    destroy(plan);
    std::free(wisdom());
    return plan != nullptr;
  });
}

TEST(Fork, AfterAnotherLibraryHasUsedOpenMpAndBeforeThisOneIsLoaded) {
  EXPECT_EQ(std::system(("'" + built("bin/late_child") + "'").c_str()), 0);
}

}  // namespace
}  // namespace skipper::test
