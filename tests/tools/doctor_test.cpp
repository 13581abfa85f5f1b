#include <gtest/gtest.h>

#include "shell.hpp"

namespace skipper::tools {
namespace {

const std::string on_fake_hip = R"(fake="$PROGRAMS/../fakes/libfake_hip.so"
  export FAKE_GPU_RUNS=1 SKIPPER_BACKEND=hip SKIPPER_HIP_DRIVER="$fake" SKIPPER_HIP_COMPILER="$fake" ROCFFT_RTC_CACHE_PATH=:memory:
)";

TEST(Doctor, TriesEachDeviceAndSaysWhatIsMissing) {
  expect_run("ROCFFT_RTC_CACHE_PATH=/dev/null SKIPPER_HIP_DRIVER=none SKIPPER_BACKEND=cpu skipper doctor", 0,
             {"back end cpu", "ok, largest error", "SKIPPER_HIP_DRIVER=none", "/dev/null is not a regular file"});
  expect_run("ROCFFT_RTC_CACHE_PATH=:memory: SKIPPER_HIP_DRIVER=none SKIPPER_BACKEND=hip skipper doctor", 1,
             {"Plans have no back end"});
}

TEST(Doctor, NamesTheDriverTheLimitsAndMpi) {
  expect_run(on_fake_hip + "skipper doctor", 0,
             {"HIP 6.4", "Fake 1, gfx942", "304 SMs with warps of 64", "mpi\n  built with"});
}

TEST(Doctor, WritesAReportThatNamesNobody) {
  const std::string command = R"sh(mkdir 'Ada Lovelace' && unset XDG_CACHE_HOME ROCFFT_RTC_CACHE_PATH
    export HOME="$PWD/Ada Lovelace" USER=lovelace SKIPPER_NOTE="lovelace $(uname -n)" SKIPPER_TUNING_FILE=babbage.txt
    export SKIPPER_BACKEND=cpu SKIPPER_CPU_DEVICES=3 SKIPPER_HIP_DRIVER=/engines/babbage/hip.so
    skipper doctor --report report.txt && cat report.txt &&
      ! grep -iE "lovelace|babbage|$PWD|$(dirname "$PROGRAMS")/lib" report.txt)sh";
  const Result result = expect_run(command, 0,
                                   {"The report is in report.txt", "SKIPPER_NOTE=... ...", ".../kernels.db",
                                    "3 pieces on 3 of the devices", "60 passed, 0 failed", "speed-up", "==== Summary"});
  EXPECT_EQ(result.output.find("FAILED"), std::string::npos) << result.output;
}

TEST(Doctor, ReportsWhatFailedAndGoesOn) {
  expect_run(
      "SKIPPER_HIP_DRIVER=none SKIPPER_BACKEND=hip skipper doctor --report report.txt; status=$?; cat report.txt; exit "
      "$status",
      1, {"Plans have no back end", "could not run", "==== Summary"});
  expect_run(
      "SKIPPER_TEST_STATUS=crash SKIPPER_BACKEND=cuda SKIPPER_CUDA_DRIVER=\"$PROGRAMS/../lib/old/libamdhip64.so.5\" "
      "skipper doctor --report report.txt",
      1, {"FAILED: Killed", "Speed", "The report is in"});
  expect_run("skipper doctor --report missing/report.txt", 2, {"cannot write missing/report.txt"});
}

TEST(Peers, OnHipRocfftIsAmdsAndNeverOurs) {
  const std::string bench = R"(mkdir lib && ln -s "$PROGRAMS/../$library" lib/librocfft.so.0 &&
    ROCM_PATH="$PWD" skipper bench --groups 1 c2c,r2c,c2r f32 6x8 batch=3)";
  const Result result =
      expect_run(on_fake_hip + "library=fakes/libfake_rocfft.so; " + bench, 0, {"rocFFT: version 1.0.34", "rocFFT us"});
  EXPECT_EQ(result.output.find("rocFFT: ", result.output.find("rocFFT us")), std::string::npos) << result.output;
  const Result ours = expect_run(on_fake_hip + "library=lib/librocfft.so.0; " + bench, 0, {"rocFFT"});
  EXPECT_EQ(ours.output.find(".skipper"), std::string::npos);
}

}  // namespace
}  // namespace skipper::tools
