// Cards, drivers and compilers other than those at hand.
#include <fmt/core.h>

#include <fstream>

#include "../fftw/libraries.hpp"
#include "faults.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

namespace fs = std::filesystem;

/// An H100 runs it in clusters of 4 or more.
const Problem for_clusters = parse_problem("c2c f32 65536 batch=40 in-place");

int cluster_blocks_launched() {
  static float never_touched[2];
  Plan(for_clusters, {.planning = Planning::specialised}).execute_in_place(never_touched);
  EXPECT_EQ(fake->misuses, 0);
  return fake->cluster_blocks;
}

TEST_F(CudaFaults, AWholeCardIsNotAskedAboutClusters) {
  in_fresh_process([] {
    EXPECT_EQ(gpu().device()->machine(), internal::machine_for("sm_90"));
    fake->allocations_left = 0;  // No module can be loaded.
    gpu().select_device(1);
    const Setting no_pool("SKIPPER_MEMORY_POOLS", "0");
    EXPECT_EQ(gpu().device()->machine().cluster_blocks, 8);
    fake->allocations_left = -1;
    EXPECT_GE(cluster_blocks_launched(), 4);
  });
}

TEST_F(CudaFaults, ASliceOfACardGetsTheClustersThatItHas) {
  for (const auto sms : {&FakeGpu::card_sms, &FakeGpu::context_sms}) {
    in_fresh_process([&] {
      fake->*sms = 6;
      fake->largest_cluster = 3;
      EXPECT_EQ(gpu().device()->machine().sm_count, 6);
      EXPECT_EQ(gpu().device()->machine().cluster_blocks, 2);
      EXPECT_EQ(fake->modules, 0);
      EXPECT_LE(cluster_blocks_launched(), 2);
    });
  }
}

TEST_F(CudaFaults, ACardThatIsTooOldIsNamed) {
  in_fresh_process([] {
    fake->capability = 61;
    EXPECT_TRUE(
        fails(Cause::unsupported, "an sm_61, and the oldest that serves is sm_70", [] { return Plan(for_clusters); }));
  });
}

/// The real NVRTC that is found, or why there is none.
std::string compiler_for(std::string_view architecture) try {
  return internal::describe_compiler(Backend::cuda, architecture);
} catch (const Error& error) {
  return error.what();
}

TEST_F(CudaFaults, AnOldDriverOrCardIsNeverGivenNvrtc13) {
  for (const auto& [driver, card, remedy] : {std::tuple{12040, 90, "driver 580"}, {13000, 70, "before sm_75"}}) {
    in_fresh_process([&, &driver = driver, &card = card, &remedy = remedy] {
      const Setting searched("SKIPPER_CUDA_COMPILER", nullptr);
      compiler_for("sm_90");  // A program may have loaded it.
      fake->driver_version = driver;
      fake->capability = card;
      const auto plan = [] { return Plan(parse_problem("c2c f32 8"), {.planning = Planning::specialised}); };
      if (compiler_for(fmt::format("sm_{}", card)).starts_with("NVRTC 12")) {
        EXPECT_EQ(plan().planning(), Planning::specialised);
      } else {
        EXPECT_TRUE(fails(Cause::unsupported, remedy, plan));
      }
    });
  }
}

TEST_F(CudaFaults, NvrtcIsFoundWherePipPutsItBesideTheProgramsRuntime) {
  in_fresh_process([&] {
    for (const char* file : {"cuda_runtime/lib/libcudart.so.12", "cuda_nvrtc/lib/libnvrtc.so.12"}) {
      fs::create_directories((home / file).parent_path());
      fs::copy_file(built(std::strstr(file, "cudart") ? "fakes/libfake_cudart.so" : "fakes/libfake_cuda.so"),
                    home / file);
    }
    ASSERT_NE(dlopen((home / "cuda_runtime/lib/libcudart.so.12").c_str(), RTLD_NOW), nullptr);
    const Setting searched("SKIPPER_CUDA_COMPILER", nullptr);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "cuda_nvrtc/lib/libnvrtc.so.12", compiler_for("sm_90"));
    fs::remove_all(home);
  });
}

