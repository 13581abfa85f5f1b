// skipper precompile: fills the kernel cache for GPUs that need not be there.
#include <cstdlib>
#include <map>
#include <mutex>

#include "api/kernels.hpp"
#include "api/staging.hpp"
#include "base/operands.hpp"
#include "base/output.hpp"
#include "base/sizes.hpp"
#include "command/commands.hpp"
#include "infra/fail.hpp"
#include "infra/parallel.hpp"
#include "model/overlap.hpp"

namespace skipper::tools {
namespace {

struct Kernel {
  gpu::KernelSource source;
  std::string architecture;

  [[nodiscard]] bool is_missing() const { return !internal::is_in_cache_file(source, architecture); }
  void precompile() const { internal::precompile({&source, 1}, architecture); }
};

gpu::CacheReport writable_cache() {
  gpu::CacheReport cache = internal::kernel_cache_report();
  if (cache.path.empty()) fail(Cause::invalid_argument, "the kernel cache cannot be written: {}", cache.reason);
  return cache;
}

bool has_callback(const Shape& shape) { return shape.test.load_callback || shape.test.store_callback; }

/// A hipFFT handle plans both placements: with the same strides if it was given any, and otherwise each packed.
std::vector<Problem> placements_of(const Case& test) {
  const Problem& problem = test.problem;
  std::vector<Problem> problems{problem};
  if (!suits_hipfft(problem) || test.has_windows()) return problems;
  Problem other = problem;
  other.placement = is_in_place(problem) ? Placement::out_of_place : Placement::in_place;
  if (packed(problem) == problem) problems.push_back(packed(other));
  // Where the sides do not coincide, the out-of-place plan serves in place too.
  if (is_in_place(problem) || sides_coincide(other)) problems.push_back(other);
  return problems;
}

/// Each once.
std::vector<Kernel> kernels_of(const std::vector<Shape>& shapes, const std::vector<std::string>& architectures) {
  std::map<std::string, Kernel> by_text;
  std::mutex mutex;
  for (const std::string& architecture : architectures) {
    const Machine machine = internal::machine_for(architecture);
    const auto add = [&](const gpu::KernelSource& source) {
      const std::lock_guard lock(mutex);
      by_text.try_emplace(architecture + source.text, Kernel{source, architecture});
    };
    skipper::in_parallel(shapes.size(), [&](std::size_t index) {
      const Case& test = shapes[index].test;
      const Options operands = operands_of(test);
      for (const Problem& problem : placements_of(test))
        std::ranges::for_each(internal::kernel_sources_of_all_tunings(problem, machine, operands), add);
      // On AMD, a kernel of ours calls a callback that is a function pointer.
      if (has_callback(shapes[index]) && architecture.starts_with("gfx") && test.problem.precision != Precision::bf16)
        add(internal::callback_kernel(test.problem.precision));
    });
  }
  std::vector<Kernel> kernels;
  kernels.reserve(by_text.size());
  for (auto& [text, kernel] : by_text) kernels.push_back(std::move(kernel));
  return kernels;
}

}  // namespace

int run_precompile(const Selection& selection, const PrecompileRequest& request) {
  const std::vector<Shape> shapes = required_shapes(selection);
  for (const std::string& name : request.architectures) internal::machine_for(name);
  if (!request.cache_path.empty()) setenv("ROCFFT_RTC_CACHE_PATH", request.cache_path.c_str(), 1);
  const gpu::CacheReport before = writable_cache();
  const std::vector<Kernel> kernels = kernels_of(shapes, request.architectures);
  const auto missing = [&] { return std::ranges::count_if(kernels, &Kernel::is_missing); };
  const std::int64_t added = missing();

  std::mutex mutex;
  Progress progress("Compiling", kernels.size());
  skipper::in_parallel(kernels.size(), [&](std::size_t index) {
    kernels[index].precompile();
    const std::lock_guard lock(mutex);
    progress.advance();
  });

  const std::int64_t lacking = missing();
  const gpu::CacheReport cache = lacking > 0 ? writable_cache() : internal::kernel_cache_report();
  write_output(fmt::format("Compiled {} kernels. {} now holds {}, in {}.\n", internal::compilation_count(), before.path,
                           cache.kernels, describe_bytes(cache.bytes)));
  if (std::ranges::any_of(shapes, has_callback)) {
    write_diagnostic(
        "These kernels serve callbacks that are function pointers. A callback that is given as source or code is "
        "part of its kernel: only a plan with that callback can compile it.");
  }
  if (lacking == 0 && cache.kernels >= before.kernels + added) return success;
  write_diagnostic(
      fmt::format("Some kernels made way for others, and the file lacks {} of the {} that these problems need: raise "
                  "SKIPPER_KERNEL_CACHE_BYTES from {}, here and in use.",
                  lacking, kernels.size(), cache.capacity_bytes));
  return check_failed;
}

}  // namespace skipper::tools
