// Neither a forked child nor its parent hangs. One that does is ended by its alarm.
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <latch>
#include <thread>

#include "fftw/libraries.hpp"
#include "infra/fork.hpp"
#include "skipper/skipper.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

/// Of a child that calls `work` once.
int status_of_child(const std::function<bool(int)>& work, int round) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(work(round) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

/// Forks again and again while two threads call `work` in a loop. Each child calls it once.
void expect_children_finish(const std::function<bool(int)>& work) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator is not safe across a fork";
#endif
  const auto loop = [&](const std::stop_token& stop) {
    for (int round = 0; !stop.stop_requested(); ++round) work(round);
  };
  const std::jthread threads[] = {std::jthread(loop), std::jthread(loop)};
  for (int round = 0; round < 400; ++round) ASSERT_EQ(status_of_child(work, round), 0) << "child " << round;
}

std::function<bool(int)> fftw_planning() {
  const auto fftw = Fftw<double>::ours();
  return [make = FFTW(fftw, plan_dft_1d), destroy = FFTW(fftw, destroy_plan),
          wisdom = FFTW(fftw, export_wisdom_to_string)](int round) {
    const fftw_plan plan = make(2 + round % 300, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE);
    destroy(plan);
    std::free(wisdom());
    return plan != nullptr;
  };
}

/// Whether that thread of this process is blocked, or has ended.
bool has_stopped(pid_t thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  return status.empty() || status[status.rfind(')') + 2] == 'S';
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

TEST(Fork, WhileOtherThreadsUseFftwsPlanner) { expect_children_finish(fftw_planning()); }

// The planner holds the loader's list for nanoseconds. Here it is kept waiting for the list instead, so that a fork
// which does not wait for the planner is sure to find that locked.
TEST(Fork, WhileFftwsPlannerLooksThroughTheLoadedLibraries) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer's own allocator is not safe across a fork";
#endif
  const auto plan = fftw_planning();
  ASSERT_TRUE(plan(0));
  struct Moments {
    std::latch locked{1};
    std::latch forking{1};
  } moments;
  const auto keep_locked = [](dl_phdr_info* /*library*/, std::size_t /*bytes*/, void* data) {
    auto& [locked, forking] = *static_cast<Moments*>(data);
    locked.count_down();
    forking.wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    return 1;
  };
  std::atomic<pid_t> planner = 0;
  const std::jthread threads[] = {std::jthread([&] { dl_iterate_phdr(keep_locked, &moments); }), std::jthread([&] {
                                    moments.locked.wait();
                                    planner = gettid();
                                    plan(0);
                                  })};
  while (planner == 0 || !has_stopped(planner)) std::this_thread::yield();
  moments.forking.count_down();
  EXPECT_EQ(status_of_child(plan, 0), 0);
}

// As a thread does that loads a library, if the C library is older than 2.36.
TEST(Fork, GoesAheadOfASectionThatWaitsForIt) {
  std::latch inside(1);
  std::latch forked(1);
  std::jthread thread([&] {
    const NoFork no_fork;
    inside.count_down();
    forked.wait();
  });
  inside.wait();
  const auto enter = [](int /*round*/) {
    const NoFork no_fork;
    return true;
  };
  alarm(60);
  EXPECT_EQ(status_of_child(enter, 0), 0);
  forked.count_down();
  thread.join();
  // The parent still counts its sections rightly.
  EXPECT_TRUE(enter(0));
  EXPECT_EQ(status_of_child(enter, 0), 0);
  alarm(0);
}

TEST(Fork, AfterAnotherLibraryHasUsedOpenMpAndBeforeThisOneIsLoaded) {
  EXPECT_EQ(std::system(("'" + built("bin/late_child") + "'").c_str()), 0);
}

}  // namespace
}  // namespace skipper::test
