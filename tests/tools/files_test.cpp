// No program loses a user's file, or hides that its output did not arrive.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "shell.hpp"

namespace skipper::tools {
namespace {

const std::string bench = "skipper bench --backend cpu --alone --groups 1 ";

/// Expects that `command` fails with `words`, and leaves the file f, which holds `contents`, as it was.
void expect_kept(const std::string& contents, const std::string& command, const char* words) {
  expect_run(fmt::format("printf '{}' > f; cp f before; {}; status=$?; cmp f before && echo intact; exit $status",
                         contents, command),
             2, {words, "intact"});
}

TEST(Files, AListIsNotOverwrittenByAnyPath) {
  const std::string list = "c2c f32 8\\n";
  for (const char* name : {"f", "./folder/../f", "\"$PWD/f\"", "soft", "hard"})
    expect_kept(list, "mkdir folder; ln -s f soft; ln f hard; " + bench + "--list f --tsv " + name, "is the list f");
  expect_kept(list, bench + "--list /dev/stdin --tsv f < f", "is the list /dev/stdin");
  expect_kept(list, "skipper precompile --arch sm_90 --list f --cache f", "not a database");
  expect_kept(list, "skipper-emulated sm_90 tune --list f --file f", "is not a tuning file");
}

TEST(Files, ResultsReplaceNoCacheTuningFileOrLog) {
  for (const std::string variable : {"ROCFFT_RTC_CACHE_PATH", "ROCFFT_RTC_SYS_CACHE_PATH", "SKIPPER_TUNING_FILE"}) {
    const std::string command = fmt::format("{}=$PWD/f {}--tsv f c2c f32 8", variable, bench);
    expect_kept("kept", command, "would be overwritten");
    expect_run(command + "; test -e f || echo absent", 0, {"would be overwritten", "absent"});
  }
  expect_kept("SQLite format 3", bench + "--tsv f c2c f32 8", "is a kernel cache");
  expect_kept("skipper tuning 1", bench + "--tsv f c2c f32 8", "is a tuning file");
  expect_kept("a log", bench + "--tsv /dev/stdout c2c f32 8 >> f", "is standard output");
}

TEST(Files, OldResultsStayUntilThereIsARow) {
  expect_kept("old", bench + "--tsv f c2c f32 8 > /dev/full", "cannot write standard output");
  expect_kept("old", bench + "--tsv f --device 99 c2c f32 8", "no device 99");
  const Result result =
      expect_run("seq 1000 > f; " + bench + "--tsv f c2c f32 8 > /dev/null; head -c 9 f; wc -l < f", 0, {});
  EXPECT_EQ(result.output, "# Device:3\n");
}

TEST(Files, AForeignFileOfOneByteIsNoCache) {
  expect_kept("x", "skipper precompile --arch sm_90 --cache f c2c f32 8", "not a database");
  expect_run("echo > f; ROCFFT_RTC_CACHE_PATH=f SKIPPER_BACKEND=cpu skipper doctor; echo size $(wc -c < f).", 0,
             {"not a database", "size 1."});
}

TEST(Files, TuneRefusesItsFileBeforeItTimesAnything) {
  const Result result =
      expect_run("mkdir f; skipper-emulated sm_90 tune -v --file f c2c f32 4", 2, {"cannot be written"});
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, " us ", result.output);
}

TEST(Output, ThatDoesNotArriveIsAFailure) {
  for (const std::string command :
       {"skipper --help", "skipper --version", "skipper bench --help", "skipper doctor", "skipper explain c2c f32 8",
        "skipper explain --ranks 2 c2c f32 8x8", "skipper verify -q c2c f32 8", "skipper verify --dry-run c2c f32 8",
        "skipper bench --alone c2c f32 8", "skipper bench --alone --tsv - c2c f32 8", "skipper bench --plans c2c f32 8",
        "skipper-emulated sm_90 tune --file f c2c f32 4", "rocfft-bench --length 8", "rocfft-bench --version",
        "hipfft-bench --length 8", "hipfft-bench --help"}) {
    expect_run("SKIPPER_BACKEND=cpu " + command + " > /dev/full", 2, {"cannot write standard output: No space left"});
  }
  expect_run("skipper explain c2c f32 1..200 --backend cpu > /dev/full", 2, {"No space left"});
  expect_run("skipper explain c2c f32 8 >&-", 2, {"cannot write standard output"});
  expect_run(bench + "--tsv /dev/full c2c f32 8", 2, {"cannot write /dev/full: No space left"});
  expect_run("skipper explain c2c f32 0 2> /dev/full", 2, {});
}

}  // namespace
}  // namespace skipper::tools
