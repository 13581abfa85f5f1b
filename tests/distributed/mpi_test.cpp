// Run under mpirun. A test never leaves early on one rank, for the others would wait for it.
#include <dlfcn.h>
#include <hipfft/hipfftMp.h>
#include <mpi.h>

#include "convolution.hpp"
#include "distributed/transport.hpp"
#include "gpu_aware_mpi.hpp"
#include "interfaces.hpp"

namespace skipper::test {
namespace {

using Index = std::vector<int64_t>;

MPI_Comm everyone = MPI_COMM_WORLD;
World world;

bool is_last() { return world.rank == world.ranks - 1; }

Scenario slabs(const std::string& text, int input_cut, int output_cut, int owners = world.ranks) {
  const auto cut = [owners](int dimension) {
    return [=](const Index& extents, int rank) {
      return rank < owners ? slab(extents, dimension, owners, rank)
                           : Brick{Index(extents.size()), Index(extents.size())};
    };
  };
  return scenario_of(text, world.ranks, cut(input_cut), cut(output_cut));
}

DistributedPlan plan_of(const Scenario& scenario) {
  const Distribution& mine = scenario.bricks[world.rank];
  return {scenario.problem, {mine.input, mine.output, world.communicator}, scenario.options};
}

TEST(Ranks, RandomTilingsMatchOneDevice) { expect_random_scenarios_right(world, 120); }

TEST(Ranks, ConvolutionsMatchOneDevice) { expect_convolutions_right(world); }

TEST(Ranks, TheInverseUndoesAPlan) { expect_inverse_right(world); }

TEST(Ranks, LargeSlabsAndPencilsMatchOneDevice) {
  EXPECT_TRUE(computes(slabs("c2c f64 64x48x40", 1, 1), world));
  const auto pencils = [](int whole) {
    return [=](const Index& extents, int rank) { return pencil(extents, whole, world.ranks, rank); };
  };
  EXPECT_TRUE(computes(scenario_of("r2c f32 64x48x40 in-place", world.ranks, pencils(3), pencils(1)), world));
}

TEST(Ranks, PartsOfTheWorldWorkApart) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(everyone, world.rank % 2, 0, &half);
  World part{.communicator = Communicator::mpi(&half)};
  MPI_Comm_rank(half, &part.rank);
  MPI_Comm_size(half, &part.ranks);
  EXPECT_TRUE(computes(random_scenario(world.rank % 2, part.ranks, 1), part));
  MPI_Comm_free(&half);
}

TEST(Ranks, ACommunicatorMayBeGivenItselfInPlaceOfItsAddress) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(everyone, &copy);
  for (const MPI_Comm given : {MPI_COMM_WORLD, copy}) {
    EXPECT_TRUE(computes(slabs("c2c f64 16x16", 1, 2), World{world.rank, world.ranks, Communicator::mpi(given)}));
  }
  MPI_Comm_free(&copy);
  EXPECT_TRUE(throws(Cause::invalid_argument, "MPI_COMM_NULL", [] { Communicator::mpi(MPI_COMM_NULL); }));
}

TEST(Ranks, TheProgramsOwnMessagesAreLeftAlone) {
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, everyone, &request);
  EXPECT_TRUE(computes(slabs("c2c f64 16x16", 1, 2), world));
  MPI_Send(&world.rank, 1, MPI_INT, world.rank, 0, everyone);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, world.rank);
}

TEST(GpuAware, OnlyAnMpiThatKnowsIsBelieved) {
  const auto reaches = [](const char* version, Backend backend) {
    mpi_pose.version = version;
    const bool believed = distributed::Transport::of(world.communicator)->reaches(backend);
    return mpi_pose.version.clear(), believed;
  };
  constexpr const char* cray = "MPI VERSION    : CRAY MPICH version 8.1.28.15 (ANL base 3.4a2)";
  for (const Backend backend : {Backend::cuda, Backend::hip}) {
    EXPECT_FALSE(reaches("Open MPI v4.1.6, package: Open MPI", backend));
    EXPECT_TRUE(reaches("Open MPI v5.0.3, package: Open MPI", backend));
    EXPECT_TRUE(reaches("MPICH Version: 4.2.0", backend));
    for (const bool enabled : {true, false}) {
      setenv("MPICH_GPU_SUPPORT_ENABLED", enabled ? "1" : "0", 1);
      EXPECT_EQ(reaches(cray, backend), enabled);
    }
  }
}

