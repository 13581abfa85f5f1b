// Refusals, memory, threads and wisdom.
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <complex>
#include <csignal>
#include <cstdint>
#include <fstream>
#include <thread>
#include <vector>

#include "libraries.hpp"
#include "skipper/error.h"

namespace skipper::test {
namespace {

class Interface : public testing::Test {
 protected:
  void SetUp() override { FFTW(fftw, cleanup)(); }

  /// Whether there is a plan, which it destroys.
  [[nodiscard]] bool made(fftw_plan plan) const {
    FFTW(fftw, destroy_plan)(plan);
    return plan != nullptr;
  }

  [[nodiscard]] bool plans(int length, unsigned flags) const {
    return made(FFTW(fftw, plan_dft_1d)(length, in, out, FFTW_FORWARD, flags));
  }

  static std::string take(char* text) { return std::unique_ptr<char, void (*)(void*)>(text, std::free).get(); }

  const Fftw<double> fftw = Fftw<double>::ours();
  std::vector<std::complex<double>> input = std::vector<std::complex<double>>(1 << 16, 1.0);
  std::vector<std::complex<double>> output = std::vector<std::complex<double>>(1 << 16);
  const AnyArray in{input.data()};
  const AnyArray out{output.data()};
};

testing::AssertionResult refused(bool made, const std::string& cause) {
  const std::string error = skipper_last_error();
  if (!made && error.find(cause) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << (made ? "there is a plan" : error);
}

TEST_F(Interface, PlanningStartsNoMoreThreadsThanThePlanMayUse) {
  const auto threads = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); };
  const auto before = threads();
  // A thread that has never used OpenMP gets a new team, which lasts as long as it does.
  std::thread([&] {
    const auto alone = threads();
    EXPECT_GT(alone, before);
    EXPECT_TRUE(made(FFTW(fftw, plan_dft_1d)(100003, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE)));
    EXPECT_EQ(threads(), alone);
  }).join();
}

TEST_F(Interface, RefusesBadArgumentsAndSaysWhy) {
  const int huge[] = {1 << 30, 1 << 30, 1 << 30, 1 << 30};
  const int small[] = {2, 2, 2, 2};
  const fftw_iodim colliding{8, 1, 0};
  const fftw_iodim negative{-1, 1, 1};
  const auto dft = FFTW(fftw, plan_dft);
  const auto guru = FFTW(fftw, plan_guru_dft);
  EXPECT_TRUE(refused(plans(0, FFTW_ESTIMATE), "at least 1"));
  EXPECT_TRUE(refused(plans(8, 1U << 22), "0x400000 is not a planner flag"));
  EXPECT_TRUE(refused(made(dft(-1, small, in, out, FFTW_FORWARD, 0)), "at least 0"));
  EXPECT_TRUE(refused(made(dft(1, nullptr, in, out, FFTW_FORWARD, 0)), "n is null"));
  EXPECT_TRUE(refused(made(dft(1, small, in, out, 0, 0)), "the sign is 0"));
  EXPECT_TRUE(refused(made(dft(4, huge, in, out, FFTW_FORWARD, 0)), "more than 2^40"));
  EXPECT_TRUE(refused(made(dft(1, small, nullptr, out, FFTW_FORWARD, FFTW_MEASURE)), "needs FFTW_ESTIMATE"));
  EXPECT_TRUE(refused(made(guru(1, &colliding, 0, nullptr, in, out, FFTW_FORWARD, 0)), "coincide"));
  EXPECT_TRUE(refused(made(guru(0, nullptr, 1, &negative, in, out, FFTW_FORWARD, 0)), "at least 1"));
  const auto r2r = FFTW(fftw, plan_r2r_1d);
  EXPECT_TRUE(refused(made(r2r(8, in, out, static_cast<fftw_r2r_kind>(11), 0)), "11 is not an r2r kind"));
  EXPECT_TRUE(refused(made(r2r(1, in, out, FFTW_REDFT00, 0)), "at least 2"));
  EXPECT_TRUE(refused(made(FFTW(fftw, plan_r2r)(1, small, in, out, nullptr, 0)), "kind is null"));
  EXPECT_TRUE(
      refused(made(FFTW(fftw, plan_many_dft)(4, small, 1, in, huge, 1, 0, out, nullptr, 1, 0, 1, 0)), "64 bits"));
}

TEST_F(Interface, AnExecutionThatCannotBeDoneSaysWhyAndAborts) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto* const plan = FFTW(fftw, plan_dft_1d)(8, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE);
  EXPECT_EXIT(FFTW(fftw, execute)(plan), testing::KilledBySignal(SIGABRT), "pointer is null");
  EXPECT_EXIT(FFTW(fftw, execute_dft_r2c)(plan, in, out), testing::KilledBySignal(SIGABRT), "another kind");
  EXPECT_TRUE(made(plan));
}

