// Whatever happens to the kernel cache, plans go on being made.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <random>

#include "faults.hpp"

namespace skipper::test {
namespace {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  std::string contents(fs::file_size(path), '\0');
  std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents));
  return contents;
}

void write_file(const fs::path& path, const std::string& contents) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << contents;
}

std::string noise(std::size_t bytes) {
  std::mt19937 random(1);
  std::string text(bytes, '\0');
  for (char& letter : text) letter = static_cast<char>(random());
  return text;
}

/// The compilations that a new process would need for that kernel.
std::uint64_t cold_start(int number = 1) {
  internal::reset_kernel_cache();
  return compilations([&] { EXPECT_TRUE(adds(number)); });
}

class Cache : public Faults {
 protected:
  const fs::path default_file = home / ".cache/skipper/kernels.db";
  const fs::path named_file = home / "named.db";
};

TEST_F(Cache, KeepsKernelsInTheProcessAndOnDisk) {
  EXPECT_EQ(cold_start(), 1);
  EXPECT_EQ(cold_start(), 0);
  const gpu::CacheReport report = internal::kernel_cache_report();
  EXPECT_EQ(report.path, default_file);
  EXPECT_EQ(report.kernels, 1);

  const Setting unread("ROCFFT_RTC_CACHE_READ_DISABLE", "1");
  EXPECT_EQ(cold_start(), 1);
  EXPECT_EQ(compilations([] { adds(1); }), 0);
}

TEST_F(Cache, FollowsTheEnvironmentToItsFile) {
  const Setting folder("XDG_CACHE_HOME", (home / "xdg").c_str());
  cold_start();
  EXPECT_TRUE(fs::exists(home / "xdg/skipper/kernels.db"));
  const Setting path("ROCFFT_RTC_CACHE_PATH", named_file.c_str());
  EXPECT_EQ(cold_start(), 1);
  EXPECT_TRUE(fs::exists(named_file));
  EXPECT_FALSE(fs::exists(default_file));
}

TEST_F(Cache, StaysInMemoryWhereThereCanBeNoFile) {
  const Setting homeless("HOME", nullptr);
  const fs::path pipe = home / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const fs::path under_a_file = pipe / "kernels.db";
  for (const char* place : {"", ":memory:", "/dev/null", pipe.c_str(), home.c_str(), under_a_file.c_str()}) {
    SCOPED_TRACE(place);
    const Setting path("ROCFFT_RTC_CACHE_PATH", place);
    EXPECT_EQ(cold_start(), 1);
    const gpu::CacheReport report = internal::kernel_cache_report();
    EXPECT_EQ(report.path, "");
    EXPECT_NE(report.reason, "");
    EXPECT_EQ(report.kernels, 1);
  }
}

TEST_F(Cache, ReadsFilesThatItMayNotWrite) {
  cold_start();
  internal::reset_kernel_cache();
  // This version number makes SQLite treat the file as read-only, even for root.
  std::string read_only = read_file(default_file);
  read_only[18] = 3;
  write_file(named_file, read_only);
  fs::permissions(named_file, fs::perms::owner_read);
  fs::remove(default_file);
  for (const char* variable : {"ROCFFT_RTC_CACHE_PATH", "ROCFFT_RTC_SYS_CACHE_PATH"}) {
    const Setting path(variable, named_file.c_str());
    EXPECT_EQ(cold_start(1), 0);
    EXPECT_EQ(cold_start(2), 1);
    EXPECT_EQ(read_file(named_file), read_only);
  }
  const Setting unwritten("ROCFFT_RTC_CACHE_WRITE_DISABLE", "1");
  EXPECT_EQ(cold_start(2), 0);
  EXPECT_EQ(cold_start(3) + cold_start(3), 2);
}

TEST_F(Cache, ReplacesItsOwnDamagedFileAndLeavesANamedOneAlone) {
  cold_start();
  internal::reset_kernel_cache();
  const std::string sound = read_file(default_file);
  for (const std::string& damaged : {sound.substr(0, 1), sound.substr(0, 50), sound.substr(0, sound.size() / 2),
                                     noise(50000), sound.substr(0, 4096) + noise(sound.size() - 4096)}) {
    internal::reset_kernel_cache();
    write_file(default_file, damaged);
    EXPECT_EQ(cold_start(), 1);
    EXPECT_EQ(cold_start(), 0);

    write_file(named_file, damaged);
    const Setting path("ROCFFT_RTC_CACHE_PATH", named_file.c_str());
    EXPECT_EQ(cold_start(), 1);
    EXPECT_EQ(read_file(named_file), damaged);
  }
}

TEST_F(Cache, LeavesAForeignFileOfAnySizeAlone) {
  const Setting path("ROCFFT_RTC_CACHE_PATH", named_file.c_str());
  for (const std::string& foreign :
       {std::string("\n"), std::string("S"), noise(2), noise(100), std::string(4096, '\0')}) {
    internal::reset_kernel_cache();
    write_file(named_file, foreign);
    EXPECT_EQ(cold_start(), 1);
    EXPECT_NE(internal::kernel_cache_report().reason.find("not a database"), std::string::npos);
    EXPECT_EQ(read_file(named_file), foreign);
  }
}