TEST(GpuAware, MessagesLeaveFromTheirOwnDevices) {
  if (!std::getenv("FAKE_GPU_RUNS") || world.ranks == 1) GTEST_SKIP() << "it takes two ranks, on fake GPUs";
  // Each rank has a slab on either device.
  Scenario scenario = slabs_on_devices("c2c f32 16x12x8", 2 * world.ranks, 1, 2);
  const Distribution all = scenario.bricks[0];
  scenario.bricks.clear();
  for (int k = 0; k < 2 * world.ranks; k += 2)
    scenario.bricks.push_back({{all.input[k], all.input[k + 1]}, {all.output[k], all.output[k + 1]}});
  for (const char* version : {"Open MPI v4.1.6", "Open MPI v5.0.3"}) {
    mpi_pose = {version};
    setenv("SKIPPER_EXCHANGE_BYTES", "512", 1);
    EXPECT_TRUE(computes(scenario, world));
    EXPECT_EQ(mpi_pose.device_messages > 0, std::string_view(version).ends_with("5.0.3"));
  }
  mpi_pose = {};
  unsetenv("SKIPPER_EXCHANGE_BYTES");
}

/// One rank errs, and every rank is told.
class Faults : public testing::Test {
 protected:
  void SetUp() override {
    if (world.ranks == 1) GTEST_SKIP() << "it takes two ranks";
  }
  void TearDown() override { EXPECT_TRUE(computes(slabs("c2c f32 16x16", 1, 2), world)); }
};

TEST_F(Faults, InPlanning) {
  const auto all_refuse = [](Cause cause, const char* words, const std::function<void(Scenario&, Brick&)>& spoil) {
    Scenario scenario = slabs("c2c f32 16x16", 1, 2);
    if (is_last()) spoil(scenario, scenario.bricks[world.rank].input[0]);
    return throws(cause, words, [&] { plan_of(scenario); });
  };
  EXPECT_TRUE(all_refuse(Cause::invalid_layout, "overlap", [](Scenario&, Brick& brick) { --brick.lower[1]; }));
  EXPECT_TRUE(all_refuse(Cause::invalid_layout, "gap", [](Scenario&, Brick& brick) { ++brick.lower[1]; }));
  EXPECT_TRUE(all_refuse(Cause::invalid_layout, "not a box", [](Scenario&, Brick& brick) { ++brick.upper[1]; }));
  EXPECT_TRUE(
      all_refuse(Cause::invalid_size, "at least 1", [](Scenario& all, Brick&) { all.problem.axes[0].length = 0; }));
  EXPECT_TRUE(all_refuse(Cause::invalid_argument, "disagree", [](Scenario& all, Brick&) { all.problem.scale = 2; }));
  EXPECT_TRUE(all_refuse(Cause::invalid_argument, "disagree",
                         [](Scenario& all, Brick&) { all.options.windows = {std::vector(16, 0.5), {}}; }));
  const bool cpu = internal::runtime().backend() == Backend::cpu;
  EXPECT_TRUE(all_refuse(Cause::unsupported, "callbacks", [cpu](Scenario& all, Brick&) {
    // This one is found last of all, when the kernels are made.
    all.options.load =
        cpu ? LoadCallback(SourceCallback{"text"}) : HostLoad([](const void*, std::size_t) { return 0; });
  }));
}

TEST_F(Faults, InExecution) {
  Scenario scenario = slabs("c2c f32 16x16", 1, 2);
  const DistributedPlan plan = plan_of(scenario);
  const auto all_refuse = [&](const char* words, const Execute& execute) {
    return throws(Cause::invalid_argument, words, [&] { computes(scenario, world.rank, execute); });
  };
  EXPECT_TRUE(all_refuse("is null", [&](const auto& input, const auto& output) {
    plan.execute(input, {is_last() ? nullptr : output[0].data});
  }));
  EXPECT_TRUE(all_refuse("disagree", [&](const auto& input, const auto& output) {
    (is_last() ? plan.reversed() : plan).execute(input, output);
  }));
  // This one is found only when the exchange has begun.
  EXPECT_TRUE(all_refuse("not aligned", [&](const auto& input, const auto& output) {
    plan.execute({static_cast<const char*>(input[0].data) + is_last()}, output);
  }));
}

