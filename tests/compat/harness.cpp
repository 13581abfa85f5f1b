#include "harness.hpp"

#include <fstream>
#include <sstream>

#include "api/kernels.hpp"
#include "base/sizes.hpp"
#include "emulator/emulator.hpp"

namespace skipper::test {
namespace {

bool emulated = false;

template <class Plan, class... Extra>
AssertionResult run_trial(const std::string& text, Plan plan, Extra... extra) {
  Trial trial(text);
  if (const int status = trial.execute(plan, extra...)) {
    return testing::AssertionFailure() << text << ": status " << status << ", " << skipper_last_error();
  }
  return trial.is_right();
}

}  // namespace

Backend backend() { return internal::runtime().backend(); }
bool is_emulated() { return emulated; }
std::size_t compilations() { return emulated ? emulator::kernel_count() : internal::compilation_count(); }

AssertionResult gives(int expected, int status, std::string_view words) {
  if (status == expected && contains(skipper_last_error(), words)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ", last error '" << skipper_last_error() << "'";
}

Description new_description() {
  Description description;
  EXPECT_OK(rocfft_plan_description_create(&description));
  return description;
}

Info new_info(hipStream_t stream) {
  Info info;
  EXPECT_OK(rocfft_execution_info_create(&info));
  EXPECT_OK(rocfft_execution_info_set_stream(info, stream));
  return info;
}

Handle new_handle() {
  Handle handle;
  EXPECT_OK(hipfftCreate(&handle));
  return handle;
}

Stream new_stream() {
  Stream stream;
  EXPECT_OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

Trial::Trial(const std::string& text)
    : case_(tools::parse_case(text)), rig_(case_), before_(rig_.prepare(0)), memory_(before_) {
  const auto [input, output, execution] = rig_.arguments(memory_.data());
  input_[0] = const_cast<void*>(input.data);
  input_[1] = const_cast<void*>(input.imaginary);
  output_[0] = output.data;
  output_[1] = output.imaginary;
  load_data_ = execution.load_data;
  store_data_ = execution.store_data;
}

rocfft_status Trial::execute(rocfft_plan plan, rocfft_execution_info info) {
  return rocfft_execute(plan, input_, tools::is_in_place(problem()) ? nullptr : output_, info);
}

hipfftResult Trial::execute(hipfftHandle plan) {
  const auto call =
      [&]<class In, class Out, class... Rest>(hipfftResult (*function)(hipfftHandle, In*, Out*, Rest...)) {
        return function(plan, static_cast<In*>(input_[0]), static_cast<Out*>(output_[0]),
                        Rest(tools::is_inverse(problem()) ? HIPFFT_BACKWARD : HIPFFT_FORWARD)...);
      };
  if (problem().precision == Precision::f16) return call(hipfftXtExec);
  const bool single = problem().precision == Precision::f32;
  if (problem().kind == Kind::r2c) return single ? call(hipfftExecR2C) : call(hipfftExecD2Z);
  if (problem().kind == Kind::c2r) return single ? call(hipfftExecC2R) : call(hipfftExecZ2D);
  return single ? call(hipfftExecC2C) : call(hipfftExecZ2Z);
}

AssertionResult Trial::is_right() const {
  const std::vector<std::byte> after = memory_.read();
  const tools::Values result = rig_.output_values(after);
  const tools::Values reference = tools::reference_transform(problem(), tools::input_values(case_));
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const auto expected = reference[i] * static_cast<long double>(problem().scale);
    error += std::norm(result[i] - expected);
    size += std::norm(expected);
  }
  const std::string damage = rig_.find_damage(after);
  if (std::sqrt(error) <= tools::error_bound(problem()) * std::sqrt(size) && damage.empty())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << to_string(case_) << ": error " << std::sqrt(error / size) << "; " << damage;
}

RocfftPlan rocfft_plan_for(const std::string& text, rocfft_plan_description description) {
  const Problem problem = tools::parse_case(text).problem;
  std::vector<size_t> lengths, input_strides, output_strides;
  for (const Axis& axis : problem.axes) {
    lengths.insert(lengths.begin(), axis.length);
    input_strides.insert(input_strides.begin(), axis.input_stride);
    output_strides.insert(output_strides.begin(), axis.output_stride);
  }
  const bool complex = problem.kind == Kind::c2c;
  const auto type = [&](Side side) {
    const Array array = array_of(problem, side);
    const int interleaved = complex ? rocfft_array_type_complex_interleaved : rocfft_array_type_hermitian_interleaved;
    return array.real ? rocfft_array_type_real : static_cast<rocfft_array_type>(interleaved + array.planar);
  };
  const Axis batch = problem.loops.empty() ? Axis{} : problem.loops[0];
  const std::vector<size_t> input_offsets(2, problem.input_offset), output_offsets(2, problem.output_offset);
  EXPECT_OK(rocfft_plan_description_set_data_layout(
      description, type(Side::input), type(Side::output), input_offsets.data(), output_offsets.data(), lengths.size(),
      input_strides.data(), batch.input_stride, lengths.size(), output_strides.data(), batch.output_stride));
  EXPECT_OK(rocfft_plan_description_set_scale_factor(description, problem.scale));

  constexpr rocfft_precision precisions[] = {rocfft_precision_half, rocfft_precision_single, rocfft_precision_double};
  RocfftPlan plan;
  EXPECT_OK(rocfft_plan_create(
      &plan, tools::is_in_place(problem) ? rocfft_placement_inplace : rocfft_placement_notinplace,
      static_cast<rocfft_transform_type>((complex ? 0 : 2) + tools::is_inverse(problem)),
      precisions[static_cast<int>(problem.precision)], lengths.size(), lengths.data(), batch.length, description));
  return plan;
}

AssertionResult computes(rocfft_plan plan, const std::string& text, rocfft_execution_info info) {
  return run_trial(text, plan, info);
}

AssertionResult computes(hipfftHandle plan, const std::string& text) { return run_trial(text, plan); }

void capture_and_launch(hipStream_t stream, const std::function<void()>& enqueue,
                        const std::function<bool()>& nothing_has_run) {
  Owned<hipGraph_t, hipGraphDestroy> graph;
  Owned<hipGraphExec_t, hipGraphExecDestroy> executable;
  ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  enqueue();
  ASSERT_OK(hipStreamEndCapture(stream, &graph));
  EXPECT_TRUE(nothing_has_run());
  ASSERT_OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  ASSERT_OK(hipGraphLaunch(executable, stream));
  ASSERT_OK(hipStreamSynchronize(stream));
}

TemporaryFolder::TemporaryFolder() : path_(std::filesystem::temp_directory_path() / "skipper-test-XXXXXX") {
  EXPECT_NE(mkdtemp(path_.data()), nullptr);
}

std::string TemporaryFolder::read(const std::string& name) const {
  return (std::ostringstream() << std::ifstream(path(name)).rdbuf()).str();
}

}  // namespace skipper::test

/// The tests run on the back end that SKIPPER_BACKEND chooses, or with --emulate=ARCHITECTURE on an emulated GPU.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  if (argc > 1) {
    constexpr std::string_view flag = "--emulate=";
    if (argc > 2 || !std::string_view(argv[1]).starts_with(flag)) {
      std::cerr << "usage: " << argv[0] << " [--emulate=ARCHITECTURE] [GoogleTest's flags]\n";
      return 2;
    }
    skipper::internal::replace_runtime(
        &skipper::emulator::runtime(skipper::internal::machine_for(argv[1] + flag.size())));
    skipper::test::emulated = true;
  }
  return RUN_ALL_TESTS();
}
