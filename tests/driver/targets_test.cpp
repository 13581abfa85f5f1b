// Every kind of kernel, through the real hiprtc.
#include "faults.hpp"
#include "infra/parallel.hpp"

namespace skipper::test {
namespace {

class AmdTarget : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      internal::describe_compiler(Backend::hip);
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// Compiles the problems' kernels, and shows `check` what each needs.
  void compile(const std::vector<std::string>& problems, const std::function<void(const gpu::KernelUsage&)>& check,
               const Options& options = {}) {
    const Machine machine = internal::machine_for(GetParam());
    skipper::in_parallel(problems.size(), [&](std::size_t index) {
      SCOPED_TRACE(problems[index]);
      for (const gpu::KernelSource& source :
           internal::kernel_sources(parse_problem(problems[index]), machine, options)) {
        check(internal::kernel_usage(source, GetParam()));
      }
    });
  }
};

INSTANTIATE_TEST_SUITE_P(Hiprtc, AmdTarget, testing::Values("gfx90a", "gfx942", "gfx1100"),
                         [](const auto& test) { return test.param; });

TEST_P(AmdTarget, ShortLengthsStayInRegisters) {
  std::vector<std::string> problems;
  for (const char* shape : {"f64 8", "f64 24", "f64 32", "f64 288", "f64 512", "f64 1536", "f64 4096", "f32 4",
                            "f32 32", "f32 96", "f32 360", "f32 1024", "f32 3125", "f32 8192"}) {
    problems.push_back(std::string("c2c ") + shape + " batch=65536");
  }
  compile(problems, [](const gpu::KernelUsage& usage) {
    EXPECT_EQ(usage.spill_bytes, 0);
    EXPECT_EQ(usage.stack_bytes, 0);
  });
}

TEST_P(AmdTarget, EveryKindOfKernelCompiles) {
  const auto has_code = [](const gpu::KernelUsage& usage) { EXPECT_GT(usage.registers, 0); };
  compile({"c2c f32 64 batch=100 columns", "c2c f16 16x16 planar-in planar-out", "c2c f32 65536", "c2c f64 131",
           "c2c f32 8191", "r2c f32 256 batch=100", "c2r f64 12x16", "r2c f16 45", "c2r f32 59049",
           "c2c f32 axes=8:4294967296:1"},
          has_code);
  compile({"c2c f32 60"}, has_code,
          {.load = SourceCallback{"float2 load(const short* in, size_t at, void*) { return make_float2(in[at], 0); }"},
           .store = SourceCallback{"__device__ void store(float2* out, size_t at, float2 z, void*) { out[at] = z; }"}});
}

}  // namespace
}  // namespace skipper::test
