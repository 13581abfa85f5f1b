// What the planner makes of problems, for cards that need not be there.
#include <fmt/core.h>

#include <random>

#include "gpu/plan/cost_model.hpp"
#include "gpu/plan/packing.hpp"
#include "gpu/plan/plan.hpp"
#include "input/random.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

using gpu::plan;

gpu::TiledSchedule plan_for(const std::string& problem, std::string_view architecture = "sm_90",
                            const Tuning& tuning = {}) {
  return plan(parse_problem(problem), machine_named(architecture), {}, tuning);
}

/// How often the data goes to device memory and back.
std::size_t trips(const gpu::TiledSchedule& schedule) {
  return std::ranges::count_if(schedule.passes, [](const gpu::TiledPass& pass) { return !pass.in_cache[store_end]; });
}

double work_over_larger_side(const Problem& problem, const Machine& machine) {
  const auto scalars = [&](Side side) {
    const Array array = array_of(problem, side);
    return array.count() * array.element_scalars();
  };
  const int64_t bytes = std::max(scalars(Side::input), scalars(Side::output)) * scalar_bytes(problem.precision);
  return static_cast<double>(plan(problem, machine).work_bytes) / static_cast<double>(bytes);
}

/// Packed problems of 13-smooth lengths and up to 2^27 values.
std::vector<Problem> smooth_problems(Kind kind, Placement placement) {
  std::mt19937 random(1);
  std::vector<Problem> problems;
  for (int i = 0; i < 60; ++i) {
    std::vector<int64_t> lengths(1 + i % 3, 1);
    int64_t values = 1;
    for (const int64_t most = int64_t{1} << (8 + random() % 17); values < most;) {
      const int factor = std::array{2, 2, 2, 2, 2, 2, 3, 3, 5, 7, 11, 13}[random() % 12];
      lengths[random() % lengths.size()] *= factor;
      values *= factor;
    }
    const int64_t batch = i % 2 == 0 ? 1 : std::max<int64_t>(1, (1 << 25) / values);
    problems.push_back(packed(kind, i % 4 < 2 ? Precision::f32 : Precision::f64, lengths, batch, placement));
  }
  return problems;
}

TEST(Planner, DoesInOnePassWhatFitsOnChip) {
  for (const char* shape :
       {"c2c f32 16384", "c2c f64 8192", "r2c f32 32768", "c2c f16 4096", "c2c f32 64x64", "c2c f64 16x16x16",
        "c2r f32 24x24x24", "c2c f32 1009", "r2c f64 2003", "r2r f32 4096", "rconv f32 16384 in=8192 out=8192"}) {
    const gpu::TiledSchedule schedule = plan_for(fmt::format("{} batch=4000", shape));
    EXPECT_EQ(schedule.passes.size(), 1) << shape;
    EXPECT_EQ(schedule.work_bytes, 0) << shape;
  }
}

TEST(Planner, MakesOneTripForWhatFitsAClusterOrTheCache) {
  for (const char* problem :
       {"c2c f32 65536 batch=1024", "c2c f32 256x256 batch=1024", "c2c f32 1048576 batch=64",
        "r2c f32 1048576 batch=128", "c2c f32 1024x1024 batch=64", "c2c f64 64x64x64 batch=128"}) {
    EXPECT_EQ(trips(plan_for(problem)), 1) << problem;
  }
  EXPECT_EQ(trips(plan_for("c2c f32 512x512x512")), 2);
}

TEST(Planner, GivesShortRowsOnePassOfFullTilesAtEverySizeAroundThatOfTheCache) {
  for (const char* shape : {"c2c f32 10", "c2c f64 12", "c2c f32 24", "r2c f64 8", "r2c f32 32", "c2r f32 100"}) {
    for (int batch = 10'000; batch < 1'000'000; batch += batch / 20) {
      for (const char* layout : {"", " columns"}) {
        const std::string problem = fmt::format("{} batch={}{}", shape, batch, layout);
        const gpu::TiledSchedule schedule = plan_for(problem);
        ASSERT_EQ(schedule.passes.size(), 1) << problem;
        EXPECT_GE(schedule.passes[0].tile_values(), 128) << problem;
      }
    }
  }
}

TEST(Planner, FusesBluesteinsProductsIntoThreePasses) {
  for (const char* architecture : {"sm_90", "sm_80", "gfx942"})
    EXPECT_EQ(plan_for("c2c f32 65537 batch=512", architecture).passes.size(), 3) << architecture;
}

TEST(Planner, ConvolvesLessThanTwiceTheLengthOfAPrimeOrARealLine) {
  const auto on_chip = [](const char* problem) { return plan_for(problem).passes.at(0).axes[0].length; };
  EXPECT_EQ(on_chip("c2c f32 257 batch=100000"), 257);
  EXPECT_EQ(on_chip("c2c f32 257 batch=3"), 257);
  EXPECT_EQ(on_chip("r2c f64 1538 batch=100000"), 769);
  EXPECT_LT(on_chip("r2c f32 1439 batch=100000"), 1439 * 7 / 4);
}

TEST(Planner, FindsRoomForTheNyquistBinsOfFourTimesALargePrime) {
  // Some of these tiles fit a block only if the half length could end in a digit above 2.
  for (const int prime : {131, 181, 241, 331}) {
    for (int rows = 2; rows <= 16; ++rows) {
      const Problem problem = packed(Kind::c2r, Precision::f32, {rows, 4 * prime}, 12);
      EXPECT_NO_THROW(plan(problem, miniature_gpu())) << to_string(problem);
    }
  }
}

