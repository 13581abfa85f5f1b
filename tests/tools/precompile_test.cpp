// The file that `skipper precompile` names holds what plans will ask for.
#include <gtest/gtest.h>

#include "shell.hpp"

namespace skipper::tools {
namespace {

const std::string precompile = "skipper precompile --arch sm_90 ";

/// Expects that, after `commands`, named.db alone gives a plan of `problem` specialised kernels.
void expect_served(const std::string& commands, const std::string& problem) {
  const Result result = expect_run(on_fake_cuda + commands + R"( && unset ROCFFT_RTC_CACHE_READ_DISABLE &&
    SKIPPER_CUDA_COMPILER=none ROCFFT_RTC_CACHE_PATH=:memory: ROCFFT_RTC_SYS_CACHE_PATH=named.db skipper explain )" +
                                       problem,
                                   0, {"kernel: fft_"});
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, "general kernels", result.output);
}

TEST(Precompile, FillsACacheOrSaysWhyNot) {
  expect_run("skipper precompile --arch sm_9 c2c f32 8", 2, {"sm_90"});
  expect_run("skipper precompile --arch sm_90 --cache /dev/null c2c f32 8", 2, {"cannot be written"});
  const std::string twice = R"(cache=$(mktemp); for run in 1 2; do
    skipper precompile --arch sm_80,sm_90 --cache "$cache" c2c f32 8; done; rm "$cache")";
  expect_run("export SKIPPER_CUDA_COMPILER=none; " + twice, 0, {"NVRTC is turned off"});
  const Result result = run(twice);
  if (result.output.find("was not found") != std::string::npos) GTEST_SKIP() << result.output;
  for (const char* words : {"Compiled 2 kernels", "Compiled 0 kernels", "now holds 2"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, result.output);
  }
}

TEST(Precompile, CopiesWhatTheSystemCacheHolds) {
  SKIP_WITHOUT_FAKE_CUDA();
  expect_served(precompile + "--cache system.db c2c f32 64 && ROCFFT_RTC_SYS_CACHE_PATH=system.db " + precompile +
                    "--cache named.db c2c f32 64",
                "c2c f32 64");
}

TEST(Precompile, CompilesAgainWithoutComplaintWhenLookUpsAreOff) {
  SKIP_WITHOUT_FAKE_CUDA();
  const std::string once = precompile + "--cache named.db c2c f32 64";
  expect_served("export ROCFFT_RTC_CACHE_READ_DISABLE=1; " + once + " && " + once, "c2c f32 64");
}

TEST(Precompile, CompilesTheTuningOfEveryDevice) {
  SKIP_WITHOUT_FAKE_CUDA();
  const std::string tune = R"(export SKIPPER_TUNING_FILE=tuning.txt; printf '%s\t%s\t%s\r\n' \
    Another 'c2c f32 16384 batch=64' block=65536 'Fake 0' 'c2c f32 16384 batch=64' 'block=16384 cluster=1' > lines
    { echo 'skipper tuning 1'; cat lines; } > tuning.txt; )";
  const std::string problem = "c2c f32 16384 batch=64 inverse";
  expect_run(on_fake_cuda + tune + "skipper explain " + problem, 0, {"pass 2: "});
  expect_served(tune + precompile + "--cache named.db " + problem, problem);
  expect_served(tune + precompile + "--cache named.db " + problem + " && rm tuning.txt", problem);
}

TEST(Precompile, ServesBothPlacementsOfAHipfftHandleAndEitherDirection) {
  SKIP_WITHOUT_FAKE_CUDA();
  const std::string command = precompile + "--cache named.db ";
  expect_served(command + "r2c f32 48000 batch=2796", "r2c f32 48000 batch=2796 in-place");
  expect_served(command + "c2r f32 400x400 batch=838 in-place", "c2r f32 400x400 batch=838");
  expect_served(command + "c2c f32 44100 batch=1521", "c2c f32 44100 batch=1521 in-place inverse scale=0.5");
  expect_served(command + "c2c f32 10007x6 inverse", "c2c f32 10007x6");
}

TEST(Precompile, LeavesOutAnInPlacePlanThatHipfftWouldNotMake) {
  SKIP_WITHOUT_FAKE_CUDA();
  // Both packed placements share one kernel. In place with unpadded rows, it would take two more.
  expect_run(on_fake_cuda + precompile + "r2c f32 1024 batch=100", 0, {"Compiled 1 kernels"});
}

TEST(Precompile, FailsIfTheFileDoesNotTakeEveryKernel) {
  SKIP_WITHOUT_FAKE_CUDA();
  const std::string command = precompile + "--cache named.db c2c f32 2..60";
  expect_run(on_fake_cuda + "SKIPPER_KERNEL_CACHE_BYTES=30000 " + command, 1, {"the file lacks", "from 30000"});
  expect_run(on_fake_cuda + "trap '' XFSZ; ulimit -f 40; " + command, 2, {"cannot be written"});
}

TEST(Precompile, SaysThatItCannotKnowAFusedCallback) {
  SKIP_WITHOUT_FAKE_CUDA();
  expect_run(on_fake_cuda + precompile + "c2c f32 8 load-callback", 0, {"only a plan with that callback"});
}

}  // namespace
}  // namespace skipper::tools
