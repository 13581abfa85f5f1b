// Routes and programs, as pure functions of boxes.
#include "distributed/rank_schedule.hpp"
#include "scenario.hpp"

namespace skipper::test {
namespace {

using namespace distributed;

auto slabs(int cut, int ranks) {
  return [=](const Index& extents, int rank) { return slab(extents, cut, ranks, rank); };
}
auto pencils(int whole, int ranks) {
  return [=](const Index& extents, int rank) { return pencil(extents, whole, ranks, rank); };
}
auto blocks(const std::vector<int>& grid) {
  return [=](const Index& extents, int rank) { return block(extents, grid, rank); };
}

struct Planned {
  explicit Planned(const Scenario& scenario)
      : task{.problem = scenario.problem, .input = {}, .output = {}, .round_bytes = 1 << 20} {
    const Space space(task.problem);
    for (int rank = 0; rank < std::ssize(scenario.bricks); ++rank) {
      std::ranges::move(subdomains_of(scenario.bricks[rank].input, space, Side::input, {rank}),
                        back_inserter(task.input));
      std::ranges::move(subdomains_of(scenario.bricks[rank].output, space, Side::output, {rank}),
                        back_inserter(task.output));
    }
    check_cover(task.input, space, Side::input);
    check_cover(task.output, space, Side::output);
    route = find_route(space, task.input, task.output);
  }
  [[nodiscard]] RankSchedule schedule(int rank) const { return make_rank_schedule(task, route, rank); }