TEST_F(Cache, NeverRunsCodeWithAFlippedBit) {
  cold_start();
  internal::reset_kernel_cache();
  std::string contents = read_file(default_file);
  const std::size_t code = contents.find(fake ? "fake a 1" : "\177ELF");
  ASSERT_NE(code, std::string::npos);
  contents[code + 7] ^= 2;
  write_file(default_file, contents);
  EXPECT_EQ(cold_start(), 1);
  EXPECT_EQ(cold_start(), 0);
}

TEST_F(Cache, GoesOnWhileAnotherProcessHoldsTheLock) {
  cold_start();
  const int file = open(default_file.c_str(), O_RDWR);
  struct flock everything{};
  everything.l_type = F_WRLCK;
  // A lock on the open file, unlike one for the process, also shuts out this process's own SQLite.
  if (fcntl(file, F_OFD_SETLK, &everything) != 0) GTEST_SKIP() << "this system has no locks on open files";
  EXPECT_EQ(cold_start(), 1);
  EXPECT_NE(internal::kernel_cache_report().reason.find("locked"), std::string::npos);
  close(file);
  EXPECT_EQ(cold_start(), 0);
}

TEST_F(Cache, ReadsTheReadOnlyFileWhereNoLockCanBeHad) {
  cold_start();
  internal::reset_kernel_cache();
  fs::rename(default_file, named_file);
  const int file = open(named_file.c_str(), O_RDWR);
  struct flock everything{};
  everything.l_type = F_WRLCK;
  if (fcntl(file, F_OFD_SETLK, &everything) != 0) GTEST_SKIP() << "this system has no locks on open files";
  const Setting path("ROCFFT_RTC_SYS_CACHE_PATH", named_file.c_str());
  EXPECT_EQ(cold_start(), 0);
  close(file);
}

TEST_F(Cache, GoesOnWhenTheDiskIsFull) {
  if (!fake) GTEST_SKIP() << "a real compiler needs the disk too";
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{10000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const bool right = adds(1) && adds(2);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(right);
  EXPECT_EQ(cold_start(), 1);
  EXPECT_EQ(cold_start(), 0);
}

TEST_F(Cache, ServesManyProcessesAtOnce) {
  const int count = fake ? 64 : 8;
  EXPECT_EQ(run_processes(count), count);
  EXPECT_EQ(cold_start(1) + cold_start(2) + cold_start(3), 0);
  internal::reset_kernel_cache();
  write_file(default_file, noise(50000));
  EXPECT_EQ(run_processes(count), count);
}

TEST_F(Cache, ServesAMachineWithoutACompiler) {
  const gpu::KernelSource sources[] = {adding(1), adding(2), adding(1)};
  const std::string architecture = gpu().info(0).architecture;
  EXPECT_EQ(compilations([&] { internal::precompile(sources, architecture); }), 2);
  const std::string variable = compiler_variable();
  const Setting none(variable.c_str(), "none");
  EXPECT_EQ(cold_start(1) + cold_start(2), 0);
  EXPECT_TRUE(fails(Cause::unsupported, variable + "=none", [] { return adds(3); }));
}

TEST_F(Cache, TravelsAsAnImage) {
  const std::vector<std::byte> empty = internal::serialize_kernel_cache();
  cold_start(1);
  const std::vector<std::byte> image = internal::serialize_kernel_cache();
  EXPECT_GT(image.size(), empty.size());

  const Setting path("ROCFFT_RTC_CACHE_PATH", named_file.c_str());
  cold_start(2);
  for (const std::size_t place : {std::size_t{0}, std::size_t{8}, std::size_t{16}, std::size_t{30}, image.size() - 1}) {
    std::vector<std::byte> damaged = image;
    damaged[place] ^= std::byte{1};
    EXPECT_TRUE(fails(Cause::invalid_argument, "image", [&] { internal::deserialize_kernel_cache(damaged); }));
    damaged.resize(place);
    EXPECT_TRUE(fails(Cause::invalid_argument, "image", [&] { internal::deserialize_kernel_cache(damaged); }));
  }
  EXPECT_EQ(internal::kernel_cache_report().kernels, 1);
  internal::deserialize_kernel_cache(empty);
  internal::deserialize_kernel_cache(image);
  EXPECT_EQ(cold_start(1) + cold_start(2), 0);
}

TEST_F(Cache, StaysWithinItsCapacity) {
  if (!fake) GTEST_SKIP() << "this needs a quick compiler";
  const Setting capacity("SKIPPER_KERNEL_CACHE_BYTES", "200000");
  for (int number = 1; number <= 200; ++number) ASSERT_TRUE(adds(number));
  EXPECT_LT(fs::file_size(default_file), 220000);
  EXPECT_EQ(cold_start(190), 0);
  EXPECT_EQ(cold_start(1), 1);

  const Setting nonsense("SKIPPER_KERNEL_CACHE_BYTES", "1G");
  internal::reset_kernel_cache();
  EXPECT_TRUE(fails(Cause::invalid_argument, "SKIPPER_KERNEL_CACHE_BYTES", [] { return adds(1); }));
}

TEST_F(Cache, CompilesAgainWhatTheDriverRefuses) {
  if (!fake) GTEST_SKIP() << "this needs the fake driver";
  cold_start();
  fake->release = 'b';
  EXPECT_EQ(cold_start(), 1);
  EXPECT_EQ(cold_start(), 0);
  fake->release = 'a';
}

}  // namespace
}  // namespace skipper::test
