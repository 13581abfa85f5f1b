// rocFFT's layouts, and the status that each kind of bad input gets.
#include <rocfft/rocfft-version.h>

#include <limits>

#include "harness.hpp"

namespace skipper::test {
namespace {

using Sizes = std::vector<size_t>;

/// The arguments of rocfft_plan_create and of its description. Empty lists are passed as null.
struct Arguments {
  rocfft_transform_type type = rocfft_transform_type_complex_forward;
  rocfft_result_placement placement = rocfft_placement_notinplace;
  rocfft_precision precision = rocfft_precision_single;
  Sizes lengths{8, 6};
  size_t batch = 2;
  rocfft_array_type in_type = rocfft_array_type_unset;
  rocfft_array_type out_type = rocfft_array_type_unset;
  Sizes in_offsets{}, out_offsets{};
  Sizes in_strides{}, out_strides{};
  size_t in_distance = 0, out_distance = 0;

  rocfft_status create(rocfft_plan* plan) const {
    const auto list = [](const Sizes& sizes) { return sizes.empty() ? nullptr : sizes.data(); };
    const auto count = [&](const Sizes& strides) { return strides.empty() ? lengths.size() : strides.size(); };
    const Description description = new_description();
    EXPECT_OK(rocfft_plan_description_set_data_layout(
        description, in_type, out_type, list(in_offsets), list(out_offsets), count(in_strides), list(in_strides),
        in_distance, count(out_strides), list(out_strides), out_distance));
    return rocfft_plan_create(plan, placement, type, precision, lengths.size(), list(lengths), batch, description);
  }
};

AssertionResult means(const Arguments& arguments, const std::string& text) {
  RocfftPlan plan;
  const AssertionResult created = gives(rocfft_status_success, arguments.create(&plan));
  return created ? computes(plan, text) : created;
}

AssertionResult is_refused(const Arguments& arguments, rocfft_status expected, std::string_view words) {
  auto* plan = reinterpret_cast<rocfft_plan>(1);
  const rocfft_status status = arguments.create(&plan);
  EXPECT_EQ(plan, nullptr);
  return gives(expected, status, words);
}

constexpr auto in_place = rocfft_placement_inplace;
constexpr auto real_forward = rocfft_transform_type_real_forward;
constexpr auto real_inverse = rocfft_transform_type_real_inverse;
constexpr auto planar = rocfft_array_type_complex_planar;

TEST(Rocfft, NullStridesAndZeroDistancesMeanPackedData) {
  EXPECT_TRUE(means({}, "c2c f32 6x8 batch=2"));
  EXPECT_TRUE(means({.type = rocfft_transform_type_complex_inverse, .placement = in_place},
                    "c2c f32 6x8 batch=2 inverse in-place"));
  EXPECT_TRUE(
      means({.type = real_forward, .precision = rocfft_precision_double}, "r2c f64 axes=6:8:5,8:1:1 loops=2:48:30"));
  EXPECT_TRUE(means({.type = real_forward, .placement = in_place}, "r2c f32 axes=6:10:5,8:1:1 loops=2:60:30 in-place"));
  EXPECT_TRUE(means({.type = real_inverse, .placement = in_place, .precision = rocfft_precision_half, .lengths = {7}},
                    "c2r f16 axes=7:1:1 loops=2:4:8 in-place"));
  EXPECT_TRUE(means({.batch = 1, .in_distance = 1, .out_distance = 1}, "c2c f32 6x8"));
}

TEST(Rocfft, ADefaultDistanceFollowsTheLastListedStride) {
  EXPECT_TRUE(means({.in_strides = {2, 20}}, "c2c f32 axes=6:20:8,8:2:1 loops=2:120:48"));
  EXPECT_TRUE(means({.in_strides = {6, 1}}, "c2c f32 axes=6:1:8,8:6:1 loops=2:6:48"));
  EXPECT_TRUE(means({.type = real_forward, .lengths = {8}, .in_strides = {2}, .out_strides = {3}},
                    "r2c f32 axes=8:2:3 loops=2:16:15"));
}

TEST(Rocfft, TakesPlanarArraysOffsetsAndAScale) {
  for (const char* text :
       {"c2c f32 6x8 planar-in offsets=3:5", "c2c f64 6x8 planar-in planar-out in-place scale=-2",
        "r2c f32 30 batch=3 planar-out offsets=1:2", "c2r f16 5x6 planar-in scale=0.25", "c2c f32 9 scale=0"}) {
    EXPECT_TRUE(rocfft_computes(text));
  }
}

TEST(Rocfft, EachPlanarArrayHasItsOwnOffset) {
  RocfftPlan plan;
  ASSERT_OK(
      (Arguments{.in_type = planar, .out_type = planar, .in_offsets = {2, 9}, .out_offsets = {4, 1}}.create(&plan)));
  Trial trial("c2c f32 6x8 batch=2 planar-in planar-out offsets=2:4");
  trial.input()[1] = static_cast<float*>(trial.input()[1]) - 7;
  trial.output()[1] = static_cast<float*>(trial.output()[1]) + 3;
  ASSERT_OK(trial.execute(plan));
  EXPECT_TRUE(trial.is_right());
}

TEST(Rocfft, ALaterLayoutKeepsWhatItLeavesOut) {
  const Description description = new_description();
  const size_t length = 8, stride = 3;
  constexpr auto unset = rocfft_array_type_unset;
  ASSERT_OK(rocfft_plan_description_set_data_layout(description, planar, planar, nullptr, nullptr, 1, &stride, 40, 0,
                                                    nullptr, 0));
  ASSERT_OK(rocfft_plan_description_set_data_layout(description, unset, unset, nullptr, nullptr, 1, nullptr, 0, 0,
                                                    nullptr, 9));
  RocfftPlan plan;
  ASSERT_OK(rocfft_plan_create(&plan, rocfft_placement_notinplace, rocfft_transform_type_complex_forward,
                               rocfft_precision_single, 1, &length, 2, description));
  EXPECT_TRUE(computes(plan, "c2c f32 axes=8:3:1 loops=2:40:9"));
}

TEST(Rocfft, StridesChangeNoBitAtLength8) {
  std::vector<std::vector<Complex>> results;
  for (const size_t stride : {1, 2, 4}) {
    std::vector<Complex> values(32);
    for (size_t i = 0; i < 8; ++i) values[i * stride] = {1.0f / (i + 1), std::sqrt(i + 2.0f)};
    const DeviceArray input(values), output(std::vector<Complex>(8));
    void *in = input.data(), *out = output.data();
    ASSERT_OK(rocfft_execute(rocfft_plan_for("c2c f32 axes=8:" + std::to_string(stride) + ":1"), &in, &out, nullptr));
    results.push_back(output.read());
    EXPECT_EQ(results.back(), results.front());
  }
}

TEST(Rocfft, PrintsAPlan) {
  const RocfftPlan plan = rocfft_plan_for("r2c f64 6x8 batch=3 offsets=1:2");
  testing::internal::CaptureStdout();
  EXPECT_OK(rocfft_plan_get_print(plan));
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "precision: double\ntransform type: real_forward\nresult placement: not in-place\ninput array type: real\n"
            "output array type: hermitian_interleaved\ndimensions: 2\nlengths: 8 6\nbatch size: 3\ninput offset: 1\n"
            "output offset: 2\ninput strides: 1 8\noutput strides: 1 5\ninput distance: 48\noutput distance: 30\n"
            "scale factor: 1\n");
}

TEST(Rocfft, GivesItsVersion) {
  char text[30];
  ASSERT_OK(rocfft_get_version_string(text, sizeof text));
  EXPECT_TRUE(std::string_view(text).starts_with("1.0." + std::to_string(rocfft_version_patch) + "."));
  EXPECT_EQ(rocfft_get_version_string(text, std::strlen(text)), rocfft_status_invalid_arg_value);
  EXPECT_EQ(rocfft_get_version_string(nullptr, 30), rocfft_status_failure);
}

TEST(RocfftErrors, OfPlanCreation) {
  constexpr size_t huge = std::numeric_limits<size_t>::max();
  EXPECT_TRUE(is_refused({.lengths = {}}, rocfft_status_invalid_dimensions, "0 dimensions"));
  EXPECT_TRUE(is_refused({.lengths = {2, 2, 2, 2}}, rocfft_status_invalid_dimensions, "4 dimensions"));
  EXPECT_TRUE(is_refused({.lengths = {8, 0}}, rocfft_status_invalid_arg_value, "length is 0"));
  EXPECT_TRUE(is_refused({.batch = 0}, rocfft_status_invalid_arg_value, "batch"));
  EXPECT_TRUE(is_refused({.lengths = {huge, huge}}, rocfft_status_invalid_arg_value, "more than"));
  EXPECT_TRUE(is_refused({.in_strides = {1, huge}}, rocfft_status_invalid_arg_value, "reach"));
  EXPECT_TRUE(
      is_refused({.precision = static_cast<rocfft_precision>(3)}, rocfft_status_invalid_arg_value, "precision"));
  EXPECT_TRUE(is_refused({.in_strides = {1}}, rocfft_status_invalid_strides, "input needs 2 strides"));
  EXPECT_TRUE(is_refused({.out_strides = {1, 8, 48, 96}}, rocfft_status_invalid_strides, "output needs 2 strides"));
  EXPECT_TRUE(is_refused({.out_strides = {1, 4}}, rocfft_status_invalid_strides, "coincide"));
  EXPECT_TRUE(is_refused({.placement = in_place, .in_strides = {1, 4}, .out_strides = {1, 4}},
                         rocfft_status_invalid_strides, "coincide"));
  EXPECT_TRUE(is_refused({.in_offsets = {huge}}, rocfft_status_invalid_offset, "offset"));
  EXPECT_TRUE(is_refused({.placement = in_place, .in_type = planar, .out_type = planar, .in_offsets = {0, 1}},
                         rocfft_status_invalid_offset, "in place"));

  const size_t length = 8;
  RocfftPlan plan;
  const auto create = [](rocfft_plan* place, const size_t* lengths) {
    return rocfft_plan_create(place, in_place, real_forward, rocfft_precision_single, 1, lengths, 1, nullptr);
  };
  EXPECT_TRUE(gives(rocfft_status_invalid_arg_value, create(nullptr, &length), "plan is null"));
  EXPECT_TRUE(gives(rocfft_status_invalid_arg_value, create(&plan, nullptr), "lengths is null"));
}

TEST(RocfftErrors, OfEveryPairOfArrayTypes) {
  // Digits are array types, input then output, in which 5 is unset.
  const std::string pairs[4][2] = {{"00 05 50 55 11", "00 01 05 10 11 15 50 51 55"},
                                   {"00 05 50 55 11", "00 01 05 10 11 15 50 51 55"},
                                   {"23 25 53 55", "23 24 25 53 54 55"},
                                   {"32 35 52 55", "32 35 42 45 52 55"}};
  for (int index = 0; index < 4 * 2 * 36; ++index) {
    const int type = index / 72, placement = index / 36 % 2, in = index / 6 % 6, out = index % 6;
    const bool valid = contains(pairs[type][placement], std::to_string(in) + std::to_string(out));
    RocfftPlan plan;
    const Arguments arguments{.type = static_cast<rocfft_transform_type>(type),
                              .placement = static_cast<rocfft_result_placement>(placement),
                              .lengths = {8},
                              .in_type = static_cast<rocfft_array_type>(in),
                              .out_type = static_cast<rocfft_array_type>(out)};
    EXPECT_EQ(arguments.create(&plan), valid ? rocfft_status_success : rocfft_status_invalid_array_type) << index;
  }
}

TEST(RocfftErrors, OfNullHandlesAndResults) {
  constexpr auto unset = rocfft_array_type_unset;
  size_t bytes = 0;
  void* pointer = &bytes;
  for (const rocfft_status status :
       {rocfft_plan_description_create(nullptr), rocfft_execution_info_create(nullptr), rocfft_plan_get_print(nullptr),
        rocfft_plan_description_set_data_layout(nullptr, unset, unset, nullptr, nullptr, 0, nullptr, 0, 0, nullptr, 0),
        rocfft_plan_description_set_scale_factor(nullptr, 1),
        rocfft_plan_description_set_load_callback(nullptr, "f", pointer, 1, 0),
        rocfft_plan_description_set_store_callback(nullptr, "f", pointer, 1, 0),
        rocfft_plan_get_work_buffer_size(rocfft_plan_for("c2c f32 8"), nullptr),
        rocfft_execution_info_set_stream(nullptr, nullptr), rocfft_execution_info_set_work_buffer(nullptr, pointer, 1),
        rocfft_execution_info_set_load_callback(nullptr, &pointer, nullptr, 0),
        rocfft_execution_info_set_store_callback(nullptr, &pointer, nullptr, 0),
        rocfft_execution_info_set_load_callback_data(nullptr, &pointer, 1),
        rocfft_execution_info_set_store_callback_data(new_info(), nullptr, 1), rocfft_cache_serialize(nullptr, &bytes),
        rocfft_cache_serialize(&pointer, nullptr), rocfft_cache_deserialize(nullptr, 1),
        rocfft_cache_deserialize(pointer, 0)}) {
    EXPECT_EQ(status, rocfft_status_invalid_arg_value);
  }
  EXPECT_EQ(rocfft_plan_get_work_buffer_size(nullptr, &bytes), rocfft_status_failure);
  EXPECT_OK(rocfft_plan_destroy(nullptr));
  EXPECT_OK(rocfft_plan_description_destroy(nullptr));
  EXPECT_OK(rocfft_execution_info_destroy(nullptr));
  EXPECT_OK(rocfft_cache_buffer_free(nullptr));
}

TEST(RocfftErrors, OfSettings) {
  constexpr auto invalid = rocfft_status_invalid_arg_value;
  const Description description = new_description();
  const Info info = new_info();
  void* code = &code;
  EXPECT_TRUE(gives(invalid, rocfft_plan_description_set_scale_factor(description, NAN), "scale"));
  EXPECT_TRUE(gives(invalid, rocfft_plan_description_set_scale_factor(description, -INFINITY), "scale"));
  for (const auto set : {rocfft_plan_description_set_load_callback, rocfft_plan_description_set_store_callback}) {
    EXPECT_TRUE(gives(invalid, set(description, "f", code, 1, 4), "shared memory"));
    for (const char* name : {"", "1f", "f(){}", "ns::f"})
      EXPECT_TRUE(gives(invalid, set(description, name, code, 1, 0), "identifier"));
    EXPECT_OK(set(description, "_f1", code, 1, 0));
    EXPECT_OK(set(description, nullptr, code, 1, 0));
    EXPECT_OK(set(description, "f", nullptr, 1, 0));
    EXPECT_OK(set(description, "f", code, 0, 0));
  }
  EXPECT_TRUE(gives(invalid, rocfft_execution_info_set_load_callback(info, &code, nullptr, 4), "shared memory"));
  EXPECT_TRUE(gives(invalid, rocfft_execution_info_set_store_callback(info, &code, nullptr, 4), "shared memory"));
  EXPECT_EQ(rocfft_execution_info_set_work_buffer(info, nullptr, 1), rocfft_status_invalid_work_buffer);
  EXPECT_TRUE(computes(rocfft_plan_for("c2c f32 8", description), "c2c f32 8", info));
}

TEST(RocfftErrors, OfExecutionTouchNothing) {
  const std::string text = "c2c f32 8 planar-out";
  const RocfftPlan plan = rocfft_plan_for(text);
  Trial trial(text);
  void* half_given[] = {trial.output()[0], nullptr};
  constexpr auto invalid = rocfft_status_invalid_arg_value;
  EXPECT_TRUE(gives(rocfft_status_failure, trial.execute(rocfft_plan{}), "plan is null"));
  EXPECT_TRUE(gives(invalid, rocfft_execute(plan, nullptr, trial.output(), nullptr), "in_buffer"));
  EXPECT_TRUE(gives(invalid, rocfft_execute(plan, trial.input(), nullptr, nullptr), "out_buffer"));
  EXPECT_TRUE(gives(invalid, rocfft_execute(plan, half_given + 1, trial.output(), nullptr), "input pointer is null"));
  EXPECT_TRUE(gives(invalid, rocfft_execute(plan, trial.input(), half_given, nullptr), "imaginary"));

  const Info info = new_info();
  ASSERT_OK(rocfft_execution_info_set_load_callback_data(info, half_given, 2));
  EXPECT_TRUE(gives(rocfft_status_failure, trial.execute(plan, info), "one data pointer"));
  ASSERT_OK(rocfft_execution_info_set_load_callback_data(info, nullptr, 0));
  ASSERT_OK(rocfft_execution_info_set_load_callback(info, half_given, nullptr, 0));
  EXPECT_TRUE(gives(rocfft_status_failure, trial.execute(plan, info), "planar"));
  EXPECT_TRUE(trial.is_untouched());

  ASSERT_OK(rocfft_execution_info_set_load_callback(info, nullptr, nullptr, 0));
  ASSERT_OK(rocfft_execution_info_set_work_buffer(info, half_given, 1));  // Ignored: the plan needs none.
  ASSERT_OK(trial.execute(plan, info));
  EXPECT_TRUE(trial.is_right());
}

}  // namespace
}  // namespace skipper::test