  Task task;
  Route route;
};

int exchanges(const std::string& text, int ranks, const auto& input, const auto& output) {
  return Planned(scenario_of(text, ranks, input, output)).route.size() - 1;
}

int64_t sent_bytes(const Phase& phase) {
  int64_t bytes = 0;
  for (const Round& round : phase) {
    for (const Message& message : round.sends) bytes += message.bytes;
  }
  return bytes;
}

TEST(Bricks, TheFirstPartsAreTheLonger) {
  EXPECT_EQ(slab({10, 4}, 0, 3, 0).upper, (Index{4, 4}));
  EXPECT_EQ(slab({10, 4}, 0, 3, 2).lower, (Index{7, 0}));
  EXPECT_EQ(slab({2, 4}, 0, 3, 2).count(), 0);
  EXPECT_EQ(pencil({9, 8, 8}, 1, 6, 5).lower, (Index{6, 0, 4}));
  EXPECT_TRUE(throws(Cause::invalid_argument, "no part 3", [] { slab({10, 4}, 0, 3, 3); }));
  EXPECT_TRUE(throws(Cause::invalid_argument, "no dimension 2", [] { slab({10, 4}, 2, 3, 0); }));
  EXPECT_TRUE(throws(Cause::invalid_argument, "three dimensions", [] { pencil({10, 4}, 0, 4, 0); }));
  EXPECT_TRUE(throws(Cause::invalid_size, "0 parts", [] { block({10, 4}, {0, 1}, 0); }));
}

// Dimension 0 is the batch.
TEST(Routes, HaveTheFewestExchanges) {
  EXPECT_EQ(exchanges("c2c f32 64x64 batch=8", 4, slabs(0, 4), slabs(0, 4)), 0);
  EXPECT_EQ(exchanges("r2c f32 64x64 batch=8", 4, slabs(0, 4), slabs(0, 4)), 0);
  EXPECT_EQ(exchanges("c2c f32 64x64 batch=8", 4, slabs(0, 4), slabs(1, 4)), 1);
  for (const std::string kind : {"c2c", "r2c", "c2r", "r2r"}) {
    const std::string cube = kind + " f64 64x64x64";
    const int rows_first = kind == "c2r" ? 1 : 3;
    EXPECT_EQ(exchanges(cube, 4, slabs(1, 4), slabs(2, 4)), 1) << kind;
    EXPECT_EQ(exchanges(cube, 4, slabs(1, 4), slabs(1, 4)), 2) << kind;
    EXPECT_EQ(exchanges(cube, 1024, pencils(rows_first, 1024), pencils(4 - rows_first, 1024)), 2) << kind;
    EXPECT_EQ(exchanges(cube, 1024, pencils(3, 1024), pencils(3, 1024)), 3) << kind;
    // Few ranks can take whole planes.
    EXPECT_EQ(exchanges(cube, 16, pencils(3, 16), pencils(3, 16)), 2) << kind;
    EXPECT_EQ(exchanges(cube, 8, blocks({1, 2, 2, 2}), blocks({1, 2, 2, 2})), 3) << kind;
    EXPECT_EQ(exchanges(cube, 512, blocks({1, 8, 8, 8}), blocks({1, 8, 8, 8})), 4) << kind;
  }
}

TEST(Programs, EverySendMeetsItsReceive) {
  for (int seed = 0; seed < 100; ++seed) {
    const int ranks = 2 + seed % 23;
    Planned planned(random_scenario(seed, ranks, 2));
    planned.task.round_bytes = 128;
    // By phase, round, sender and receiver.
    std::map<std::array<int64_t, 4>, Index> sent;
    std::map<std::array<int64_t, 4>, Index> received;
    for (int rank = 0; rank < ranks; ++rank) {
      const RankSchedule schedule = planned.schedule(rank);
      for (int p = 0; p < std::ssize(schedule.phases); ++p) {
        for (int r = 0; r < std::ssize(schedule.phases[p]); ++r) {
          for (const Message& out : schedule.phases[p][r].sends) sent[{p, r, rank, out.peer}].push_back(out.bytes);
          for (const Message& in : schedule.phases[p][r].receives) received[{p, r, in.peer, rank}].push_back(in.bytes);
        }
      }
    }
    EXPECT_TRUE(sent == received) << "seed " << seed;
  }
}

TEST(Programs, NeedAtMostTwiceTheirShare) {
  for (const std::string kind : {"c2c", "r2c", "c2r"}) {
    for (const char* placement : {"", " in-place"}) {
      const std::string text = kind + " f64 256x256x256" + placement;
      const int64_t whole = 16 * 256 * 256 * (kind == "c2c" ? 256 : 129);
      for (const int ranks : {2, 3, 4, 7, 16}) {
        for (const int cut : {1, 2}) {
          const RankSchedule schedule =
              Planned(scenario_of(text, ranks, slabs(1, ranks), slabs(cut, ranks))).schedule(0);
          const int64_t share = whole / 256 * ((255 + ranks) / ranks);
          EXPECT_LE(region_bytes(schedule, 0), 2 * share) << text << " on " << ranks << ", cut " << cut;
        }
      }
    }
  }
}

TEST(Programs, PackingAndUnpackingRideOnTransforms) {
  for (const int cut : {1, 2}) {
    const RankSchedule schedule =
        Planned(scenario_of("c2c f64 256x256x256", 4, slabs(1, 4), slabs(cut, 4))).schedule(1);
    const Phase& first = schedule.phases[0];
    EXPECT_GE(first.size(), 8);
    for (const Round& round : first) {
      for (const auto* steps : {&round.before, &round.after}) {
        for (const Step& step : *steps) EXPECT_NE(step.axes, 0) << to_string(step.problem);
      }
    }
  }
}

TEST(Programs, PencilsOfThousandsOfRanksTalkToTheirRowAndColumn) {
  const Planned planned(scenario_of("c2c f64 8192x8192x8192", 4096, pencils(3, 4096), pencils(1, 4096)));
  const RankSchedule schedule = planned.schedule(1234);
  ASSERT_EQ(planned.route.size(), 3);
  for (const int exchange : {0, 1}) {
    // Each rank has 2^31 bytes, and keeps a 64th.
    EXPECT_EQ(sent_bytes(schedule.phases[exchange]), (int64_t{1} << 31) / 64 * 63);
    EXPECT_EQ(schedule.phases[exchange][0].sends.size(), 63);
  }
}

TEST(Programs, LongTransformsAddLittleWorkMemory) {
  const Planned planned(scenario_of("c2c f64 4096x4096x4096", 4096, pencils(3, 4096), pencils(1, 4096)));
  const RankSchedule schedule = planned.schedule(1234);
  for (const Step& step : schedule.phases.back()[0].before) {
    // Each rank has 2^28 bytes.
    EXPECT_LE(region_bytes(schedule, 0) + work_bytes(step.problem, {.backend = Backend::cpu}), 3 << 27);
  }
}

TEST(Programs, CountPast32Bits) {
  const RankSchedule schedule = Planned(scenario_of("c2c f32 8192x8192x8192", 2, slabs(1, 2), slabs(2, 2))).schedule(1);
  EXPECT_EQ(sent_bytes(schedule.phases[0]), int64_t{1} << 40);
  EXPECT_GT(schedule.phases[0][0].sends[0].bytes, int64_t{1} << 32);
}

}  // namespace
}  // namespace skipper::test
