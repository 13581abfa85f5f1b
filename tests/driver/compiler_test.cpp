// The vendors' real libraries, wherever they are installed. Only running the code needs a GPU.
#include "gpu/compiler/compiler.hpp"

#include <clocale>

#include "gpu/device/cards.hpp"
#include "gpu/driver/driver.hpp"
#include "gpu/driver/vendor.hpp"
#include "samples.hpp"

namespace skipper::test {
namespace {

/// Why it is not there; empty if it is.
template <class Open>
std::string absence(const Open& open) {
  try {
    open();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

class Compilers : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const std::string reason = absence([] { gpu::describe_compiler(gpu::backend_of(GetParam())); });
    if (!reason.empty()) GTEST_SKIP() << reason;
  }
};

class Nvrtc : public Compilers {};

const auto by_architecture = [](const auto& test) { return test.param; };
INSTANTIATE_TEST_SUITE_P(Driver, Compilers, testing::Values("sm_90", "gfx90a"), by_architecture);
INSTANTIATE_TEST_SUITE_P(Driver, Nvrtc, testing::Values("sm_90"), by_architecture);

TEST_P(Compilers, ReportRegistersAndSpills) {
  const gpu::KernelUsage light = gpu::kernel_usage(adding(1), GetParam());
  EXPECT_GT(light.registers, 0);
  EXPECT_LT(light.registers, 32);
  EXPECT_EQ(light.spill_bytes + light.stack_bytes, 0);

  const gpu::KernelUsage heavy = gpu::kernel_usage(sample(R"(
    volatile double* data = reinterpret_cast<double*>(output) + index;
    double held[300];
    SKIPPER_UNROLL for (int i = 0; i < 300; ++i) held[i] = *data;
    SKIPPER_UNROLL for (int i = 0; i < 300; ++i) *data = held[i];)"),
                                                   GetParam());
  EXPECT_GT(heavy.registers, 200);
  EXPECT_GT(heavy.spill_bytes, 100);
  EXPECT_GT(heavy.stack_bytes, 100);
}

TEST_P(Compilers, PassOnTheirMessages) {
  EXPECT_TRUE(
      fails(Cause::compilation, "no_such_name", [] { return gpu::compile(sample("no_such_name();"), GetParam()); }));
}

TEST_P(Compilers, LeaveTheLocaleAlone) {
  const std::string usual = std::setlocale(LC_ALL, nullptr);
  if (!std::setlocale(LC_ALL, "C.UTF-8")) GTEST_SKIP() << "there is no other locale";
  const std::string chosen = std::setlocale(LC_ALL, nullptr);
  gpu::compile(adding(1), GetParam());
  EXPECT_EQ(std::setlocale(LC_ALL, nullptr), chosen);
  std::setlocale(LC_ALL, usual.c_str());
}

TEST_P(Nvrtc, GivesPtxForACardThatItDoesNotKnow) {
  EXPECT_TRUE(gpu::compile(adding(1), "sm_90").code.starts_with("\177ELF"));
  EXPECT_NE(gpu::compile(adding(1), "sm_990").code.find(".entry sample"), std::string::npos);
  EXPECT_TRUE(fails(Cause::unsupported, "sm_35", [] { return gpu::compile(adding(1), "sm_35"); }));
}

/// As a user would make it.
std::vector<std::byte> lto_ir(const char* text) {
  const gpu::Library nvrtc = gpu::Library::compiler(Backend::cuda);
  const auto call = [&]<class... Arguments>(const char* name, Arguments... arguments) {
    EXPECT_EQ(nvrtc.function<int(Arguments...)>(name)(arguments...), 0) << name;
  };
  void* program = nullptr;
  const char* options[] = {"-dlto", "--relocatable-device-code=true"};
  call("nvrtcCreateProgram", &program, text, "callback.cu", 0, static_cast<void*>(nullptr),
       static_cast<void*>(nullptr));
  call("nvrtcCompileProgram", program, 2, +options);
  std::size_t bytes = 0;
  call("nvrtcGetLTOIRSize", program, &bytes);
  std::vector<std::byte> code(bytes);
  call("nvrtcGetLTOIR", program, code.data());
  call("nvrtcDestroyProgram", &program);
  return code;
}

TEST_P(Nvrtc, LinksLtoIr) {
  const std::vector<std::byte> code = lto_ir("extern \"C\" __device__ float plus_7(float x) { return x + 7; }");
  const auto calling = [](const std::string& name, std::vector<std::byte> linked) {
    gpu::KernelSource source =
        sample("output[index] = " + name + "(input[index]);", "extern \"C\" __device__ float " + name + "(float);");
    source.linked.push_back(std::move(linked));
    return source;
  };
  EXPECT_EQ(gpu::kernel_usage(calling("plus_7", code), "sm_90").stack_bytes, 0);
  EXPECT_TRUE(fails(Cause::compilation, "plus_8", [&] { return gpu::compile(calling("plus_8", code), "sm_90"); }));
  for (const std::size_t bytes : {0, 3, 1000}) {
    const gpu::KernelSource source = calling("plus_7", std::vector(bytes, std::byte{'x'}));
    EXPECT_TRUE(fails(Cause::compilation, "callback", [&] { return gpu::compile(source, "sm_90"); }));
  }
  if (const std::string reason = absence([] { gpu::runtime(Backend::cuda); }); !reason.empty())
    GTEST_SKIP() << reason << "; the code was linked, but not run";
  const Setting cache("ROCFFT_RTC_CACHE_PATH", ":memory:");
  EXPECT_EQ(run(gpu::runtime(Backend::cuda), calling("plus_7", code), {.threads = 32}), counting(32, 7));
}

TEST(Libraries, SayWhatIsMissingAndHowToGetIt) {
  const Setting wrong("SKIPPER_CUDA_COMPILER", "/no/such/library.so");
  EXPECT_TRUE(fails(Cause::unsupported, "/no/such/library.so", [] { return gpu::compile(adding(1), "sm_90"); }));
  const Setting another("SKIPPER_HIP_DRIVER", "libm.so.6");
  EXPECT_TRUE(fails(Cause::unsupported, "has no hipRuntimeGetVersion: install ROCm", gpu::open_hip));
  EXPECT_TRUE(fails(Cause::invalid_argument, "gfx942", [] { return gpu::machine_for("sm_9"); }));
}

TEST(Libraries, TheRealHipRuntimeHasEveryFunctionOfTheTable) {
  const std::string reason = absence([] { gpu::Library::driver(Backend::hip); });
  if (!reason.empty()) GTEST_SKIP() << reason;
  EXPECT_STREQ(gpu::open_hip()->error_text(gpu::Vendor::out_of_memory), "out of memory");
}

}  // namespace
}  // namespace skipper::test
