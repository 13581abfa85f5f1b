// The programs, run as a user runs them, on whichever back end SKIPPER_BACKEND selects.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "command/commands.hpp"
#include "shell.hpp"
#include "support/fresh_process.hpp"
#include "support/support.hpp"

namespace skipper::tools {
namespace {

const std::string two_families = "printf 'a c2c f32 64 0 rows\\na r2c f64 30x8 3 rows\\nb c2c f32 16 9 columns\\n' | ";

TEST(Command, SaysWhatIsWrongWithItsArguments) {
  expect_run("skipper", 2, {"verify", "bench", "explain"});
  expect_run("skipper --version", 0, {"SkipperFFT "});
  expect_run("skipper verify --help", 0, {"--random", "axes=LENGTH:IN:OUT"});
  expect_run("skipper verify", 2, {"give a problem"});
  expect_run("skipper verify c2c f33 8", 2, {"'f33' is not one of"});
  expect_run("skipper explain c2c i8 64", 2, {"'i8'"});
  expect_run("printf 'Shapes\\nc2c f32 8' | skipper explain --list /dev/stdin", 0,
             {"line 1 is taken for a title: Shapes"});
  expect_run("skipper verify c2c f32 8x8 windows=1", 2, {"1 items for 2 axes"});
  expect_run("skipper verify c2c f32 8 windows=hann", 2, {"0 or 1 for each axis"});
  expect_run("skipper verify c2c f32 8 spectra", 2, {"needs a convolution"});
  expect_run("skipper bench --in-place c2c f32 8 from=i8", 2, {"in place, the input cannot"});
  expect_run("skipper bench c2c f32 8 load-callback", 2, {"only verify takes callbacks"});
  expect_run("skipper bench --window --quick c2c f32 8", 2, {"--window"});
  expect_run("skipper bench --list /nonexistent.tsv", 2, {"/nonexistent.tsv: No such file"});
  expect_run("skipper explain --device 99 c2c f32 8", 2, {"no device 99"});
  expect_run(two_families + "skipper bench --list /dev/stdin --family c", 2, {"the family \"c\""});
}

TEST(Command, TakesSingleForTheFamilyOfLoneTransforms) {
  const std::string command =
      "skipper bench --dry-run --list '" + test::built("share/skipper/bench/gpu-shapes.tsv") + "'";
  EXPECT_EQ(expect_run(command + " --family single", 0, {"c2c f32 1024\n"}).output,
            expect_run(command + " --family lone", 0, {}).output);
}

TEST(Command, SaysWhenAListOfLengthsLooksLikeOneNumber) {
  expect_run("skipper verify --dry-run c2c f32 16,384", 0, {"c2c f32 16\nc2c f32 384\n", "16,384 is taken for a list"});
}

TEST(Verify, TakesAProblemATokenAListOrASweep) {
  expect_run("skipper verify c2c f32 16x16 batch=2", 0, {"2.53e-07  c2c f32 16x16 batch=2", "1 passed, 0 failed"});
  expect_run("skipper verify real_inverse_len_12_double_op_batch_2_CB", 0,
             {"c2r f64 12 batch=2 load-callback store-callback", "1 passed"});
  expect_run(two_families + "skipper verify --list /dev/stdin --fill 1 --family a", 0, {"64 batch=2048", "2 passed"});
  expect_run("skipper verify --backend cpu -q --random 20 --seed 9 --elements 500 c2c f32 1..5", 0, {"25 passed"});
}

TEST(Verify, DoesNotSucceedWhenAllIsSkipped) {
  expect_run("skipper verify c2c f64 8192x8192x8192", 2, {"it needs", "0 passed, 0 failed, 1 skipped"});
}

TEST(Verify, PrintsTheCommandThatRepeatsAFailure) {
  const auto spoil = [](auto, Arrays<void> output, const Execution&) {
    internal::runtime().fill(output.data, 0, 4, nullptr);
  };
  testing::internal::CaptureStdout();
  const int status = run_verify({.words = {"r2c f32 24 batch=2 misaligned"}}, {.settings = {.after_execution = spoil}});
  const Result failure{status, testing::internal::GetCapturedStdout()};
  EXPECT_EQ(failure.status, 1);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "0 passed, 1 failed", failure.output);
  const std::vector<std::string> command = failure.fields_after("        To repeat: ", "\n");
  ASSERT_EQ(command.size(), 1) << failure.output;
  expect_run(command[0], 0, {"  r2c f32 24 batch=2 misaligned\n", "1 passed"});
}

TEST(Explain, PrintsPassesKernelsAndWorkMemory) {
  expect_run("skipper explain c2c f32 64 batch=8", 0,
             {"c2c f32 64 batch=8\n", "pass 1: ", "kernel: ", "work memory: 0"});
}

TEST(Explain, PlansForADeviceThatIsNotHereWithoutTables) {
  expect_run("skipper explain --arch sm_90 c2c f32 1048576 batch=64", 0,
             {"device: sm_90\n", "relay: passes 1 to 2; 64 chunks"});
  expect_run("skipper explain --arch gfx942 --planning quick rconv f32 64 batch=2 spectra windows=1", 0,
             {"general kernels: ", "window", "real convolve"});
  // Its tables would take 96 GiB.
  expect_run("skipper explain --arch sm_90 c2c f64 2147483647", 0, {"padded from 2147483647"});
  expect_run("skipper explain --arch sm_9 c2c f32 8", 2, {"'sm_9'", " sm_90 ", "for CPUs"});
  expect_run("skipper explain --arch sm_90 --backend cpu c2c f32 8", 2, {"excludes"});
}

TEST(Explain, SaysOfAnArchitectureWhatAPlanOnItSays) {
  const auto passes = [](const std::string& command) {
    const std::string text = expect_run(command + " r2c f32 24x50 batch=3", 0, {"pass 1: "}).output;
    return text.substr(text.find("pass 1: "));
  };
  EXPECT_EQ(passes("skipper explain --arch gfx942"), passes("skipper-emulated gfx942 explain"));
}

TEST(Explain, PrintsExchangesAndBytesOfARank) {
  const std::string command = "skipper explain c2c f64 512x512x512 --ranks 4096 ";
  // Each rank has 2^19 bytes, and keeps a 64th.
  expect_run(command + "--rank 9 --from pencils:2 --to pencils:0", 0,
             {"exchanges: 2\n", "rank 9 sends 516096 bytes to 63 ranks"});
  expect_run(command + "--from 16x16x16", 0, {"exchanges: 4\n"});
  expect_run("skipper explain r2c f32 64 batch=8 --ranks 3 --from batch", 0, {"exchanges: 0\n"});
  expect_run(command + "--rank 4096", 2, {"no rank 4096"});
  expect_run(command + "--from slabs:3", 2, {"the axes are 0 to 2"});
  expect_run(command + "--to 2x2x2", 2, {"does not have 4096 parts"});
  expect_run(command + "--to cubes", 2, {"is not slabs:AXIS"});
  expect_run("skipper explain conv f32 64x64 --ranks 2", 2, {"needs a deferred spectrum"});
}

TEST(Bench, WritesATableWithTheMeansOfEachFamily) {
  const Result result =
      expect_run(two_families + "skipper bench --list /dev/stdin --fill 1 --groups 1 --alone --in-place", 0,
                 {"c2c f32 16 batch=9 columns in-place", "Geometric means"});
  EXPECT_EQ(result.fields_after("all").at(0), "3");
}

TEST(Bench, WritesConsistentTsvBesideAPeer) {
  const Result result = expect_run("skipper bench --backend cpu --tsv - --groups 1 c2c f32 64 batch=500", 0,
                                   {"family\tproblem\tours_us\tFFTW_us\t", "\thipfft\t"});
  const std::vector<std::string> names = result.fields_after("family\t", "\t");
  const std::vector<std::string> values = result.fields_after("-\t", "\t");
  const auto value = [&](const char* name) {
    return std::stod(values.at(std::ranges::find(names, name) - names.begin()));
  };
  const double fastest =
      std::ranges::count(names, "MKL_us") ? std::min(value("FFTW_us"), value("MKL_us")) : value("FFTW_us");
  EXPECT_NEAR(value("speedup"), fastest / value("ours_us"), 0.02 * value("speedup") + 0.001);
  EXPECT_LT(value("error"), 1e-6);
}

TEST(Bench, ReadsItsOwnTsvAsAList) {
  const Result result = expect_run(two_families +
                                       "skipper bench --list /dev/stdin --fill 1 --groups 1 --alone --tsv - | "
                                       "skipper bench --list /dev/stdin --family b --dry-run",
                                   0, {});
  EXPECT_EQ(result.output, "c2c f32 16 batch=9 columns\n");
}

TEST(Bench, TimesExtensionsAndGivesAPeerOnlyWhatItCanExpress) {
  const Result cosines =
      expect_run("skipper bench --backend cpu --groups 1 r2r f32 8x6 bases=dct2,dst1", 0, {"FFTW us"});
  EXPECT_EQ(cosines.output.find("  FFTW: "), std::string::npos) << cosines.output;
  for (const std::string problem :
       {"rconv f32 64 batch=3 in=32 spectra", "c2c f32 64 windows=1", "r2c bf16 64 from=u8"})
    expect_run("skipper bench --backend cpu --groups 1 " + problem, 0, {problem.c_str(), "FFTW: it cannot express"});
  expect_run("skipper bench --quick --groups 1 conv f32 20 batch=3 out=7@2 columns --in-place", 0,
             {"out=7@2 in-place"});
}

TEST(Bench, TimesCuFft) {
  if (internal::runtime().backend() != Backend::cuda || !cufft_peer().make) GTEST_SKIP() << "cuFFT cannot run here";
  const Result result = expect_run("skipper bench --groups 1 c2c,r2c,c2r f32,f16 32x64 batch=4", 0, {"cuFFT us"});
  EXPECT_EQ(result.output.find("  cuFFT: "), std::string::npos) << result.output;
}

TEST(Bench, UsesTheCppInterfaceForWhatHipfftCannotExpress) {
  expect_run("skipper bench --tsv - --groups 1 --alone c2c f32 2x3x4x5 planar-in", 0, {"\tc++\t"});
  expect_run("skipper bench --tsv - --groups 1 --alone c2r f32 axes=6:20:30,8:2:3 loops=2:200:300", 0, {"\thipfft\t"});
}

TEST(Bench, ComparesAWindowAndQuickPlanningWithThePlainPlan) {
  expect_run("skipper bench --window --groups 1 c2c,r2c f32 100 batch=9 in-place", 0, {"plain us"});
  expect_run("skipper bench --quick --groups 1 c2c f32 100 batch=9", 0, {"tuned us"});
}

TEST(Bench, TimesPlans) {
  const Result result =
      expect_run("skipper bench --backend cpu --plans c2c f32 7..9", 0, {"from the disk cache", "met before"});
  EXPECT_EQ(result.fields_after("cold").at(0), "3");
  EXPECT_EQ(result.fields_after("quick r2c 20 to 5136").at(0), "1280");
}

TEST(Bench, SkipsWhatDoesNotFit) {
  expect_run("skipper bench --alone c2c f64 8192x8192x8192", 2, {"skipped: it needs"});
}

TEST(Tune, KeepsAChoiceThatLaterPlansFollow) {
  const std::string file = "export SKIPPER_TUNING_FILE=$(mktemp); trap 'rm \"$SKIPPER_TUNING_FILE\"' EXIT; ";
  const Result tuned =
      expect_run(file + "skipper-emulated sm_90 tune -v --groups 1 c2c f32 4 batch=3 && cat \"$SKIPPER_TUNING_FILE\"",
                 0, {"tuned us", "Kept in ", "skipper tuning 1\nemulated GPU\tc2c f32 4 batch=3\t"});

  // Which candidate won is a matter of timing, so try each.
  std::set<std::string_view> candidates;
  for (const std::string_view word : split(tuned.output)) {
    if (word.starts_with("kernel=") && word != "kernel=") candidates.insert(word);
  }
  std::set<std::string> plans;
  for (const std::string_view candidate : candidates) {
    const std::string keep = fmt::format(
        R"(printf 'skipper tuning 1\nemulated GPU\tc2c f32 4 batch=3\t{}' > "$SKIPPER_TUNING_FILE"; )", candidate);
    plans.insert(expect_run(file + keep + "skipper-emulated sm_90 explain c2c f32 4 batch=3", 0, {"kernel: "}).output);
  }
  EXPECT_GT(plans.size(), 1) << tuned.output;
}

TEST(Tune, RefusesWhatItCannotTimeAndAFileOfAnotherKind) {
  for (const std::string problem : {"conv f32 8", "c2c f32 8 windows=1", "c2c f32 8 load-callback"})
    expect_run("skipper tune " + problem, 2, {"tune takes no", problem.c_str()});
  expect_run("skipper tune --backend cpu c2c f32 8", 2, {"only plans on a GPU"});
  expect_run(R"(file=$(mktemp); trap 'cat "$file"; rm "$file"' EXIT; echo notes > "$file"
    skipper-emulated sm_90 tune --groups 1 --file "$file" c2c f32 4 batch=3)",
             2, {"is not a tuning file", "'\nnotes\n"});
}

