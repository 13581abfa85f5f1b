// Plans for cards that are not at hand, and their kernels through the vendors' real compilers.
#include <fmt/core.h>

#include "api/kernels.hpp"
#include "api/prepare.hpp"
#include "api/staging.hpp"
#include "gpu/compiler/code.hpp"
#include "gpu/device/cards.hpp"
#include "gpu/plan/general_choice.hpp"
#include "infra/environment.hpp"
#include "infra/parallel.hpp"
#include "input/shape_list.hpp"
#include "samples.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

/// For a thread. On AMD, the stack is scratch memory that every thread in flight is given.
constexpr int most_spill_bytes = 64;
constexpr int most_stack_bytes = 128;

const auto by_name = [](const auto& test) { return test.param; };

std::vector<tools::Shape> field_shapes() {
  return tools::read_shape_list(built("share/skipper/bench/field-shapes.tsv"));
}

std::vector<gpu::KernelPlan> kernels_of(const Problem& problem, const Machine& machine) {
  return gpu::lower(gpu::plan(problem, machine, {}, {}), machine, {});
}

class Planned : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Card, Planned,
                         testing::Values("sm_70", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_100", "sm_103",
                                         "sm_120", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100",
                                         "gfx1200", "gfx1201"),
                         by_name);

TEST_P(Planned, EveryLaunchOfTheFieldShapesKeepsToItsLimits) {
  const Machine machine = gpu::machine_for(GetParam());
  for (const tools::Shape& shape : field_shapes()) {
    SCOPED_TRACE(to_string(shape.test));
    for (const gpu::KernelPlan& kernel : kernels_of(shape.test.problem, machine)) {
      EXPECT_TRUE(machine.has_relays || !kernel.relay);
      for (const gpu::LoweredPass& lowered : kernel.passes) {
        const int64_t blocks = lowered.pass.tile_count() * lowered.pass.cluster_blocks;
        EXPECT_LE(lowered.program.threads, machine.block_threads);
        EXPECT_LE(lowered.occupancy * lowered.program.threads, machine.sm_threads);
        EXPECT_LE(lowered.shared_bytes + kernel::general_program_bytes, machine.block_bytes);
        EXPECT_LE(lowered.pass.cluster_blocks, machine.cluster_blocks);
        EXPECT_LE(blocks, std::min<int64_t>(INT32_MAX, machine.launch_threads / lowered.program.threads));
      }
    }
  }
}

class Compiled : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      internal::describe_compiler(gpu::backend_of(GetParam()), GetParam());
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static gpu::KernelUsage usage_of(const gpu::KernelSource& source) {
    return internal::kernel_usage(source, GetParam());
  }

  static void expect_few_spills(const gpu::KernelSource& source, int threads) {
    const gpu::KernelUsage usage = usage_of(source);
    EXPECT_LE(usage.spill_bytes, most_spill_bytes) << source.name;
    EXPECT_LE(usage.stack_bytes, most_stack_bytes) << source.name;
    EXPECT_LE(usage.registers * threads, gpu::machine_for(GetParam()).sm_registers) << source.name;
  }
};

INSTANTIATE_TEST_SUITE_P(Card, Compiled,
                         testing::Values("sm_70", "sm_80", "sm_86", "sm_89", "sm_100", "sm_120", "gfx90a", "gfx942",
                                         "gfx1100"),
                         by_name);

// One of each family, and for each card another. SKIPPER_TEST_SEEDS asks for more.
TEST_P(Compiled, ASampleOfTheFieldShapesSpillsLittle) {
  const Machine machine = gpu::machine_for(GetParam());
  const std::vector<tools::Shape> shapes = field_shapes();
  const std::size_t count = numeric_setting("SKIPPER_TEST_SEEDS", 12);
  const auto first = std::accumulate(GetParam().begin(), GetParam().end(), std::size_t{0});
  in_parallel(count, [&](std::size_t index) {
    const Problem& problem = shapes[(first + index * shapes.size() / count) % shapes.size()].test.problem;
    SCOPED_TRACE(to_string(problem));
    const std::vector<gpu::KernelPlan> kernels = kernels_of(problem, machine);
    const std::vector<gpu::KernelSource> sources = internal::kernel_sources(problem, machine);
    for (std::size_t k = 0; k < kernels.size(); ++k)
      expect_few_spills(sources.at(k), kernels[k].passes[0].program.threads);
  });
}

class AmdTarget : public Compiled {
 protected:
  /// Compiles the problems' kernels, and shows `check` what each needs.
  static void compile(const std::vector<std::string>& problems,
                      const std::function<void(const gpu::KernelUsage&)>& check, const Options& options = {}) {
    const Machine machine = gpu::machine_for(GetParam());
    in_parallel(problems.size(), [&](std::size_t index) {
      SCOPED_TRACE(problems[index]);
      for (const gpu::KernelSource& source : internal::kernel_sources(parse_problem(problems[index]), machine, options))
        check(usage_of(source));
    });
  }
};

INSTANTIATE_TEST_SUITE_P(Card, AmdTarget, testing::Values("gfx90a", "gfx942", "gfx1100"), by_name);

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

TEST_P(AmdTarget, TheKernelForFunctionPointersHasTheRegistersOfAnyCallback) {
  for (const Precision narrow : {Precision::f16, Precision::f32})
    EXPECT_GE(usage_of(internal::callback_kernel(narrow)).registers, 128);
  gpu::KernelSource greedy = internal::callback_kernel(Precision::f64);
  const int alone = usage_of(greedy).registers;
  // The compiler sees the needs of a callback in the same module, and only there.
  const std::string reservation = "skipper::kernel::reserve_registers_for_calls();";
  greedy.text.erase(greedy.text.find(reservation), reservation.size());
  const int unreserved = usage_of(greedy).registers;
  greedy.text += R"(
    __device__ double greedy(void* buffer, size_t, void*, void*) {
      volatile double* data = static_cast<double*>(buffer);
      double held[200];
      SKIPPER_UNROLL for (int i = 0; i < 200; ++i) held[i] = *data;
      SKIPPER_UNROLL for (int i = 0; i < 200; ++i) *data = held[i];
      return 0;
    }
    __device__ auto* greedy_pointer = greedy;)";
  const int needed = usage_of(greedy).registers;
  EXPECT_GT(needed, unreserved);
  EXPECT_GE(alone, needed);
}

TEST_P(AmdTarget, TheGeneralKernelLeavesItsArgumentsWhereTheyAre) {
  const int kind = static_cast<int>(GetParam().back() % std::size(kernel::general_kinds));
  expect_few_spills(gpu::general_source(kind), kernel::general_kinds[kind].threads);
}

}  // namespace
}  // namespace skipper::test