TEST_F(Interface, APlanThatCouldNotRunInTheMemoryThatIsLeftIsNull) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer has an allocator of its own";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto plan_when_short = [&] {
    std::vector<std::complex<double>> values(1 << 23);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlimit limit{pages * getpagesize() + (64 << 20), RLIM_INFINITY};
    setrlimit(RLIMIT_AS, &limit);
    const AnyArray array{values.data()};
    const bool is_made = made(FFTW(fftw, plan_dft_1d)(1 << 23, array, array, FFTW_FORWARD, FFTW_ESTIMATE));
    _exit(refused(is_made, "cannot allocate") ? 0 : 1);
  };
  EXPECT_EXIT(plan_when_short(), testing::ExitedWithCode(0), "");
}

TEST_F(Interface, PlanningAgainMakesNoSystemCall) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer has an allocator of its own";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto plan_in_a_loop = [&] {
    FFTW(fftw, plan_with_nthreads)(2);
    const auto plan = FFTW(fftw, plan_dft_1d);
    const auto destroy = FFTW(fftw, destroy_plan);
    destroy(plan(64, in, out, FFTW_FORWARD, FFTW_ESTIMATE));
    sock_filter only_exit[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_exit_group, 0, 1),
                               BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
    const sock_fprog program{std::size(only_exit), only_exit};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
      _exit(2);
    for (int turn = 0; turn < 100; ++turn) destroy(plan(64, in, out, FFTW_FORWARD, FFTW_ESTIMATE));
    _exit(0);
  };
  EXPECT_EXIT(plan_in_a_loop(), testing::ExitedWithCode(0), "");
}

TEST_F(Interface, APlanOfFftwsGoesBackToIt) {
  const auto theirs = Fftw<double>::theirs();
  auto* const plan = FFTW(theirs, plan_dft_1d)(8, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
  FFTW(fftw, execute)(plan);
  FFTW(fftw, execute_dft)(plan, in, AnyArray{&output[8]});
  EXPECT_EQ(output[0] + output[8], 16.0);
  EXPECT_EQ(take(FFTW(fftw, sprint_plan)(plan)), take(FFTW(theirs, sprint_plan)(plan)));
  EXPECT_EQ(FFTW(fftw, estimate_cost)(plan), FFTW(theirs, estimate_cost)(plan));
  EXPECT_TRUE(made(plan));
}

TEST_F(Interface, TheCallersLoopRunsTheThreadsWork) {
  const auto loop = [](void* (*work)(char*), char* jobs, std::size_t bytes, int count, void* total) {
    for (int job = count - 1; job >= 0; --job) work(jobs + job * bytes);
    *static_cast<int*>(total) += count;
  };
  int jobs = 0;
  FFTW(fftw, threads_set_callback)(loop, &jobs);
  FFTW(fftw, plan_with_nthreads)(5);
  auto* const plan = FFTW(fftw, plan_dft_2d)(256, 256, in, out, FFTW_FORWARD, FFTW_ESTIMATE);
  FFTW(fftw, threads_set_callback)(nullptr, nullptr);
  FFTW(fftw, execute)(plan);
  EXPECT_EQ(jobs, 2 * 5);
  EXPECT_EQ(output[0], 65536.0);
  EXPECT_EQ(std::ranges::count(output, 0.0), 65535);
  EXPECT_TRUE(made(plan));
}

TEST_F(Interface, AsHipfftwAWrongExecutionIsLoggedAndWritesNothing) {
  setenv("HIPFFTW_LOG_EXCEPTIONS", "1", 1);
  auto* const plan = FFTW(fftw, plan_dft_1d)(8, nullptr, nullptr, FFTW_FORWARD, FFTW_ESTIMATE);
  FFTW(fftw, execute)(plan);
  EXPECT_TRUE(refused(false, "pointer is null"));
  FFTW(fftw, execute_dft_r2c)(plan, in, out);
  EXPECT_TRUE(refused(false, "another kind"));
  FFTW(fftw, execute)(nullptr);
  EXPECT_TRUE(refused(false, "the plan is null"));
  EXPECT_EQ(output[0], 0.0);
  FFTW(fftw, execute_dft)(plan, in, out);
  EXPECT_EQ(output[0], 8.0);
  EXPECT_TRUE(made(plan));
  unsetenv("HIPFFTW_LOG_EXCEPTIONS");
}

TEST_F(Interface, AnEmptyBatchDoesNothing) {
  const int length = 8;
  auto* const plan = FFTW(fftw, plan_many_dft)(1, &length, 0, in, nullptr, 1, 8, out, nullptr, 1, 8, FFTW_FORWARD, 0);
  FFTW(fftw, execute)(plan);
  EXPECT_EQ(output[0], 0.0);
  EXPECT_TRUE(made(plan));
}

TEST_F(Interface, AllocatesAlignedMemoryOrNone) {
  double* const memory = FFTW(fftw, alloc_real)(3);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 64, 0);
  EXPECT_EQ(FFTW(fftw, alignment_of)(memory + 1), 0);
  FFTW(fftw, free)(memory);
  EXPECT_EQ(FFTW(fftw, alloc_complex)(SIZE_MAX / 16 + 2), nullptr);
}

