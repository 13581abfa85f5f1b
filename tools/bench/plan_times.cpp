#include "bench/plan_times.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <numeric>

#include "base/operands.hpp"
#include "bench/bench.hpp"
#include "model/fail.hpp"

namespace skipper::tools {
namespace {

bool in_fresh_process(int device, const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    try {
      internal::runtime().select_device(device);
      // Starting the device is not planning.
      allocate(1);
      work();
    } catch (const std::exception& error) {
      fmt::print(stderr, "skipper: {}\n", error.what());
      std::exit(1);
    }
    std::exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

double seconds_to_plan(const Case& test) {
  const Options options = operands_of(test);
  const Stopwatch stopwatch;
  const Plan plan(test.problem, options);
  return stopwatch.seconds();
}

void print_row(const char* name, const std::vector<double>& seconds) {
  fmt::print("{:<22} {:>6} {:>10.3f} {:>10.3f} {:>8.3f}\n", name, seconds.size(), median(seconds) * 1e3,
             std::ranges::max(seconds) * 1e3, std::accumulate(seconds.begin(), seconds.end(), 0.0));
}

void time_cold_plans(std::span<const Shape> shapes, unsigned jobs) {
  fmt::print("Device: {}\n\n{:<22} {:>6} {:>10} {:>10} {:>8}\n", describe_device(), "plans", "count", "median ms",
             "longest ms", "sum s");
  std::vector<double> seconds(shapes.size());
  Progress progress("Planning", shapes.size());
  std::mutex progress_mutex;
  in_parallel(shapes.size(), jobs, [&](std::size_t index) {
    seconds[index] = seconds_to_plan(shapes[index].test);
    const std::scoped_lock lock(progress_mutex);
    progress.advance();
  });
  print_row("cold", seconds);
}

void time_warm_plans(std::span<const Shape> shapes) {
  std::vector<double> first;
  std::vector<double> second;
  for (const Shape& shape : shapes) {
    first.push_back(seconds_to_plan(shape.test));
    second.push_back(seconds_to_plan(shape.test));
  }
  print_row("from the disk cache", first);
  print_row("met before", second);
}

/// The latitudes of a weather model's octahedral grid, whose plans are all kept.
void time_quick_plans() {
  std::vector<double> seconds;
  std::vector<Plan> plans;
  for (int64_t length = 20; length <= 5136; length += 4) {
    const Stopwatch stopwatch;
    plans.emplace_back(packed(Kind::r2c, Precision::f64, {length}, 128), Options{.planning = Planning::quick});
    seconds.push_back(stopwatch.seconds());
  }
  print_row("quick r2c 20 to 5136", seconds);
}

}  // namespace

bool print_plan_times(std::span<const Shape> shapes, int device, unsigned cold_jobs) {
  std::string folder = std::filesystem::temp_directory_path() / "skipper-plans-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) fail(Cause::invalid_argument, "the folder {} could not be made", folder);
  setenv("ROCFFT_RTC_CACHE_PATH", (folder + "/kernels.db").c_str(), 1);
  unsetenv("ROCFFT_RTC_SYS_CACHE_PATH");
  // NVIDIA's compiler has a cache of its own.
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const bool all_made = in_fresh_process(device, [&] { time_cold_plans(shapes, cold_jobs); }) &&
                        in_fresh_process(device, [&] { time_warm_plans(shapes); }) &&
                        in_fresh_process(device, time_quick_plans);
  std::filesystem::remove_all(folder);
  return all_made;
}

}  // namespace skipper::tools
