#include "api/kernels.hpp"

#include "api/prepare.hpp"
#include "api/tuning_file.hpp"
#include "gpu/driver/architecture.hpp"
#include "gpu/driver/cache.hpp"
#include "gpu/driver/code.hpp"
#include "gpu/driver/compiler.hpp"
#include "gpu/driver/embedded.hpp"
#include "gpu/executor.hpp"
#include "infra/idle.hpp"

namespace skipper::internal {
namespace {

/// hiprtc crashes on a target that it does not know.
std::string_view known(std::string_view architecture) {
  gpu::machine_for(architecture);
  return architecture;
}

}  // namespace

void set_compile_hook(gpu::CompileHook hook) noexcept { gpu::set_compile_hook(hook); }

std::uint64_t compilation_count() noexcept { return gpu::compilation_count(); }

void reset_kernel_cache() noexcept {
  release_idle_memory();
  forget_tunings();
  gpu::kernel_cache().close();
}

std::vector<std::byte> serialize_kernel_cache() { return gpu::kernel_cache().serialize(); }

void deserialize_kernel_cache(std::span<const std::byte> image) { gpu::kernel_cache().merge(image); }

gpu::CacheReport kernel_cache_report() { return gpu::kernel_cache().report(); }

Machine machine_for(std::string_view architecture) { return gpu::machine_for(architecture); }

std::vector<gpu::KernelSource> kernel_sources(const Problem& problem, const Machine& machine, Options options) {
  options.planning = Planning::specialised;
  const auto design = design_for(problem, options, machine, {});
  return gpu::kernel_sources(design->schedule, design->lowered, options);
}

gpu::KernelUsage kernel_usage(const gpu::KernelSource& source, std::string_view architecture) {
  return gpu::kernel_usage(source, known(architecture));
}

void precompile(std::span<const gpu::KernelSource> sources, std::string_view architecture) {
  gpu::precompile(sources, known(architecture));
}

std::string describe_compiler(Backend backend) { return gpu::describe_compiler(backend); }

std::vector<std::string> general_kernel_architectures(Backend backend) {
  std::vector<std::string> architectures;
  for (const gpu::Embedded& code : gpu::general_code()) {
    if (gpu::backend_of(code.name) == backend) architectures.emplace_back(code.name);
  }
  return architectures;
}

}  // namespace skipper::internal
