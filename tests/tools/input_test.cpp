// Cases, tokens, shape lists and random draws.
#include <filesystem>
#include <map>

#include "base/sizes.hpp"
#include "input/random.hpp"
#include "input/token.hpp"
#include "support/support.hpp"

namespace skipper::tools {
namespace {

std::string problem_of(const char* token) { return skipper::to_string(to_problem(parse_token(token))); }

template <class Parse>
std::string complaint(const Parse& parse) {
  try {
    parse();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_COMPLAINT(call, words) EXPECT_PRED_FORMAT2(testing::IsSubstring, words, complaint([&] { call; }))

std::vector<Shape> shipped_list(const char* name) {
  const auto root = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return read_shape_list(root / "share/skipper/bench" / name);
}

TEST(CaseText, SurvivesARoundTrip) {
  for (const Case& test : random_cases(6, 2000, 1 << 20))
    ASSERT_EQ(parse_case(to_string(test)), test) << to_string(test);
}

TEST(CaseText, ExpandsListsAndRanges) {
  std::vector<std::string> texts;
  for (const Case& test : parse_cases("r2c,c2r f32 7..8 batch=2 own-work")) texts.push_back(to_string(test));
  EXPECT_EQ(texts, (std::vector<std::string>{"r2c f32 7 batch=2 own-work", "c2r f32 7 batch=2 own-work",
                                             "r2c f32 8 batch=2 own-work", "c2r f32 8 batch=2 own-work"}));
  EXPECT_COMPLAINT(parse_cases("c2c f32 9..8"), "is empty");
  EXPECT_COMPLAINT(parse_cases("c2c f32 1..99999999999"), "more than 1000000 problems");
  EXPECT_COMPLAINT(parse_cases("c2c f32 0..3"), "at least 1");
}

TEST(Token, GivesTheProblemThatItDescribes) {
  EXPECT_EQ(problem_of("real_forward_len_64_32_double_op_batch_1_istride_32_1_R_ostride_17_1_HI_idist_2048_odist_1088_"
                       "ioffset_0_0_ooffset_0_0"),
            "r2c f64 64x32");
  EXPECT_EQ(problem_of("real_inverse_len_6_10_half_ip_batch_3"), "c2r f16 6x10 batch=3 in-place");
  EXPECT_EQ(problem_of("complex_inverse_len_8_single_op_batch_5_odist_1_idist_1_ostride_5_CP_istride_5_CI_ooffset_2_2_"
                       "scale_multiGPU_1"),
            "c2c f32 8 batch=5 columns inverse planar-out offsets=0:2 scale=0.1239");
  const Case test = parse_case("complex_forward_len_8_single_ip_batch_1_CB misaligned");
  EXPECT_TRUE(test.load_callback && test.store_callback && test.misaligned);
}

TEST(Token, IsWrittenWithItsDefaults) {
  EXPECT_EQ(
      to_string(Token{.transform = 2, .lengths = {4, 6}, .batch = 2}),
      "real_forward_len_4_6_single_ip_batch_2_istride_8_1_R_ostride_4_1_HI_idist_32_odist_16_ioffset_0_0_ooffset_0_0");
}

TEST(Token, IsRefusedWithTheCause) {
  EXPECT_COMPLAINT(problem_of("complex_sideways_len_8_single_ip"), "\"sideways\" where forward or inverse belongs");
  EXPECT_COMPLAINT(problem_of("complex_forward_len_single_ip"), "not \"single\"");
  EXPECT_COMPLAINT(problem_of("complex_forward_len_8_single_ip_turbo"), "unknown word \"turbo\"");
  EXPECT_COMPLAINT(problem_of("real_forward_len_8_single_op_ostride_1_CI"), "does not suit the output");
  EXPECT_COMPLAINT(problem_of("complex_forward_len_8_single_op_multigpu_2"), "several devices");
  EXPECT_COMPLAINT(problem_of("complex_forward_len_8_single_op_istride_1_CP_ioffset_1_2"), "the same offset");
  EXPECT_COMPLAINT(problem_of("complex_forward_len_4294967296_4294967296_single_op"), "2^63");
}

TEST(ShapeList, ReadsRowsProblemsAndTokens) {
  const std::vector<Shape> expected{{"real", parse_case("c2r f32 16384 batch=8192")},
                                    {"strided", parse_case("c2c f64 32 batch=12 columns")},
                                    {"-", parse_case("c2c f16 8x8 inverse own-work")},
                                    {"-", parse_case("c2c f32 8 in-place")}};
  for (const char* end : {"\n", "\r\n", "\r"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char* line : {"# family kind", "family\tkind\tprecision\tlengths\tbatch\tlayout",
                             "real\tc2r\tf32\t16384\t0\trows", "\t\t", " strided c2c f64 32 12 columns # note",
                             "c2c f16 8x8 inverse own-work", "complex_forward_len_8_single_ip_batch_1"}) {
      text.append(line).append(end);
    }
    EXPECT_EQ(parse_shape_list(text), expected);
  }
  EXPECT_EQ(parse_shape_list("Family Kind Precision Lengths Batch LAYOUT\nconv rconv f32 1024 0 rows", 1).at(0).test,
            parse_case("rconv f32 1024 batch=256"));
  EXPECT_EQ(parse_shape_list("a c2c f64 1000000 0 rows", 1).at(0).test, parse_case("c2c f64 1000000"));
}

TEST(ShapeList, NamesTheLineThatIsWrong) {
  EXPECT_COMPLAINT(parse_shape_list("# heading\r\n\r\na c2c f32 8 1 diagonal"), "line 3: the layout must be");
  EXPECT_COMPLAINT(parse_shape_list("a,c2c,f32,8,1,rows"), "line 1: a row has 6 fields");
  EXPECT_COMPLAINT(parse_shape_list("a c2c f32 8 1,024 rows"), "not \"1,024\"");
  EXPECT_COMPLAINT(parse_shape_list("a c2c f32 0 0 rows"), "at least 1");
  EXPECT_COMPLAINT(parse_shape_list("dct f32 8"), "starts with its kind, not \"dct\"");
  EXPECT_COMPLAINT(parse_shape_list("family kind precision batch lengths layout"), "line 1: the columns must be");
  EXPECT_COMPLAINT(parse_shape_list("# nothing"), "no problem");
  EXPECT_COMPLAINT(read_shape_list("/nonexistent/shapes.tsv"), "/nonexistent/shapes.tsv: No such file");
}

TEST(ShapeList, ThoseOfTheBenchmarkAreWhole) {
  EXPECT_EQ(shipped_list("cpu-shapes.tsv").size(), 27);
  EXPECT_EQ(shipped_list("feature-shapes.txt").at(1).test, parse_case("r2r f32 256 batch=524288 bases=dct2"));
  const std::vector<Shape> shapes = shipped_list("gpu-shapes.tsv");
  EXPECT_EQ(std::ranges::count(shapes, "short", &Shape::family), 14);
  EXPECT_EQ(shapes.at(2).test, parse_case("c2c f64 24 batch=1398101"));
}

TEST(RandomCases, CoverEveryFeature) {
  std::map<std::string, int> counts;
  for (const Case& test : random_cases(1, 300, 1 << 16)) {
    const Problem& problem = test.problem;
    ASSERT_LE(product(problem.axes) * product(problem.loops), 1 << 16);
    const std::string text = to_string(test);
    for (const char* word :
         {"c2c", "r2c", "c2r", "f16", "f32", "f64", ":-", "inverse", "in-place", "planar-in", "planar-out",
          "offsets=", "scale=", "overwrite", "load-callback", "store-callback", "own-work", "misaligned", "reversed"}) {
      counts[word] += text.find(word) != std::string::npos;
    }
    counts["rank above 3"] += problem.axes.size() > 3;
    counts["several loops"] += problem.loops.size() > 1;
    counts["overlapping input"] += !is_nested(array_of(problem, Side::input));
    counts["a large prime"] += !is_smooth(product(problem.axes), 13);
  }
  for (const auto& [feature, count] : counts) EXPECT_GE(count, 4) << feature;
}

TEST(RandomCases, CoverEveryExtension) {
  std::string text;
  for (const Case& test : random_cases(1, 200, 1 << 16, Variety::extended)) text += to_string(test) + "\n";
  for (const char* word :
       {"c2c",      "r2c",      "c2r",         "\nconv",  "rconv",    "dct1",         "dct2",    "dct3",
        "dct4",     "dst1",     "dst2",        "dst3",    "dst4",     "r2hc",         "hc2r",    "dht",
        " bf16",    " in=",     " out=",       "@-",      "from=f16", "from=bf16",    "from=i8", "from=u8",
        "from=i16", "from=u16", "windows=0,1", "spectra", "in-place", "load-callback"}) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, word, text);
  }
}

TEST(RandomShapes, KeepTheBasesAndTheProportionsOfSpans) {
  for (const Shape& shape : random_shapes(1, 20, {{"-", parse_case("r2r f32 1000 bases=dst4 in=500 from=i8")}})) {
    const Axis& axis = shape.test.problem.axes.at(0);
    EXPECT_EQ(axis.basis, Basis::dst4);
    EXPECT_EQ(axis.input.count, axis.length / 2);
    EXPECT_EQ(parse_case(to_string(shape.test)).problem.input_precision, Precision::i8);
  }
}

TEST(RandomCases, FollowTheSeed) {
  EXPECT_EQ(random_cases(7, 5, 1000).back(), random_cases(7, 50, 1000)[4]);
  EXPECT_NE(random_cases(7, 5, 1000), random_cases(8, 5, 1000));
}

TEST(RandomShapes, KeepToTheirFamilies) {
  std::map<std::string, int> counts;
  int in_place = 0;
  for (const auto& [family, test, tuning] : random_shapes(1, 180, shipped_list("gpu-shapes.tsv"))) {
    const Problem& problem = test.problem;
    SCOPED_TRACE(family + ": " + to_string(test));
    ++counts[family];
    in_place += is_in_place(problem);
    EXPECT_EQ(is_smooth(product(problem.axes), 13), family != "prime");
    EXPECT_EQ(problem.precision == Precision::f16, family == "half");
    EXPECT_EQ(problem.axes.back().input_stride > 1, family == "strided");
    EXPECT_LT(product(problem.axes) * product(problem.loops) * scalar_bytes(problem.precision), int64_t{3} << 30);
  }
  EXPECT_EQ(counts.size(), 9);
  for (const auto& [family, count] : counts) EXPECT_EQ(count, 20) << family;
  EXPECT_NEAR(in_place, 90, 30);
}

}  // namespace
}  // namespace skipper::tools
