// Several bricks in one process, on as many devices as there are.
#include <atomic>
#include <fstream>
#include <numeric>
#include <sstream>
#include <thread>

#include "convolution.hpp"

namespace skipper::test {
namespace {

TEST(Devices, RandomTilingsMatchOneDevice) { expect_random_scenarios_right({}, 1000); }

TEST(Devices, ConvolutionsMatchOneDevice) { expect_convolutions_right({}); }

TEST(Devices, TheInverseUndoesAPlan) { expect_inverse_right({}); }

TEST(Devices, LargeSlabsMatchOneDevice) {
  EXPECT_TRUE(computes(slabs_on_devices("c2c f64 64x48x40", 3, 1, 1)));
  EXPECT_TRUE(computes(slabs_on_devices("r2c f32 64x48x40 in-place", 4, 1, 2)));
  EXPECT_TRUE(computes(slabs_on_devices("c2r f32 256x300", 2, 2, 1)));
}

TEST(Devices, SixteenAxesMatchOneDevice) {
  const std::string fifteen = "2x2x2x1x2x2x2x1x2x2x2x1x2x2x3";
  EXPECT_TRUE(computes(slabs_on_devices("c2c f64 3x" + fifteen, 3, 1, 16)));
  EXPECT_TRUE(computes(slabs_on_devices("r2c f64 " + fifteen + " batch=3", 2, 1, 2)));
  const Scenario too_many = slabs_on_devices("c2c f64 3x3x" + fifteen, 3, 1, 2);
  EXPECT_TRUE(throws(Cause::invalid_size, "has 17", [&] { DistributedPlan(too_many.problem, too_many.bricks[0]); }));
}

TEST(Devices, InputBricksMayLieUnderOtherOutputBricks) {
  using Values = std::vector<std::complex<double>>;
  const Problem problem = parse_problem("c2c f64 12x10");
  const Options on_cpu{.backend = Backend::cpu};
  Values data(120), expected(120);
  for (int i = 0; i < 120; ++i) data[i] = {i % 7 * 1.0, i % 11 * 1.0};
  Plan(problem, on_cpu).execute(data.data(), expected.data());
  const std::vector<Brick> halves{slab({12, 10}, 0, 2, 0), slab({12, 10}, 0, 2, 1)};
  DistributedPlan(problem, {halves, halves}, on_cpu).execute({&data[0], &data[60]}, {&data[60], &data[0]});
  for (int i = 0; i < 120; ++i) ASSERT_LT(std::abs(data[(i + 60) % 120] - expected[i]), 1e-11) << i;
}

TEST(Devices, AProblemWithoutAxesTransposes) {
  const Problem problem{.kind = Kind::r2r, .precision = Precision::f64, .loops = {{7}, {5}}};
  const Distribution distribution{
      {slab({7, 5}, 0, 2, 0), slab({7, 5}, 0, 2, 1)},
      {transposed(slab({7, 5}, 1, 2, 0), {1, 0}), transposed(slab({7, 5}, 1, 2, 1), {1, 0})}};
  std::vector<double> rows(35), columns(35);
  std::iota(rows.begin(), rows.end(), 0);
  const Options on_cpu{.backend = Backend::cpu};
  DistributedPlan(problem, distribution, on_cpu).execute({&rows[0], &rows[4 * 5]}, {&columns[0], &columns[3 * 7]});
  for (int i = 0; i < 35; ++i) ASSERT_EQ(columns[i], i % 7 * 5 + i / 7) << i;
  EXPECT_TRUE(
      throws(Cause::invalid_argument, "once", [&] { static_cast<void>(transposed(slab({7, 5}, 0, 2, 0), {1, 1})); }));
  Problem scaled = problem;
  scaled.scale = 2;
  EXPECT_TRUE(throws(Cause::invalid_size, "a scale of 1", [&] { DistributedPlan(scaled, distribution, on_cpu); }));
}

TEST(Devices, AReversedPlanIsTheInverse) {
  Scenario scenario = slabs_on_devices("c2c f64 12x10x8", 3, 1, 2);
  const DistributedPlan inverse = DistributedPlan(scenario.problem, scenario.bricks[0]).reversed();
  scenario.problem.direction = Direction::inverse;
  EXPECT_EQ(inverse.exchanges(), 1);
  EXPECT_TRUE(computes(scenario, 0, [&](const auto& input, const auto& output) { inverse.execute(input, output); }));
}

TEST(Devices, TheCallersWorkMemoryAndStreamsServe) {
  const Scenario scenario = slabs_on_devices("c2c f64 12x10x8", 3, 1, 1);
  const DistributedPlan plan(scenario.problem, scenario.bricks[0]);
  for (const auto& [device, bytes] : work_bytes(scenario.problem, scenario.bricks[0]))
    EXPECT_LE(plan.work_bytes().at(device), bytes);
  Runtime& runtime = internal::runtime();
  DistributedExecution given;
  for (const auto& needed : plan.work_bytes()) {
    runtime.on_device(needed.first, [&] {
      given.devices[needed.first] = {runtime.create_stream(false), runtime.allocate(needed.second, Memory::device),
                                     needed.second};
    });
  }
  const Execute execute = [&](const auto& input, const auto& output) { plan.execute(input, output, given); };
  EXPECT_TRUE(computes(scenario, 0, execute));
  --given.devices[0].work_bytes;
  EXPECT_TRUE(throws(Cause::short_work_buffer, "device 0", [&] { computes(scenario, 0, execute); }));
  EXPECT_EQ(runtime.current_device(), 0);
  for (const auto& used : given.devices) {
    runtime.on_device(used.first, [&] {
      runtime.release(used.second.work, Memory::device), runtime.destroy_stream(used.second.stream);
    });
  }
}

TEST(Devices, ThreadsShareAPlan) {
  const Scenario scenario = slabs_on_devices("r2c f64 12x10x8", 3, 1, 1);
  const DistributedPlan plan(scenario.problem, scenario.bricks[0]);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      EXPECT_TRUE(computes(scenario, 0, [&](const auto& input, const auto& output) { plan.execute(input, output); }));
    });
  }
}

