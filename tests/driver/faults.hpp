// These tests run libskipper on a fake driver, or on a real GPU if SKIPPER_BACKEND is cuda or hip.
#pragma once

#include <dlfcn.h>

#include <filesystem>

#include "api/internal.hpp"
#include "api/kernels.hpp"
#include "fakes/fake.hpp"
#include "samples.hpp"

namespace skipper::test {

/// Null on a real GPU.
extern FakeGpu* fake;

/// Unless negative, how many more times operator new succeeds before it fails once.
extern std::atomic<long> news_left;

inline Runtime& gpu() { return internal::runtime(); }

/// Whether a kernel of its own, planned afresh, gives the right result.
inline bool adds(int number) { return run(gpu(), adding(number), {.threads = 32}) == counting(32, number); }

inline std::string compiler_variable() {
  return gpu().backend() == Backend::cuda ? "SKIPPER_CUDA_COMPILER" : "SKIPPER_HIP_COMPILER";
}

/// Calls the driver as a program would.
template <class... Arguments>
void cuda(const char* name, Arguments... arguments) {
  void* library = dlopen(fake ? std::getenv("SKIPPER_CUDA_DRIVER") : "libcuda.so.1", RTLD_NOW);
  ASSERT_EQ(reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...), 0) << name;
}

/// How many compilations `action` causes.
template <class Action>
std::uint64_t compilations(const Action& action) {
  const std::uint64_t before = internal::compilation_count();
  action();
  return internal::compilation_count() - before;
}

/// Runs `count` processes at once, each of which checks adds(1) to adds(3), and exits with a kernel and constants
/// still held. Returns how many succeeded.
int run_processes(int count);

/// Gives each test an empty home folder, and so an empty kernel cache.
class Faults : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  const std::filesystem::path home = make_home();

 private:
  static std::filesystem::path make_home();

  Setting home_{"HOME", home.c_str()};
  Setting cache_home_{"XDG_CACHE_HOME", nullptr};
  Setting cache_path_{"ROCFFT_RTC_CACHE_PATH", nullptr};
};

class FakeFaults : public Faults {
 protected:
  void SetUp() override;
};

/// For what only one vendor has.
template <Backend backend>
class VendorFaults : public FakeFaults {
 protected:
  void SetUp() override {
    FakeFaults::SetUp();
    if (!IsSkipped() && gpu().backend() != backend) GTEST_SKIP() << "this is about the other vendor's driver";
  }
};

using CudaFaults = VendorFaults<Backend::cuda>;
using HipFaults = VendorFaults<Backend::hip>;

}  // namespace skipper::test
