// Kernels are compiled in the background, and nothing that a program does meanwhile goes wrong.
#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <clocale>
#include <fstream>
#include <thread>

#include "../support/fresh_process.hpp"
#include "faults.hpp"

namespace skipper::test {
namespace {

/// Whether it came true within a minute.
bool soon(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 60'000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return false;
}

/// One kernel, and long enough to be compiled at its third execution. The fake driver touches no data.
Problem rows_of(int length, int64_t batch = 100'000) {
  return packed(Kind::c2c, Precision::f32, {length}, batch, Placement::in_place);
}

void run(const Plan& plan, int times = 1, void* stream = nullptr) {
  static float never_touched[2];
  for (int time = 0; time < times; ++time) plan.execute_in_place(never_touched, {.stream = stream});
}

bool runs_on_general(const Plan& plan, void* stream = nullptr) {
  const long before = fake->general_launches;
  run(plan, 1, stream);
  return fake->general_launches > before;
}

bool becomes_specialised(const Plan& plan) {
  return soon([&] { return plan.planning() == Planning::specialised; });
}

bool has_worker() {
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    if (std::ifstream(thread.path() / "comm") >> name && name == "skipper-compile") return true;
  }
  return false;
}

/// Background compilations do not end before open_gate().
class Background : public FakeFaults {
 protected:
  void SetUp() override {
    FakeFaults::SetUp();
    if (IsSkipped()) return;
    const std::string card = gpu().info(0).architecture;
    if (!std::ranges::count(internal::general_kernel_architectures(gpu().backend()), card))
      GTEST_SKIP() << "this build has no general kernels for " << card;
  }

  void TearDown() override {
    open_gate();
    for (const Started& one : started()) EXPECT_TRUE(soon([&] { return has_ended(one.process); }));
    // The next test would share a compilation that is still under way.
    EXPECT_TRUE(soon([] { return !has_worker(); }));
    FakeFaults::TearDown();
  }

  void open_gate() const { std::ofstream(home / "gate").flush(); }

  struct Started {
    std::string kernel;
    pid_t process = 0;
    int niceness = 0;
  };

  [[nodiscard]] std::vector<Started> started() const {
    std::vector<Started> all;
    std::ifstream log(home / "started");
    for (Started one; log >> one.kernel >> one.process >> one.niceness;) all.push_back(one);
    return all;
  }

  /// It may be a zombie that nobody reaps.
  static bool has_ended(pid_t process) {
    std::error_code gone;
    return std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), gone).empty();
  }

  /// A plan whose kernel is being compiled.
  Plan in_mid_compilation(int length) {
    const std::size_t before = started().size();
    const Plan plan(rows_of(length));
    run(plan, 3);
    EXPECT_TRUE(soon([&] { return started().size() > before; }));
    EXPECT_EQ(plan.planning(), Planning::quick);
    return plan;
  }

 private:
  Setting folder_{"FAKE_COMPILER_FOLDER", home.c_str()};
};

TEST_F(Background, AShapeThatIsUsedTwiceCostsNoCompilation) {
  const auto use = [] {
    for (int length = 1000; length < 1020; ++length) {
      const Plan plan(rows_of(length));
      EXPECT_TRUE(runs_on_general(plan) && runs_on_general(plan));
      EXPECT_EQ(plan.planning(), Planning::quick);
      EXPECT_EQ(plan.work_bytes(), Plan(rows_of(length), {.planning = Planning::quick}).work_bytes());
    }
  };
  EXPECT_EQ(compilations(use), 0);
  // Anything that they had queued would come first.
  const Plan hot = in_mid_compilation(512);
  EXPECT_EQ(started().size(), 1);
}