TEST(Devices, CallbacksSeeEachElementOnce) {
  if (internal::runtime().backend() != Backend::cpu) GTEST_SKIP() << "callables run on the CPU";
  for (const std::string kind : {"c2c", "r2c", "c2r", "r2r"}) {
    for (const int cut : {0, 1, 2}) {
      Scenario scenario = slabs_on_devices(kind + " f64 9x8 batch=2", 3, cut, cut);
      const int in = kind.starts_with('r') ? 1 : 2;
      const int out = kind.ends_with('r') ? 1 : 2;
      std::atomic<int64_t> loads = 0;
      std::atomic<int64_t> stores = 0;
      // Each undoes the other, so the result is wrong unless both run.
      scenario.options.load = [&](const void* buffer, std::size_t offset) {
        const double* parts = static_cast<const double*>(buffer) + offset * in;
        return ++loads, 2.0 * std::complex(parts[0], in == 2 ? parts[1] : 0);
      };
      scenario.options.store = [&](void* buffer, std::size_t offset, std::complex<double> value) {
        double* parts = static_cast<double*>(buffer) + offset * out;
        parts[out - 1] = value.imag() / 2;
        parts[0] = value.real() / 2;
        ++stores;
      };
      EXPECT_TRUE(computes(scenario)) << "cut " << cut;
      EXPECT_EQ(loads, 2 * array_of(scenario.problem, Side::input).count());
      EXPECT_EQ(stores, 2 * array_of(scenario.problem, Side::output).count());
    }
  }
}

TEST(Devices, SourceCallbacksGetTheirBricksOffsets) {
  if (internal::runtime().backend() == Backend::cpu) GTEST_SKIP() << "device source needs a GPU";
  Scenario scenario = slabs_on_devices("c2c f64 16x16", 2, 1, 1);
  scenario.options.load =
      SourceCallback{"double2 load(const double2* in, size_t at, void*) { return {2 * in[at].x, 2 * in[at].y}; }"};
  scenario.options.store = SourceCallback{
      "void store(double2* out, size_t at, double2 value, void*) { out[at] = {value.x / 2, value.y / 2}; }"};
  EXPECT_TRUE(computes(scenario));
}

TEST(Devices, BadBricksAreNamed) {
  const auto refuses = [](Cause cause, const char* words, const std::function<void(Scenario&, Brick&)>& spoil) {
    Scenario scenario = slabs_on_devices("c2c f32 8x6", 2, 1, 1);
    spoil(scenario, scenario.bricks[0].output[1]);
    return throws(cause, words, [&] { DistributedPlan(scenario.problem, scenario.bricks[0], scenario.options); });
  };
  constexpr Cause layout = Cause::invalid_layout;
  EXPECT_TRUE(refuses(layout, "overlap in [0,1)x[3,4)x[0,6)", [](Scenario&, Brick& brick) { brick.lower[1] = 3; }));
  EXPECT_TRUE(refuses(layout, "gap: 6 of the 48", [](Scenario&, Brick& brick) { brick.lower[1] = 5; }));
  EXPECT_TRUE(refuses(layout, "output brick 1: [0,1)x[4,9)", [](Scenario&, Brick& brick) { brick.upper[1] = 9; }));
  EXPECT_TRUE(refuses(layout, "coincide", [](Scenario&, Brick& brick) { brick.strides = {1, 1, 1}; }));
  EXPECT_TRUE(refuses(layout, "differ in number", [](Scenario&, Brick& brick) { brick.strides = {1}; }));
  EXPECT_TRUE(refuses(layout, "1 dimensions", [](Scenario&, Brick& brick) { brick = {{0}, {8}}; }));
  EXPECT_TRUE(refuses(Cause::invalid_argument, "device 99", [](Scenario&, Brick& brick) { brick.device = 99; }));
  EXPECT_TRUE(refuses(Cause::invalid_argument, "1 windows", [](Scenario& all, Brick&) { all.options.windows = {{}}; }));
  EXPECT_TRUE(refuses(Cause::invalid_argument, "window of axis 1 has 2 factors for 6",
                      [](Scenario& all, Brick&) { all.options.windows = {{}, {1, 1}}; }));
  EXPECT_TRUE(refuses(Cause::unsupported, "convolution",
                      [](Scenario& all, Brick&) { all.problem.kind = Kind::complex_convolution; }));
}

TEST(Devices, BadPointersAreNamed) {
  const Scenario scenario = slabs_on_devices("c2c f32 8x6", 2, 1, 1);
  const DistributedPlan plan(scenario.problem, scenario.bricks[0]);
  float data[1];
  EXPECT_TRUE(throws(Cause::invalid_argument, "1 input arrays", [&] { plan.execute({data}, {data, data}); }));
  EXPECT_TRUE(throws(Cause::invalid_argument, "output brick 1", [&] { plan.execute({data, data}, {data, nullptr}); }));
  EXPECT_TRUE(throws(Cause::invalid_argument, "one pointer", [&] { plan.execute({data, data}, {data, data}); }));
}

TEST(Devices, NeedNoMpi) {
  ASSERT_TRUE(computes(slabs_on_devices("c2c f32 8x6", 2, 1, 2)));
  EXPECT_EQ((std::ostringstream() << std::ifstream("/proc/self/maps").rdbuf()).str().find("libmpi"), std::string::npos);
}

}  // namespace
}  // namespace skipper::test