TEST_F(HipFaults, StructuresAndNumbersAreThoseOfTheHeaders) {
  EXPECT_EQ(gpu().device()->machine(), internal::machine_for("gfx942"));
  EXPECT_EQ(gpu().info(1).name, "Fake 1");
  EXPECT_EQ(gpu().info(1).architecture, "gfx942");
  EXPECT_TRUE(gpu().driver().starts_with("HIP 6.4 "));
  EXPECT_EQ(run(gpu(), adding(1), {32, 4, 64 << 10}), counting(128, 1));
}

TEST_F(HipFaults, APeerThatIsReachedTwiceLeavesTheProgramNoError) {
  const auto take_error =
      reinterpret_cast<int (*)()>(dlsym(dlopen(std::getenv("SKIPPER_HIP_DRIVER"), RTLD_NOW), "hipGetLastError"));
  take_error();
  gpu().reach_peer(1);
  gpu().reach_peer(1);
  EXPECT_EQ(take_error(), 0);
}

TEST_F(HipFaults, ALaunchOfTooManyThreadsIsRefusedAtPlanning) {
  EXPECT_TRUE(fails(Cause::invalid_size, "at most 4294967295 threads",
                    [] { return Plan(parse_problem("c2c f32 4096 batch=134217728 in-place")); }));
}

TEST_F(HipFaults, HiprtcIsOfTheRuntimesRelease) {
  in_fresh_process([&] {
    for (const char* name : {"libamdhip64.so.6", "libhiprtc.so.6", "libhiprtc.so.7", "libamd_comgr.so.3"})
      fs::copy_file(built("fakes/libfake_hip.so"), home / name);
    ASSERT_NE(dlopen((home / "libhiprtc.so.7").c_str(), RTLD_NOW), nullptr);
    const Setting runtime("SKIPPER_HIP_DRIVER", (home / "libamdhip64.so.6").c_str());
    const Setting searched("SKIPPER_HIP_COMPILER", nullptr);
    EXPECT_EQ(internal::describe_compiler(Backend::hip),
              fmt::format("hiprtc ({})", (home / "libhiprtc.so.6").string()));
    fs::remove_all(home);
  });
}

TEST_F(HipFaults, ACardThatHiprtcDoesNotKnowIsRefused) {
  EXPECT_TRUE(
      fails(Cause::unsupported, "does not know gfx950", [] { return internal::kernel_usage(adding(1), "gfx950"); }));
}

TEST_F(HipFaults, SpirvIsRefusedIfHiprtcCrashesOnIt) {
  in_fresh_process([&] {
    const Setting folder("FAKE_COMPILER_FOLDER", home.c_str());
    const Setting fault("FAKE_COMPILER_FAULT", "crash");
    std::ofstream(home / "gate").flush();
    const Options options{.load = LinkedCallback{"load", std::vector<std::byte>(4)}};
    EXPECT_TRUE(
        fails(Cause::unsupported, "cannot compile for amdgcnspirv", [&] { return Plan(for_clusters, options); }));
    fs::remove_all(home);
  });
}

/// Its fixture does not start the driver.
TEST_F(FakeFaults, FftwDoesNotStartHip) {
  if (std::getenv("SKIPPER_TEST_FAKE") != std::string_view("hip"))
    GTEST_SKIP() << "this is about the other vendor's driver";
  in_fresh_process([] {
    const auto fftw = Fftw<float>::ours();
    fftwf_complex values[2]{{1, 0}, {2, 0}};
    const fftwf_plan plan = FFTW(fftw, plan_dft_1d)(2, values, values, FFTW_FORWARD, FFTW_ESTIMATE);
    FFTW(fftw, execute)(plan);
    FFTW(fftw, destroy_plan)(plan);
    EXPECT_EQ(values[1][0], -1);
    EXPECT_FALSE(fake->has_started);
  });
}

}  // namespace
}  // namespace skipper::test
