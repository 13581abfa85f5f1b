// Cases, tokens, shape lists and random draws.
#include <map>

#include "base/sizes.hpp"
#include "input/random.hpp"
#include "input/token.hpp"
#include "support/fresh_process.hpp"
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

std::vector<Shape> shipped_list(const std::string& name) {
  return read_shape_list(test::built("share/skipper/bench/" + name));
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

TEST(CaseText, TakesAListOfLengthsAndTypedSpellings) {
  EXPECT_EQ(parse_cases("c2c f32 8,16x4, 3..4"), (std::vector{parse_case("c2c f32 8"), parse_case("c2c f32 16x4"),
                                                              parse_case("c2c f32 3"), parse_case("c2c f32 4")}));
  for (const char* typed :
       {"C2C F32 8X16 BATCH=2", "c2c f32 8 x 16 batch=2", "c2c\u00A0f32 8×16 batch=2", "c2c f32 8*16 batch=2"})
    EXPECT_EQ(parse_cases(typed), std::vector{parse_case("c2c f32 8x16 batch=2")}) << typed;
  EXPECT_COMPLAINT(parse_cases("c2c f32 1,024"), "\"1,024\" are ambiguous");
}

TEST(CaseText, BlamesTheWordThatIsWrong) {
  EXPECT_COMPLAINT(parse_cases("c2c i8 64"), "'i8' is not one of f16, f32, f64, bf16");
  EXPECT_COMPLAINT(parse_cases("c2c f32 8x"), "'8x' lacks a number");
  EXPECT_COMPLAINT(parse_cases("c2c f32 8 batch="), "'batch=' needs a value");
  EXPECT_COMPLAINT(problem_of("real_forward_len_8_single_op_ostride_1_CI"), "0 (CI) does not suit");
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
  EXPECT_COMPLAINT(parse_shape_list("a c2c f32 0 0 rows"), "at least 1");
  EXPECT_COMPLAINT(parse_shape_list("dct f32 8"), "starts with its kind, not \"dct\"");
  EXPECT_COMPLAINT(parse_shape_list("# nothing"), "no problem");
  EXPECT_COMPLAINT(read_shape_list("/nonexistent/shapes.tsv"), "/nonexistent/shapes.tsv: No such file");
}

TEST(ShapeList, IsTheSameHoweverItWasSavedOrTyped) {
  const std::vector<Shape> clean = parse_shape_list("a c2c f32 8x16x64 4 rows\nb r2c f64 1024 1024 columns");
  for (const char* text : {
           "a,c2c,f32,8x16x64,4,rows\nb,r2c,f64,1024,1024,columns",
           "sep=;\r\na;c2c;f32;8,16,64;4,0;rows;;\r\n;;;;;;\r\nb;r2c;f64;1024,00;1\u00A0024;columns;;\r\n",
           "a;c2c;f32;8\xD7"
           "16\xD7"
           "64;4;rows\nb;r2c;f64;1024;1\xA0"
           "024;columns",
           "\"a\",\"c2c\",\"f32\",\"8,16,64\",\"4\",\"rows\"\n\"# so, \"\"b\"\"\",,\nb, r2c, f64, 1024, 1024, columns "
           "# why",
           "a\tC2C\tF32\t8 X 16 X 64\t4.0\tROWS\t\t\nb\tR2C\tF64\t1024.0\t1.024E+03\tColumns",
           "a\u00A0c2c\u00A0f32 8×16 × 64 4 rows\nb\tr2c f64 1024\t1024 columns",
           "a c2c f32 8, 16, 64 4 rows\nb r2c f64 1024 1024 columns",
           "Shapes of May,,,,,\n\n,a,c2c,f32,\"(8, 16, 64)\",4,rows\n,b,r2c,f64,1024,1024,columns",
           "The c2c runs\nLayout;Batch size;Lengths (slowest first);Note;Precision;Kind;# Family\n"
           "rows;4;8 16 64;\"two\nlines; #3\";f32;c2c;a\ncolumns;1024;1024;#N/A;f64;r2c;b",
           "# "
           "family\tkind\tprecision\tbatch\tlengths\tlayout\na\tc2c\tf32\t4\t8x16x64\trows\nb\tr2c\tf64\t1024\t1024\tco"
           "lumns",
           "family kind precision lengths batch layout us\na c2c f32 8x16x64 4 rows 9.6\nb r2c f64 1024 1024 columns -",
           "# Device: any\nfamily\tproblem\tours_us\tnote\na\tc2c f32 8x16x64 batch=4\t1.5\t\n"
           "b\tr2c f64 1024 batch=1024 columns\t-\tskipped: a, b; c",
           "```\n| family | kind | precision | lengths | batch | layout |\n|---|:-:|---|---|---|---|\n"
           "| a | c2c | f32 | 8x16x64 | 4 | rows |\n| b | r2c | f64 | 1024 | 1024 | columns |\n```",
       }) {
    std::vector<Shape> shapes;
    EXPECT_EQ(complaint([&] { shapes = parse_shape_list(text); }), "no error") << text;
    EXPECT_EQ(shapes, clean) << text;
  }
}

TEST(ShapeList, ReadsUtf16InEitherByteOrder) {
  std::string little;
  std::string big;
  for (const char16_t unit : std::u16string_view(u"\uFEFFé\tc2c\tf32\t8×4\t2\trows\r\n")) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  const std::vector<Shape> expected{{"é", parse_case("c2c f32 8x4 batch=2")}};
  EXPECT_EQ(parse_shape_list(little), expected);
  EXPECT_EQ(parse_shape_list(big), expected);
  EXPECT_COMPLAINT(parse_shape_list(little + "x"), "UTF-16 is broken");
  EXPECT_COMPLAINT(parse_shape_list(little.substr(2)), "byte-order mark");
}

TEST(ShapeList, TakesFewerColumnsAndProblemsInCells) {
  for (const auto& [text, problem] : std::map<std::string, std::string>{
           {"kind,precision,lengths\nc2c,f32,\"8,16\"", "c2c f32 8x16"},
           {"c2c f32 8 4 columns", "c2c f32 8 batch=4 columns"},
           {"\tr2c\tf32\t8\t1,048,576\tinplace", "r2c f32 8 batch=1048576 in-place"},
           {"\"r2r f32 8x8 bases=dct2,dst1\",,", "r2r f32 8x8 bases=dct2,dst1"},
           {"problem\nr2r f32 8x8 bases=dct2,dst1;;", "r2r f32 8x8 bases=dct2,dst1"},
           {"A title\nR2R F32 8 x 8 bases=dct2,dst1,,", "r2r f32 8x8 bases=dct2,dst1"},
           {"c2c;f32;8;inverse", "c2c f32 8 inverse"},
           {"complex_forward_len_8_single_ip;;", "c2c f32 8 in-place"},
       }) {
    std::vector<Shape> shapes;
    EXPECT_EQ(complaint([&] { shapes = parse_shape_list(text); }), "no error") << text;
    EXPECT_EQ(shapes, (std::vector<Shape>{{"-", parse_case(problem)}})) << text;
  }
  EXPECT_EQ(parse_shape_list("a c2c f32 128,128 1 rows\na c2c f32 8,16 1 rows").at(0).test,
            parse_case("c2c f32 128x128"));
}

TEST(ShapeList, OfPlainRowsTakesAnyFamilyAndAnyComment) {
  for (const std::string family : {"\"a\"", "\"a", "a,b;c", "c2c", "sep=;", "```", "a\u00A0b", "\xE9"}) {
    EXPECT_EQ(parse_shape_list("# kind, precision, lengths\n" + family + " c2c f32 8 2 rows"),
              (std::vector<Shape>{{family, parse_case("c2c f32 8 batch=2")}}));
  }
}

TEST(ShapeList, NamesWhatIsAmbiguous) {
  for (const auto& [text, words] : std::map<std::string, const char*>{
           {"a c2c f32 8 1,024 rows", "line 1: the batch \"1,024\" is ambiguous"},
           {"a c2c f32 8 1.000 rows", "\"1.000\" is ambiguous"},
           {"a c2c f32 8 1.05E+06 rows", "may be rounded"},
           {"a c2c f32 8 4.5 rows", "not \"4.5\""},
           {"a;c2c;f32;8;#REF!;rows", "not \"#REF!\""},
           {"a;c2c;f32;8;;rows", "nothing in the column \"batch\""},
           {"a c2c f32 16,384 1 rows", "\"16,384\" are ambiguous"},
           {"a;c2c;f32;16 384;1;rows", "\"16 384\" are ambiguous"},
           {"a c2c f32 8,16 1 rows\na c2c f32 1,024 1 rows", "line 2: the lengths \"1,024\" are ambiguous"},
           {"a c2c f32 8x1,024 1 rows", "\"1,024\" is ambiguous"},
           {"c2c f32 8,16,64", "'8,16,64' are ambiguous"},
           {"a,c2c,f32,8,16,1,rows", "needs quotes"},
           {"a,c2c,f32,8,1,rows,inverse", "other columns need a heading"},
           {"# family kind precision batch lengths layout\na c2c f32 4 8 rows", "line 1: the columns are ambiguous"},
           {"group,type,prec,count,size,order\na,c2c,f32,4,8,rows", "line 1: the columns are ambiguous"},
           {"kind,precision,lengths,count\nc2c,f32,8,4", "\"count\" may be it"},
           {"kind,precision,lengths,batch,batch", "two columns \"batch\""},
           {"kind,precision,lengths,batch,direction", "\"direction\" would be ignored"},
           {"kind,precision,lengths,batch,how\nc2c,f32,8,4,columns", "\"columns\" would be ignored"},
           {"a,c2c,f32,8,1,rows\nb,c2x,f32,8,1,rows", "line 2: the kind must be"},
           {"b,c2x,f32,8,1,rows\na,c2c,f32,8,1,rows", "line 1: the kind must be"},
           {"a,c2c,f32,8,1,rows\nTotal,,,,1,", "line 2: the row has nothing in the column \"kind\""},
           {"kind,precision,lengths,batch,note\nc2c,f32,8,1,\"\nc2c,f32,9,1,\"", "line 2: a quote is not closed"},
       }) {
    EXPECT_COMPLAINT(parse_shape_list(text), words);
  }
}

TEST(ShapeList, ThoseOfTheBenchmarkAreWhole) {
  EXPECT_EQ(shipped_list("cpu-shapes.tsv").size(), 69);
  EXPECT_EQ(shipped_list("field-shapes.tsv").size(), 360);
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