TEST_F(Faults, InTheChoiceOfPlan) {
  // Plans of one problem, on one communicator that is named again each time.
  const auto plan_apart = [](const Scenario& scenario) {
    const Distribution& mine = scenario.bricks[world.rank];
    return DistributedPlan(scenario.problem, {mine.input, mine.output, Communicator::mpi(&everyone)});
  };
  const Scenario scenario = slabs("c2c f32 16x16", 1, 2);
  const DistributedPlan first = plan_apart(scenario);
  const auto computes_with = [&](const DistributedPlan& last) {
    return computes(scenario, world.rank,
                    [&](const auto& input, const auto& output) { (is_last() ? last : first).execute(input, output); });
  };
  const DistributedPlan of_other_bricks = plan_apart(slabs("c2c f32 16x16", 1, 1));
  EXPECT_TRUE(throws(Cause::invalid_argument, "disagree", [&] { computes_with(of_other_bricks); }));
  EXPECT_TRUE(computes_with(plan_apart(scenario)));
}

TEST(Rocfft, RanksShareATransform) {
  for (const int owners : {world.ranks, (world.ranks + 1) / 2}) {
    const Scenario scenario = slabs("r2c f64 14x9x8 batch=2", 1, 2, owners);
    const RocfftPlan plan(scenario, world.rank, &everyone);
    EXPECT_TRUE(plan.computes());
    std::vector<double> input(4096), output(4096);
    void* buffers[] = {input.data(), output.data()};
    EXPECT_TRUE(gives(rocfft_status_invalid_arg_value,
                      rocfft_execute(plan.handle, world.rank == 0 ? nullptr : buffers, buffers + 1, nullptr),
                      "in_buffer"));
  }
}

TEST(Rocfft, EveryRankHearsOfARefusal) {
  Scenario scenario = slabs("c2c f64 14x9x8", 1, 2);
  if (is_last()) scenario.problem.axes.emplace_back();
  EXPECT_TRUE(gives(is_last() ? rocfft_status_invalid_dimensions : rocfft_status_invalid_arg_value,
                    RocfftPlan(scenario, world.rank, &everyone).status, "4 dimensions"));
  scenario = slabs("c2c f64 14x9x8", 1, 2, 0);
  EXPECT_TRUE(gives(rocfft_status_failure, RocfftPlan(scenario, world.rank, &everyone).status, "gap"));
}

hipfftHandle handle_for(const Scenario& scenario) {
  hipfftHandle plan = nullptr;
  EXPECT_OK(hipfftCreate(&plan));
  EXPECT_OK(hipfftMpAttachComm(plan, HIPFFT_COMM_MPI, &everyone));
  const auto axes = [](const Index& values) { return std::vector<long long>(values.begin() + 1, values.end()); };
  const Brick& input = scenario.bricks[world.rank].input[0];
  const Brick& output = scenario.bricks[world.rank].output[0];
  if (input.count() == 0) return plan;
  EXPECT_OK(hipfftXtSetDistribution(plan, 3, axes(input.lower).data(), axes(input.upper).data(),
                                    axes(output.lower).data(), axes(output.upper).data(),
                                    axes(strides_of(input)).data(), axes(strides_of(output)).data()));
  return plan;
}

