#include "faults.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>

#include <new>

#include "infra/environment.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {

namespace fs = std::filesystem;

FakeGpu* fake = nullptr;
std::atomic<long> news_left = -1;

namespace {

bool has_driver = true;

/// SKIPPER_TEST_FAKE names the vendor.
void choose_driver() {
  const std::string backend = setting("SKIPPER_BACKEND");
  if ((backend == "cuda" || backend == "hip") && setting("SKIPPER_TEST_FAKE").empty()) return;
  const std::string vendor = setting("SKIPPER_TEST_FAKE", "cuda");
  const std::string file = built("fakes/libfake_" + vendor + ".so");
  void* library = dlopen(file.c_str(), RTLD_NOW);
  has_driver = library != nullptr;
  if (!has_driver) return;
  fake = reinterpret_cast<FakeGpu* (*)()>(dlsym(library, "fake_gpu"))();
  for (const char* variable : {"SKIPPER_BACKEND", "SKIPPER_TEST_FAKE"}) setenv(variable, vendor.c_str(), 1);
  for (const char* part : {"_DRIVER", "_COMPILER"})
    setenv(((vendor == "cuda" ? "SKIPPER_CUDA" : "SKIPPER_HIP") + std::string(part)).c_str(), file.c_str(), 1);
}

/// Built before the library is first used, so destroyed after all that the library builds.
std::vector<std::shared_ptr<const void>> held_at_exit;

int child() {
  setenv("SKIPPER_IDLE_KERNELS", "0", 1);
  setenv("SKIPPER_IDLE_TABLE_BYTES", "0", 1);
  held_at_exit = {kernel_for(gpu(), adding(1)), device_of(gpu())->constants("held", [] { return bytes_of({1}); }),
                  gpu().device()->scratch(100, nullptr)};
  return adds(1) && adds(2) && adds(3) ? 0 : 1;
}

}  // namespace

int run_processes(int count) {
  char name[] = "driver_fault_tests";
  char option[] = "--child";
  char* arguments[] = {name, option, nullptr};
  const fs::path program = fs::read_symlink("/proc/self/exe");
  std::vector<pid_t> children(count);
  for (pid_t& id : children) EXPECT_EQ(posix_spawn(&id, program.c_str(), nullptr, nullptr, arguments, environ), 0);
  int succeeded = 0;
  for (const pid_t id : children) {
    int status = -1;
    succeeded += waitpid(id, &status, 0) == id && status == 0;
  }
  return succeeded;
}

fs::path Faults::make_home() {
  std::string name = testing::TempDir() + "skipper-home-XXXXXX";
  return mkdtemp(name.data());
}

void Faults::SetUp() {
  if (!has_driver) GTEST_SKIP() << "there is no GPU, and the fake one needs the CUDA toolkit's headers to build";
  internal::reset_kernel_cache();
}

void Faults::TearDown() {
  internal::reset_kernel_cache();
  fs::remove_all(home);
  if (!fake) return;
  EXPECT_EQ(fake->misuses.exchange(0), 0);
  EXPECT_EQ(fake->streams, 0);
  EXPECT_EQ(fake->programs, 0);
}

void FakeFaults::SetUp() {
  if (!fake) GTEST_SKIP() << "this needs the fake driver";
  Faults::SetUp();
}

}  // namespace skipper::test

__attribute__((visibility("default"), noinline)) void* operator new(std::size_t bytes) {
  auto& left = skipper::test::news_left;
  void* memory = left >= 0 && !skipper::test::fake->is_in_call() && left-- == 0 ? nullptr : std::malloc(bytes);
  return memory ? memory : throw std::bad_alloc();
}
__attribute__((visibility("default"), noinline)) void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes);
}
__attribute__((visibility("default"), noinline)) void operator delete(void* memory) noexcept { std::free(memory); }
__attribute__((visibility("default"), noinline)) void operator delete(void* memory, std::size_t) noexcept {
  std::free(memory);
}

int main(int count, char** words) try {
  skipper::test::choose_driver();
  if (count == 2 && std::string_view(words[1]) == "--child") return skipper::test::child();
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
