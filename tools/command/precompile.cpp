// skipper precompile: fills the kernel cache for GPUs that need not be there.
#include <cstdlib>
#include <mutex>

#include "api/kernels.hpp"
#include "base/operands.hpp"
#include "command/commands.hpp"
#include "infra/parallel.hpp"
#include "model/fail.hpp"

namespace skipper::tools {
namespace {

gpu::CacheReport writable_cache() {
  gpu::CacheReport cache = internal::kernel_cache_report();
  if (cache.path.empty()) fail(Cause::invalid_argument, "the kernel cache cannot be written: {}", cache.reason);
  return cache;
}

}  // namespace

int run_precompile(const Selection& selection, const PrecompileRequest& request) {
  const std::vector<Shape> shapes = required_shapes(selection);
  std::vector<Machine> machines;
  machines.reserve(request.architectures.size());
  for (const std::string& name : request.architectures) machines.push_back(internal::machine_for(name));
  if (!request.cache_path.empty()) setenv("ROCFFT_RTC_CACHE_PATH", request.cache_path.c_str(), 1);
  const std::int64_t kernels_before = writable_cache().kernels;

  const std::size_t count = shapes.size() * machines.size();
  std::mutex mutex;
  Progress progress("Compiling", count);
  skipper::in_parallel(count, [&](std::size_t index) {
    const std::size_t target = index / shapes.size();
    const Case& test = shapes[index % shapes.size()].test;
    for (const gpu::KernelSource& source :
         internal::kernel_sources(test.problem, machines[target], operands_of(test))) {
      internal::precompile({&source, 1}, request.architectures[target]);
    }
    const std::lock_guard lock(mutex);
    progress.advance();
  });

  const gpu::CacheReport cache = writable_cache();
  const auto compiled = static_cast<std::int64_t>(internal::compilation_count());
  fmt::print("Compiled {} kernels. {} now holds {}, in {}.\n", compiled, cache.path, cache.kernels,
             describe_bytes(cache.bytes));
  if (cache.kernels >= kernels_before + compiled) return success;
  fmt::print(stderr, "Some kernels made way for others: raise SKIPPER_KERNEL_CACHE_BYTES from {}, here and in use.\n",
             cache.capacity_bytes);
  return check_failed;
}

}  // namespace skipper::tools
