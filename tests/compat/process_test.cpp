// What belongs to a whole process: setup, exit, logs and the kernel cache.
#include <sys/wait.h>
#include <unistd.h>

#include <clocale>
#include <thread>

#include "many.hpp"

namespace skipper::test {
namespace {

TEST(Process, SetupIsOptionalAndNests) {
  in_fresh_process([] {
    const RocfftPlan early = rocfft_plan_for("c2c f32 64");
    EXPECT_TRUE(gives(rocfft_status_failure, rocfft_cleanup(), "more often"));
    for (const auto call : {rocfft_setup, rocfft_setup, rocfft_cleanup, rocfft_cleanup}) {
      EXPECT_OK(call());
      EXPECT_TRUE(computes(early, "c2c f32 64"));
    }
    EXPECT_EQ(rocfft_cleanup(), rocfft_status_failure);
    EXPECT_OK(rocfft_setup());
  });
}

TEST(Process, PlansMayBeDestroyedDuringExitOrNever) {
  struct Holder {
    hipfftHandle handle = nullptr;
    rocfft_plan plan = nullptr;
    ~Holder() {
      if (rocfft_cleanup() != 0 || hipfftDestroy(handle) != 0 || rocfft_plan_destroy(plan) != 0) std::_Exit(1);
    }
  };
  in_fresh_process([] {
    static Holder holder;
    static hipfftHandle kept_for_ever;
    const size_t length = 64;
    setenv("ROCFFT_LAYER", "1", 1);
    ASSERT_OK(rocfft_setup());
    ASSERT_OK(hipfftPlan1d(&holder.handle, 64, HIPFFT_C2C, 1));
    ASSERT_OK(hipfftPlan1d(&kept_for_ever, 64, HIPFFT_C2C, 1));
    ASSERT_OK(rocfft_plan_create(&holder.plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                                 rocfft_precision_single, 1, &length, 1, nullptr));
    EXPECT_TRUE(computes(holder.handle, "c2c f32 64"));
  });
}

TEST(Process, AnAbsentBackEndIsAnErrorInEveryInterface) {
  if (is_emulated()) GTEST_SKIP() << "the emulator takes the place of any back end";
  in_fresh_process([] {
    setenv("SKIPPER_BACKEND", "abacus", 1);
    const size_t length = 8;
    RocfftPlan plan;
    int count = 1;
    EXPECT_OK(rocfft_setup());
    EXPECT_TRUE(gives(hipErrorNoDevice, hipGetDeviceCount(&count), "abacus"));
    EXPECT_EQ(count, 0);
    EXPECT_TRUE(gives(HIPFFT_NOT_SUPPORTED, hipfftMakePlan1d(new_handle(), 8, HIPFFT_C2C, 1, nullptr), "abacus"));
    EXPECT_EQ(rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                                 rocfft_precision_single, 1, &length, 1, nullptr),
              rocfft_status_failure);
  });
}

TEST(Process, ShortLengthsPlanWithAColdCacheWhileTheDeviceIsBusy) {
  enum Order { busy, synchronised, plan_first };
  for (const int n : {4, 8, 12, 16, 24, 32}) {
    for (const Order order : {busy, synchronised, plan_first}) {
      in_fresh_process([&] {
        const TemporaryFolder folder;
        folder.assign("ROCFFT_RTC_CACHE_PATH", "cache");
        Owned<void*, hipFree> memory;
        if (order != plan_first) {
          ASSERT_OK(hipMalloc(&memory, n * 512 * 16));
          ASSERT_OK(hipMemsetAsync(memory, 0, n * 512 * 16));
        }
        if (order == synchronised) {
          ASSERT_OK(hipDeviceSynchronize());
        }
        const Many many{.n = {n}, .input = {{}, 1, n}, .output = {{}, 1, n}, .type = HIPFFT_Z2Z, .batch = 512};
        EXPECT_TRUE(computes(many.plan(), "c2c f64 " + std::to_string(n) + " batch=512 in-place"));
      });
    }
  }
}

TEST(Process, AWorkAreaOfTheQueriedSizeIsEnoughWithoutACompiler) {
  if (!is_real_gpu()) GTEST_SKIP() << "this needs a GPU";
  in_fresh_process([] {
    setenv("ROCFFT_RTC_CACHE_PATH", ":memory:", 1);
    for (const char* variable : {"SKIPPER_CUDA_COMPILER", "SKIPPER_HIP_COMPILER"}) setenv(variable, "none", 1);
    constexpr size_t length = 1 << 20, batch = 64, guard_bytes = 1 << 20;
    const Handle plan = new_handle();
    size_t estimated = 0, queried = 0, needed = 0;
    ASSERT_OK(hipfftEstimate1d(length, HIPFFT_C2C, batch, &estimated));
    ASSERT_OK(hipfftGetSize1d(plan, length, HIPFFT_C2C, batch, &queried));
    ASSERT_OK(hipfftMakePlan1d(plan, length, HIPFFT_C2C, batch, &needed));
    ASSERT_LE(needed, std::min(estimated, queried));
    const DeviceArray<char> area(queried + guard_bytes, 'g');
    const DeviceArray<Complex> data(length * batch, 1.0f);
    ASSERT_OK(hipfftSetWorkArea(plan, area.data()));
    ASSERT_OK(hipfftXtExec(plan, data.data(), data.data(), HIPFFT_FORWARD));
    EXPECT_TRUE(are_near(data.read(length * (batch - 1), length), spike<Complex>(length, 1.0f * length), 0.5));
    EXPECT_TRUE(area.read(queried, guard_bytes) == std::vector(guard_bytes, 'g'));
  });
}

/// The kernel marks a program as privileged when it starts with different real and effective users.
TEST(Logs, AndOtherSettingsAreIgnoredInASetUidProgram) {
  if (is_emulated()) GTEST_SKIP() << "the emulator takes the place of any back end";
  if (geteuid() != 0) GTEST_SKIP() << "only root can start a program as two users";
  const TemporaryFolder folder;
  const std::string program = built("bin/set_uid_program");
  const auto runs = [&](uid_t real_user, const char* backend) {
    const std::string log = "ROCFFT_LOG_TRACE_PATH=" + folder.path("trace");
    const char* const environment[] = {"ROCFFT_LAYER=1", log.c_str(), backend, nullptr};
    const pid_t child = fork();
    if (child == 0) {
      if (setreuid(real_user, 0) == 0) execle(program.c_str(), program.c_str(), nullptr, environment);
      _exit(1);
    }
    int status = -1;
    return waitpid(child, &status, 0) == child && status == 0;
  };
  constexpr uid_t nobody = 65534;
  EXPECT_TRUE(runs(nobody, "SKIPPER_BACKEND=abacus"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("trace")));
  EXPECT_TRUE(runs(0, "SKIPPER_BACKEND=cpu"));
  EXPECT_TRUE(contains(folder.read("trace"), "hipfftEstimate1d"));
}

TEST(Logs, AreSilentUnlessAskedFor) {
  const auto fail_quietly = [] {
    unsetenv("ROCFFT_LAYER");
    EXPECT_TRUE(rocfft_computes("c2c f32 8"));
    EXPECT_EQ(hipfftGetVersion(nullptr), HIPFFT_INVALID_VALUE);
  };
  EXPECT_EXIT(run_and_exit(fail_quietly), testing::ExitedWithCode(0), testing::Eq(""));
  const auto trace = [] {
    setenv("ROCFFT_LAYER", "0x41", 1);
    EXPECT_OK(rocfft_setup());
  };
  EXPECT_EXIT(run_and_exit(trace), testing::ExitedWithCode(0), "^rocfft_setup,1\\.0\\.41\\.");
}

TEST(Logs, TraceCallsAndGiveBenchCommandsAndPlansWithoutSetup) {
  in_fresh_process([] {
    const TemporaryFolder folder;
    setenv("ROCFFT_LAYER", "013", 1);
    folder.assign("ROCFFT_LOG_TRACE_PATH", "trace");
    folder.assign("ROCFFT_LOG_BENCH_PATH", "bench");
    folder.assign("ROCFFT_LOG_PLAN_PATH", "plan");
    EXPECT_TRUE(rocfft_computes("r2c f32 32x64 offsets=2:0 scale=0.5"));
    EXPECT_OK(rocfft_setup());
    EXPECT_TRUE(computes(Many{.n = {8}, .type = HIPFFT_Z2Z, .batch = 3}.plan(), "c2c f64 8 batch=3 inverse"));
    EXPECT_EQ(hipfftGetVersion(nullptr), HIPFFT_INVALID_VALUE);
    EXPECT_OK(rocfft_cleanup());
    new_handle();

    const std::string trace = folder.read("trace");
    EXPECT_TRUE(trace.starts_with("rocfft_plan_description_create,description,0x")) << trace;
    EXPECT_TRUE(contains(trace,
                         ",placement,notinplace,transform_type,real_forward,precision,single,dimensions,2,"
                         "lengths,[64,32],number_of_transforms,1,description,0x"))
        << trace;
    EXPECT_TRUE(trace.ends_with("\nhipfftGetVersion,error,version is null\nrocfft_cleanup\n")) << trace;
    EXPECT_EQ(folder.read("bench"),
              "rocfft-bench --length 32 64 -b 1 -t 2 --precision single -o --itype 2 --istride 64 1 --idist 2048 "
              "--ioffset 2 2 --otype 3 --ostride 33 1 --odist 1056 --scalefactor 0.5\n"
              "rocfft-bench --length 8 -b 3 -t 0 --precision double -o --itype 0 --istride 1 --idist 8 --otype 0 "
              "--ostride 1 --odist 8\n"
              "rocfft-bench --length 8 -b 3 -t 0 --precision double --itype 0 --istride 1 --idist 8 --otype 0 "
              "--ostride 1 --odist 8\n");
    EXPECT_TRUE(contains(folder.read("plan"), "c2c f64 8 batch=3 inverse\n"));

    EXPECT_OK(rocfft_setup());
    EXPECT_EQ(folder.read("trace"), "rocfft_setup,1.0.41.skipper\n");
  });
}

TEST(Logs, KeepLinesWholeBetweenThreads) {
  in_fresh_process([] {
    const TemporaryFolder folder;
    setenv("ROCFFT_LAYER", "1", 1);
    folder.assign("ROCFFT_LOG_TRACE_PATH", "trace");
    tools::in_parallel(800, 8, [](std::size_t) { rocfft_plan_destroy(nullptr); });
    std::string expected;
    for (int line = 0; line < 800; ++line) expected += "rocfft_plan_destroy,plan,0x0\n";
    EXPECT_EQ(folder.read("trace"), expected);
  });
}

/// Plans and runs `text` between a setup and a cleanup, and returns the log that this leaves.
std::string logged(const TemporaryFolder& folder, const std::string& text, const std::function<void()>& before = {},
                   const std::function<void()>& after = {}) {
  setenv("ROCFFT_RTC_CACHE_PATH", ":memory:", 1);
  for (const char* variable : {"ROCFFT_LOG_RTC_PATH", "ROCFFT_LOG_BENCH_PATH", "ROCFFT_LOG_PLAN_PATH"})
    folder.assign(variable, "log");
  EXPECT_OK(rocfft_setup());
  if (before) before();
  EXPECT_TRUE(rocfft_computes(text));
  if (after) after();
  EXPECT_OK(rocfft_cleanup());
  return folder.read("log");
}

TEST(Logs, AndKernelsAreTheSameInALocaleWithADecimalComma) {
  if (!std::filesystem::exists("/usr/share/i18n/locales/de_DE")) GTEST_SKIP() << "the locales package is not installed";
  in_fresh_process([] {
    const TemporaryFolder folder;
    setenv("ROCFFT_LAYER", "42", 1);
    const std::string plain = logged(folder, "c2c f32 1155 scale=0.5");
    ASSERT_EQ(std::system(("localedef -i de_DE -f ISO-8859-1 '" + folder.path("de_DE") + "'").c_str()), 0);
    folder.assign("LOCPATH", "");
    std::locale::global(std::locale("de_DE"));
    EXPECT_EQ(logged(folder, "c2c f32 1155 scale=0.5"), plain);
    EXPECT_TRUE(contains(plain, "--length 1155 ") && contains(plain, "--scalefactor 0.5"));
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
    EXPECT_EQ(std::locale().name(), "de_DE");
  });
}

TEST(Cache, AnImageOutlivesCleanupAndSparesTheCompiler) {
  in_fresh_process([] {
    const TemporaryFolder folder;
    setenv("ROCFFT_LAYER", "32", 1);
    Owned<void*, rocfft_cache_buffer_free> empty, image;
    size_t empty_bytes = 0, bytes = 0;
    const std::string cold = logged(
        folder, "c2c f32 2304", [&] { EXPECT_OK(rocfft_cache_serialize(&empty, &empty_bytes)); },
        [&] { EXPECT_OK(rocfft_cache_serialize(&image, &bytes)); });
    if (is_real_gpu()) {
      EXPECT_TRUE(cold.starts_with("// ROCFFT_RTC_BEGIN fft_") && contains(cold, "\n// ROCFFT_RTC_END fft_")) << cold;
      EXPECT_GT(bytes, empty_bytes);
    }
    const auto merge = [&] {
      EXPECT_OK(rocfft_cache_deserialize(image, bytes));
      EXPECT_OK(rocfft_cache_deserialize(empty, empty_bytes));
      EXPECT_EQ(rocfft_cache_deserialize("not an image", 12), rocfft_status_failure);
    };
    EXPECT_EQ(logged(folder, "c2c f32 2304", merge), "");
  });
}

}  // namespace
}  // namespace skipper::test