TEST(Planner, SharesAnAxisOnlyWhereThatTakesLittleWorkMemory) {
  EXPECT_EQ(plan_for("c2c f32 2048x2048 batch=16").passes[0].axes.size(), 2);
  EXPECT_LT(plan_for("c2c f32 2048x2048 batch=16 in-place").work_bytes, 200 << 20);
}

TEST(Planner, PacksWorkMemoryOnlyIfAllOfAHalfResultIsKept) {
  const auto packs = [](const char* problem) { return gpu::is_packed(plan_for(problem).passes[0].ends[store_end]); };
  EXPECT_TRUE(packs("c2c f16 1048576"));
  for (const char* problem : {"c2c f16 1048576 out=100", "conv f16 1048576", "c2c bf16 1048576"})
    EXPECT_FALSE(packs(problem)) << problem;
}

TEST(Planner, UsesOnlyWhatTheMachineHas) {
  for (const char* architecture : {"sm_75", "sm_80", "sm_90", "gfx90a", "gfx1100"}) {
    const Machine machine = machine_named(architecture);
    for (const Problem& problem : smooth_problems(Kind::r2c, Placement::out_of_place)) {
      const gpu::TiledSchedule schedule = plan(problem, machine);
      EXPECT_TRUE(machine.has_relays || schedule.relays.empty()) << architecture << ' ' << to_string(problem);
      for (const gpu::TiledPass& pass : schedule.passes) {
        EXPECT_LE(pass.cluster_blocks, machine.cluster_blocks) << architecture << ' ' << to_string(problem);
        EXPECT_LE(pass.tile_values() * value_bytes(schedule.precision), machine.block_bytes * pass.cluster_blocks);
      }
    }
  }
}

TEST(Planner, GoesByEachCardsOwnRates) {
  // An L40S has a thirty-second of the H100's double-precision lanes, and a fifth of its bandwidth for each SM.
  const auto slowdown = [](const char* text) {
    const Problem problem = parse_problem(text);
    Machine machine = machine_named("sm_89");
    const gpu::TiledSchedule schedule = plan(problem, machine);
    const auto cycles = [&] { return gpu::CostModel(machine, problem.precision).cycles(schedule.passes); };
    const double own = cycles();
    machine.rates = {};
    return own / cycles();
  };
  EXPECT_EQ(machine_named("sm_90").rates, Rates{});
  EXPECT_NEAR(slowdown("c2c f32 64 batch=1000000"), 5, 0.5);
  EXPECT_GT(slowdown("c2c f64 1009 batch=100000"), 20);
}

TEST(Planner, LeavesTheInputAloneUnlessAllowed) {
  for (const tools::Case& test : tools::random_cases(8, 300, 1 << 24, tools::Variety::all)) {
    if (test.problem.placement == Placement::in_place || test.problem.may_overwrite_input) continue;
    for (const gpu::TiledPass& pass : plan(test.problem, machine_named("sm_90")).passes)
      EXPECT_NE(pass.ends[store_end].buffer, Buffer::input) << to_string(test.problem);
  }
}

TEST(Planner, FollowsATuning) {
  const std::string problem = "c2c f32 65536 batch=1024";
  for (const gpu::TiledPass& pass : plan_for(problem, "sm_90", {.cluster_blocks = 1}).passes)
    EXPECT_EQ(pass.cluster_blocks, 1);
  EXPECT_EQ(trips(plan_for(problem, "sm_90", {.cluster_blocks = 1, .relays = Tuning::Relays::never})), 2);
  EXPECT_EQ(plan_for(problem, "sm_90", {.cluster_blocks = 1, .relays = Tuning::Relays::always}).relays.size(), 1);
}

TEST(WorkMemory, IsUnderAHundredthForComplexOutOfPlace) {
  for (const Problem& problem : smooth_problems(Kind::c2c, Placement::out_of_place))
    EXPECT_LT(work_over_larger_side(problem, machine_named("sm_90")), 0.01) << to_string(problem);
}

TEST(WorkMemory, DoesNotGrowWithTheNumberOfSplitAxes) {
  const auto ratio = [](const char* problem) {
    return work_over_larger_side(parse_problem(problem), machine_named("sm_90"));
  };
  for (const char* problem : {"c2c f64 8400x121875", "c2c f64 11466x6561x12", "c2c f32 131072x131072"})
    EXPECT_LT(ratio(problem), 0.01) << problem;
  for (const char* problem :
       {"r2c f64 5488x27885", "r2c f64 14000x32768 in-place", "c2r f64 7546x65536 in-place", "c2r f64 16384x16384x4"})
    EXPECT_LE(ratio(problem), 1) << problem;
}

TEST(WorkMemory, HoldsALongRealAxisInTheRoomOfItsSamples) {
  for (const char* shape : {"f32 1048576", "f64 531441 batch=3", "f32 134217728", "f64 48828125", "f32 6x131072",
                            "f64 4x16777216", "f32 16777216 batch=4 columns"}) {
    for (const tools::Case& test : tools::parse_cases(fmt::format("r2c,c2r {}", shape)))
      EXPECT_LE(work_over_larger_side(test.problem, machine_named("sm_90")), 1) << to_string(test.problem);
  }
}

TEST(WorkMemory, IsAtMostTheLargerSide) {
  for (const char* architecture : {"sm_90", "gfx942"}) {
    for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
      for (const Placement placement : {Placement::in_place, Placement::out_of_place}) {
        for (const Problem& problem : smooth_problems(kind, placement))
          EXPECT_LE(work_over_larger_side(problem, machine_named(architecture)), 1) << to_string(problem);
      }
    }
  }
}

}  // namespace
}  // namespace skipper::test