TEST_F(Interface, DescribesAPlan) {
  auto* const plan = FFTW(fftw, plan_dft_1d)(1024, in, out, FFTW_BACKWARD, FFTW_PATIENT);
  EXPECT_EQ(take(FFTW(fftw, sprint_plan)(plan)).find("c2c f64 "), 0);
  double add = 0;
  double mul = 0;
  double fma = 1;
  FFTW(fftw, flops)(plan, &add, &mul, &fma);
  EXPECT_EQ(add + mul + fma, 5 * 1024 * 10);
  EXPECT_TRUE(made(plan));
}

TEST_F(Interface, ThreadsPlanAndShareOnePlanAtOnce) {
  EXPECT_EQ(FFTW(fftw, init_threads)(), 1);
  EXPECT_EQ(FFTW(fftw, planner_nthreads)(), 1);
  FFTW(fftw, plan_with_nthreads)(2);
  EXPECT_EQ(FFTW(fftw, planner_nthreads)(), 2);
  auto* const plan = FFTW(fftw, plan_dft_2d)(256, 256, in, out, FFTW_FORWARD, FFTW_MEASURE);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, i] {
      auto own = input;
      FFTW(fftw, execute_dft)(plan, AnyArray{own.data()}, AnyArray{own.data()});
      EXPECT_EQ(own[0], 65536.0);
      EXPECT_TRUE(plans(10 + i, FFTW_MEASURE));
    });
  }
  threads.clear();
  EXPECT_TRUE(made(plan));
}

TEST_F(Interface, WisdomOnlyAnswersAsFftwDoes) {
  for (const Fftw<double>& library : {fftw, Fftw<double>::theirs()}) {
    const auto plans = [&](int length, unsigned flags) {
      auto* const plan = FFTW(library, plan_dft_1d)(length, in, out, FFTW_FORWARD, flags);
      FFTW(library, destroy_plan)(plan);
      return plan != nullptr;
    };
    EXPECT_FALSE(plans(12, FFTW_WISDOM_ONLY));
    EXPECT_TRUE(plans(12, FFTW_MEASURE));
    EXPECT_TRUE(plans(12, FFTW_WISDOM_ONLY));
    const std::string wisdom = take(FFTW(library, export_wisdom_to_string)());
    FFTW(library, forget_wisdom)();
    EXPECT_FALSE(plans(12, FFTW_WISDOM_ONLY));
    EXPECT_EQ(FFTW(library, import_wisdom_from_string)(wisdom.substr(0, wisdom.size() - 2).c_str()), 0);
    EXPECT_FALSE(plans(12, FFTW_WISDOM_ONLY));
    EXPECT_EQ(FFTW(library, import_wisdom_from_string)(wisdom.c_str()), 1);
    EXPECT_TRUE(plans(12, FFTW_WISDOM_ONLY));
    EXPECT_FALSE(plans(13, FFTW_WISDOM_ONLY));
    FFTW(library, cleanup)();
  }
}