TEST_F(Background, KernelsTakeOverAndLaterPlansStartOnThem) {
  const Plan idle(rows_of(512, 200'000));
  const Plan plan = in_mid_compilation(512);
  EXPECT_TRUE(runs_on_general(plan));
  open_gate();
  ASSERT_TRUE(becomes_specialised(plan));
  const auto use = [&] {
    EXPECT_FALSE(runs_on_general(plan));
    EXPECT_FALSE(runs_on_general(idle));
  };
  EXPECT_EQ(compilations(use), 0);
  EXPECT_EQ(internal::kernel_cache_report().kernels, 1);
}

TEST_F(Background, ACachedKernelServesFromTheFirstExecution) {
  EXPECT_EQ(Plan(rows_of(512)).specialise(), Planning::specialised);
  internal::reset_kernel_cache();
  EXPECT_EQ(compilations([] { EXPECT_FALSE(runs_on_general(Plan(rows_of(512)))); }), 0);
}

TEST_F(Background, KernelsTakeOverEvenIfTheCacheKeepsNothing) {
  const Setting disabled("ROCFFT_RTC_CACHE_WRITE_DISABLE", "1");
  const Plan plan = in_mid_compilation(512);
  open_gate();
  ASSERT_TRUE(becomes_specialised(plan));
  EXPECT_EQ(compilations([&] { EXPECT_FALSE(runs_on_general(plan)); }), 0);
}

TEST_F(Background, PlansThatAreMadeAnewForEachUseCountTogether) {
  open_gate();
  EXPECT_TRUE(soon([] { return !runs_on_general(Plan(rows_of(512))); }));
  EXPECT_EQ(started().size(), 1);
}

TEST_F(Background, QuickPlansStayGeneralAndSpecialisedOnesWait) {
  const Plan quick(rows_of(512), {.planning = Planning::quick});
  EXPECT_EQ(compilations([&] { run(quick, 100), quick.specialise(); }), 0);
  EXPECT_FALSE(runs_on_general(Plan(rows_of(512), {.planning = Planning::specialised})));
  EXPECT_TRUE(runs_on_general(quick));
}

TEST_F(Background, TheHottestGoesFirstOnFewThreadsOfLowPriority) {
  std::thread([&] {
    cpu_set_t one_core{};
    CPU_SET(sched_getcpu(), &one_core);
    ASSERT_EQ(sched_setaffinity(0, sizeof one_core, &one_core), 0);
    const Plan first = in_mid_compilation(512);
    const Plan plans[] = {Plan(rows_of(500)), Plan(rows_of(504)), Plan(rows_of(490))};
    run(plans[0], 3), run(plans[1], 30), run(plans[2], 10);
    open_gate();
    EXPECT_TRUE(std::ranges::all_of(plans, becomes_specialised));
  }).join();
  std::string order;
  for (const Started& one : started()) {
    order += one.kernel + " ";
    EXPECT_EQ(one.niceness, std::min(getpriority(PRIO_PROCESS, 0) + 10, 19));
  }
  EXPECT_EQ(order, "fft_float_512 fft_float_504 fft_float_490 fft_float_500 ");
}

TEST_F(Background, ACaptureWaitsForTheSpecialisedKernels) {
  const Plan plans[] = {in_mid_compilation(512), Plan(rows_of(500))};
  void* stream = gpu().create_stream(false);
  gpu().begin_capture(stream, 0);
  for (const Plan& plan : plans) EXPECT_FALSE(runs_on_general(plan, stream));
  gpu().destroy_graph(gpu().end_capture(stream));
  gpu().destroy_stream(stream);
}

TEST_F(Background, ACallerThatIsFarAheadWaitsForTheCompiler) {
  // Each would take a tenth of a second.
  const Plan plan(rows_of(4096, 4'000'000));
  const long before = fake->general_launches;
  std::thread caller([&] { run(plan, 2000); });
  EXPECT_TRUE(soon([&] { return !started().empty(); }));
  open_gate();
  caller.join();
  EXPECT_LT(fake->general_launches - before, 1000);
}

TEST_F(Background, AStreamThatWaitsForTheCallerIsNotWaitedFor) {
  const Plan plan = in_mid_compilation(512);
  open_gate();
  ASSERT_TRUE(becomes_specialised(plan));
  const long modules = fake->modules;
  fake->streams_are_busy = true;
  EXPECT_TRUE(runs_on_general(plan) && runs_on_general(plan));
  fake->streams_are_busy = false;
  EXPECT_EQ(fake->modules, modules);
  EXPECT_FALSE(runs_on_general(plan));
}

TEST_F(Background, ExitDoesNotWaitAndLeavesNothingRunning) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [&] {
    const Plan plan = in_mid_compilation(512);
    std::filesystem::copy_file(home / "started", std::getenv("FAKE_COMPILER_PARENT_LOG"));
    std::filesystem::remove_all(home);
    std::exit(HasFailure() ? 1 : 7);
  };
  const std::filesystem::path log = home / "started";
  // The child runs this test from its start, with a home of its own.
  const char* inherited = std::getenv("FAKE_COMPILER_PARENT_LOG");
  const Setting for_child("FAKE_COMPILER_PARENT_LOG", inherited ? inherited : log.c_str());
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
  ASSERT_EQ(started().size(), 1);
  EXPECT_TRUE(soon([&] { return has_ended(started()[0].process); }));
}

TEST_F(Background, AChildOfForkCompilesForItself) {
  const Plan plan = in_mid_compilation(512);
  const pid_t child = fork();
  if (child == 0) _exit(soon([&] { return !runs_on_general(plan); }) ? 0 : 1);
  EXPECT_TRUE(soon([&] { return started().size() == 2; }));
  open_gate();
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(becomes_specialised(plan));
}

TEST_F(Background, TheCompilerIsNoChildForTheProgramToWaitFor) {
  const Plan plan = in_mid_compilation(512);
  EXPECT_TRUE(getpid() == 1 || soon([] { return waitpid(-1, nullptr, WNOHANG) == -1; }));
}

TEST_F(Background, TheLibraryMayBeClosed) {
  EXPECT_EQ(std::system(fmt::format("'{}' '{}'", built("bin/closing_program"), built("lib/libhipfft.so")).c_str()), 0);
  EXPECT_EQ(internal::kernel_cache_report().kernels, 1);
}

TEST_F(Background, ThePlanAndItsContextMayBeDestroyed) {
  if (gpu().backend() != Backend::cuda) GTEST_SKIP() << "only CUDA has contexts";
  std::thread([&] {
    void* context = nullptr;
    cuda("cuCtxCreate_v2", &context, 0, 0);
    in_mid_compilation(512);
    const Plan outliving(rows_of(512));
    cuda("cuCtxDestroy_v2", context);
    open_gate();
    EXPECT_TRUE(becomes_specialised(outliving));
  }).join();
  EXPECT_EQ(compilations([] { EXPECT_FALSE(runs_on_general(Plan(rows_of(512)))); }), 0);
}

TEST_F(Background, AFailingOrCrashingCompilerLeavesThePlanRunningAndSaysWhy) {
  open_gate();
  for (const auto& [fault, length, reason] : {std::tuple{"error", 512, "did not compile"}, {"crash", 500, "crashed"}}) {
    const Setting faulty("FAKE_COMPILER_FAULT", fault);
    const Plan plan(rows_of(length));
    EXPECT_TRUE(soon([&] { return runs_on_general(plan) && plan.explain().find(reason) != std::string::npos; }));
    EXPECT_EQ(compilations([&] { run(plan, 20); }), 0);
    EXPECT_EQ(plan.specialise(), Planning::quick);
  }
}

TEST_F(Background, WithoutACompilerThePlanGoesOnRunning) {
  const std::string variable = compiler_variable();
  const Setting none(variable.c_str(), "none");
  const Plan plan(rows_of(512));
  for (int round = 0; round < 100; ++round) {
    EXPECT_TRUE(runs_on_general(plan));
    EXPECT_EQ(plan.planning(), Planning::quick);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  EXPECT_EQ(plan.specialise(), Planning::quick);
}

TEST_F(Background, TheLocaleAndAnotherThreadsCaptureAreLeftAlone) {
  const std::string locale = std::setlocale(LC_ALL, nullptr);
  void* stream = gpu().create_stream(false);
  void* other_stream = gpu().create_stream(false);
  gpu().begin_capture(stream, 0);
  std::thread([&] {
    const Plan plan = in_mid_compilation(512);
    EXPECT_EQ(std::setlocale(LC_ALL, nullptr), locale);
    open_gate();
    EXPECT_TRUE(soon([&] { return !runs_on_general(plan, other_stream); }));
  }).join();
  gpu().destroy_graph(gpu().end_capture(stream));
  gpu().destroy_stream(stream);
  gpu().destroy_stream(other_stream);
}

TEST_F(Background, ManyThreadsRunAndAskThroughATakeover) {
  const Plan plan = in_mid_compilation(512);
  std::vector<std::jthread> threads;
  for (int number = 0; number < 6; ++number) {
    threads.emplace_back([&plan, number] {
      const Plan own(rows_of(number % 2 == 0 ? 512 : 500));
      EXPECT_TRUE(soon([&] {
        run(plan), run(own);
        return !plan.explain().empty() && plan.planning() == Planning::specialised &&
               (number == 5 ? own.specialise() : own.planning()) == Planning::specialised;
      }));
      run(plan), run(own);
    });
  }
  open_gate();
}

TEST_F(Background, AnImageOfTheCacheHasTheKernelsThatWerePutOff) {
  static_cast<void>(Plan(rows_of(512)));
  const std::vector<std::byte> image = internal::serialize_kernel_cache();
  const Setting path("ROCFFT_RTC_CACHE_PATH", ":memory:");
  internal::reset_kernel_cache();
  internal::deserialize_kernel_cache(image);
  EXPECT_FALSE(runs_on_general(Plan(rows_of(512))));
}

}  // namespace
}  // namespace skipper::test