TEST(Hipfft, OneHandleServesBothPlacementsAndDirections) {
  for (const int owners : {world.ranks, (world.ranks + 1) / 2}) {
    const hipfftHandle plan = handle_for(slabs("c2c f64 14x9x8", 1, 2, owners));
    size_t sizes[2]{};
    EXPECT_OK(hipfftGetSize3d(plan, 14, 9, 8, HIPFFT_Z2Z, &sizes[0]));
    EXPECT_OK(hipfftMakePlan3d(plan, 14, 9, 8, HIPFFT_Z2Z, &sizes[1]));
    EXPECT_GE(sizes[0], sizes[1]);
    for (const std::string way : {"", " inverse", " in-place", " inverse in-place"}) {
      const int direction = way.starts_with(" inverse") ? HIPFFT_BACKWARD : HIPFFT_FORWARD;
      EXPECT_TRUE(computes(slabs("c2c f64 14x9x8" + way, 1, 2, owners), world.rank,
                           [&](const auto& input, const auto& output) {
                             EXPECT_OK(hipfftXtExec(plan, const_cast<void*>(input[0].data), output[0].data, direction));
                           }))
          << way;
    }
    EXPECT_TRUE(gives(HIPFFT_INVALID_VALUE, hipfftXtExec(plan, sizes, sizes, is_last() ? 0 : 1), "direction"));
    hipLibXtDesc* descriptor = nullptr;
    EXPECT_EQ(hipfftXtMalloc(plan, &descriptor, HIPFFT_XT_FORMAT_INPLACE), HIPFFT_NOT_IMPLEMENTED);
    EXPECT_EQ(hipfftMpAttachComm(plan, HIPFFT_COMM_NONE, nullptr), HIPFFT_INVALID_PLAN);
    hipfftDestroy(plan);
  }
}

TEST(Hipfft, EveryRankHearsOfARefusal) {
  const hipfftHandle plan = handle_for(slabs("c2r f64 14x9x8", 2, 1));
  EXPECT_TRUE(gives(is_last() ? HIPFFT_INVALID_SIZE : HIPFFT_INVALID_VALUE,
                    hipfftMakePlan3d(plan, 14, 9, is_last() ? -8 : 8, HIPFFT_Z2D, nullptr), "negative"));
  int lengths[] = {14, 9, 8};
  EXPECT_TRUE(gives(HIPFFT_NOT_SUPPORTED,
                    hipfftMakePlanMany(plan, 3, lengths, nullptr, 1, 0, nullptr, 1, 0, HIPFFT_Z2D, 2, nullptr),
                    "batch"));
  EXPECT_OK(hipfftMakePlan3d(plan, 14, 9, 8, HIPFFT_Z2D, nullptr));
  EXPECT_TRUE(computes(slabs("c2r f64 14x9x8", 2, 1), world.rank, [&](const auto& input, const auto& output) {
    EXPECT_OK(hipfftExecZ2D(plan, static_cast<hipfftDoubleComplex*>(const_cast<void*>(input[0].data)),
                            static_cast<double*>(output[0].data)));
  }));
  hipfftDestroy(plan);
}

TEST(Huge, AMessagePasses31Bits) {
  if (world.ranks != 2) GTEST_SKIP() << "it takes two ranks";
  constexpr int64_t bytes = (int64_t{1} << 31) + 5;
  const std::unique_ptr<char, void (*)(void*)> data(static_cast<char*>(std::calloc(bytes, 1)), std::free);
  const Index marks{0, (1 << 30) - 1, 1 << 30, bytes - 1};
  distributed::Transport& transport = *distributed::Transport::of(world.communicator);
  for (const int64_t mark : marks) data.get()[mark] = static_cast<char>(world.rank == 0 ? 1 + mark % 101 : 0);
  world.rank == 0 ? transport.send(data.get(), bytes, 1) : transport.receive(data.get(), bytes, 0);
  transport.wait();
  for (const int64_t mark : marks) EXPECT_EQ(data.get()[mark], 1 + mark % 101);
}

}  // namespace
}  // namespace skipper::test

int main(int argc, char** argv) {
  using namespace skipper;
  using test::world;
#ifdef SKIPPER_MPI_LIBRARY
  if (!dlopen(SKIPPER_MPI_LIBRARY, RTLD_NOW)) return 1;
#endif
  if (!test::throws(Cause::invalid_argument, "not initialised", [] { Communicator::mpi(&test::everyone); })) return 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(test::everyone, &world.rank);
  MPI_Comm_size(test::everyone, &world.ranks);
  world.communicator = Communicator::mpi(&test::everyone);
  if (world.rank != 0) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  // A plan may outlive MPI.
  const DistributedPlan survivor = test::plan_of(test::slabs("c2c f32 8x8", 1, 1));
  MPI_Finalize();
  return status;
}