TEST(Fronts, PrintUpstreamsLines) {
  for (const std::string program : {"rocfft-bench", "hipfft-bench"}) {
    const Result result = expect_run(program + " --length 64 32 -t 2 -o --precision double -N 3", 0,
                                     {"Token: real_forward_len_64_32_double_op_batch_1_istride_32_1_R_ostride_17_1_HI_"
                                      "idist_2048_odist_1088_ioffset_0_0_ooffset_0_0\n"});
    const std::vector<std::string> times = result.fields_after("Execution gpu time:");
    const std::vector<std::string> rates = result.fields_after("Execution gflops:");
    ASSERT_EQ(times.size(), 4) << result.output;
    ASSERT_EQ(rates.size(), 3);
    EXPECT_EQ(times[3], "ms");
    EXPECT_NEAR(std::stod(rates[2]) * std::stod(times[2]), 2.5 * 2048 * 11 / 1e6, 1e-5);
  }
}

TEST(Fronts, TakeLayoutsAndTokens) {
  const char* token =
      "complex_inverse_len_8_half_op_batch_4_istride_4_CP_ostride_1_CI_idist_1_odist_8_ioffset_3_3_ooffset_0_0";
  expect_run("rocfft-bench --length 8 -t 1 --precision half -o -b 4 --istride 4 --idist 1 --itype 1 --ioffset 3 3 -g 1",
             0, {token, "Execution gpu time"});
  expect_run(fmt::format("hipfft-bench --token {}", token), 0, {token, "Execution gpu time"});
  expect_run("rocfft-bench --token complex_forward_len_8_single_ip_batch_2_CB", 0, {"_CB\n", "Execution gpu time"});
}

TEST(Fronts, RefuseAndSkipAsUpstreamDoes) {
  expect_run("rocfft-bench --token nonsense", 1, {"Unable to parse token.\n"});
  expect_run("rocfft-bench --token complex_forward_len_8_single_ip --length 8", 2, {"excludes"});
  expect_run("hipfft-bench", 2, {"no length"});
  expect_run("rocfft-bench --length 8192 8192 8192", 0, {"SKIPPED: "});
  expect_run("rocfft-bench --length 8192 8192 8192 --no-ignore_runtime_failures", 1, {"SKIPPED: "});
}

}  // namespace
}  // namespace skipper::tools