TEST_F(Interface, FftwStillReadsAllTheWisdomThatItHad) {
  const auto theirs = Fftw<double>::theirs();
  const auto fftw_plans = [&](unsigned flags) {
    return made(FFTW(theirs, plan_dft_1d)(24, in, out, FFTW_FORWARD, flags));
  };
  const std::string file = testing::TempDir() + fmt::format("wisdom-{}", getpid());
  ASSERT_TRUE(fftw_plans(FFTW_MEASURE));
  ASSERT_EQ(FFTW(theirs, export_wisdom_to_filename)(file.c_str()), 1);
  for (const bool imports : {false, true}) {
    EXPECT_TRUE(!imports || FFTW(fftw, import_wisdom_from_filename)(file.c_str()) == 1);
    EXPECT_EQ(plans(24, FFTW_WISDOM_ONLY), imports);
    EXPECT_TRUE(plans(10, FFTW_MEASURE));
    EXPECT_EQ(FFTW(fftw, export_wisdom_to_filename)(file.c_str()), 1);
    FFTW(theirs, forget_wisdom)();
    EXPECT_EQ(FFTW(theirs, import_wisdom_from_filename)(file.c_str()), 1);
    EXPECT_TRUE(fftw_plans(FFTW_WISDOM_ONLY));
  }
  EXPECT_EQ(FFTW(theirs, import_wisdom_from_string)(take(FFTW(fftw, export_wisdom_to_string)()).c_str()), 1);
  std::filesystem::remove(file);
}

TEST_F(Interface, AFailedExportLeavesTheOldFile) {
  const std::string file = testing::TempDir() + fmt::format("wisdom-{}", getpid());
  ASSERT_TRUE(plans(12, FFTW_MEASURE));
  ASSERT_EQ(FFTW(fftw, export_wisdom_to_filename)(file.c_str()), 1);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit tight{8, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const int exported = FFTW(fftw, export_wisdom_to_filename)(file.c_str());
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused(exported, "too large"));
  EXPECT_EQ(FFTW(fftw, import_wisdom_from_filename)(file.c_str()), 1);
  std::filesystem::remove(file);
}

TEST_F(Interface, WisdomOfTheFirstReleaseIsReadWithAnyLineEnds) {
  const std::string wisdom = "(skipperfft-wisdom-1 fftw{0}  c2c f64 axes=12:1:1 loops=1:0:0{0}){0}";
  for (const char* end : {"\n", "\r\n", " \r"}) {
    FFTW(fftw, forget_wisdom)();
    EXPECT_EQ(FFTW(fftw, import_wisdom_from_string)(fmt::format(fmt::runtime(wisdom), end).c_str()), 1);
    EXPECT_TRUE(plans(12, FFTW_WISDOM_ONLY));
  }
}

TEST_F(Interface, WisdomOfAnotherPrecisionIsRefused) {
  const auto import = FFTW(fftw, import_wisdom_from_string);
  EXPECT_TRUE(refused(import(take(FFTW(Fftw<float>::theirs(), export_wisdom_to_string)()).c_str()), "not ours"));
  EXPECT_TRUE(refused(import(take(FFTW(Fftw<float>::ours(), export_wisdom_to_string)()).c_str()), "not ours"));
  EXPECT_TRUE(refused(FFTW(fftw, import_wisdom)([](void*) -> int { return 'x'; }, nullptr), "is over"));
}

TEST_F(Interface, BothPrecisionsWisdomMayShareAFile) {
  const auto single = Fftw<float>::ours();
  ASSERT_TRUE(plans(12, FFTW_MEASURE));
  FILE* const file = std::tmpfile();
  FFTW(single, export_wisdom_to_file)(file);
  FFTW(fftw, export_wisdom_to_file)(file);
  FFTW(fftw, forget_wisdom)();
  std::rewind(file);
  EXPECT_EQ(FFTW(single, import_wisdom_from_file)(file), 1);
  EXPECT_EQ(FFTW(fftw, import_wisdom_from_file)(file), 1);
  EXPECT_TRUE(plans(12, FFTW_WISDOM_ONLY));
  std::fclose(file);
  EXPECT_TRUE(refused(FFTW(fftw, export_wisdom_to_filename)("/dev/full"), "No space"));
  EXPECT_TRUE(refused(FFTW(fftw, import_wisdom_from_filename)("absent.wisdom"), "absent.wisdom"));
}

}  // namespace
}  // namespace skipper::test
