#include "api/kernels.hpp"

#include <algorithm>
#include <iterator>

#include "api/prepare.hpp"
#include "api/tuning_file.hpp"
#include "gpu/compiler/apart.hpp"
#include "gpu/compiler/background.hpp"
#include "gpu/compiler/cache.hpp"
#include "gpu/compiler/code.hpp"
#include "gpu/compiler/compiler.hpp"
#include "gpu/compiler/embedded.hpp"
#include "gpu/device/cards.hpp"
#include "gpu/device/library.hpp"
#include "gpu/launch/source.hpp"
#include "infra/idle.hpp"

namespace skipper::internal {
namespace {

std::string_view known(std::string_view architecture) {
  gpu::machine_for(architecture);
  return architecture;
}

std::vector<gpu::KernelSource> tuned_sources(const Problem& problem, const Machine& machine, const Options& options,
                                             const Tuning& tuning) {
  const auto design = design_for(problem, options, machine, tuning);
  return gpu::kernel_sources(design->kernels, options);
}

}  // namespace

void set_compile_hook(gpu::CompileHook hook) noexcept { gpu::set_compile_hook(hook); }

std::uint64_t compilation_count() noexcept { return gpu::compilation_count(); }

void reset_kernel_cache() noexcept {
  release_idle_memory();
  forget_tunings();
  gpu::background::forget();
  gpu::kernel_cache().close();
}

std::vector<std::byte> serialize_kernel_cache() {
  const NoFork no_fork;
  gpu::compile_put_off();
  return gpu::kernel_cache().serialize();
}

void deserialize_kernel_cache(std::span<const std::byte> image) { gpu::kernel_cache().merge(image); }

gpu::CacheReport kernel_cache_report() { return gpu::kernel_cache().report(); }

std::vector<FileInUse> files_in_use() {
  return {{"the kernel cache", gpu::cache_path()},
          {"the read-only kernel cache", gpu::system_cache_path()},
          {"the tuning file", tuning_file_path()}};
}

void check_tuning_file() { open_tuning_file(); }

Machine machine_for(std::string_view architecture) { return gpu::machine_for(architecture); }

std::vector<gpu::KernelSource> kernel_sources(const Problem& problem, const Machine& machine, const Options& options) {
  return tuned_sources(problem, machine, options, {});
}

std::vector<gpu::KernelSource> kernel_sources_of_all_tunings(const Problem& problem, const Machine& machine,
                                                             const Options& options) {
  std::vector<gpu::KernelSource> sources = kernel_sources(problem, machine, options);
  for (const Tuning& tuning : stored_tunings(problem))
    std::ranges::move(tuned_sources(problem, machine, options, tuning), std::back_inserter(sources));
  return sources;
}

gpu::KernelUsage kernel_usage(const gpu::KernelSource& source, std::string_view architecture) {
  return gpu::kernel_usage(source, known(architecture));
}

void precompile(std::span<const gpu::KernelSource> sources, std::string_view architecture) {
  gpu::precompile(sources, known(architecture));
}

bool is_in_cache_file(const gpu::KernelSource& source, std::string_view architecture) {
  return gpu::kernel_cache().is_in_file(gpu::kernel_key(source, architecture));
}

std::string describe_compiler(Backend backend, std::string_view architecture) {
  return gpu::describe_compiler(backend, architecture);
}

std::string library_folder() { return gpu::own_folder(); }

std::string background_compiler() { return gpu::compiler_program(); }

std::vector<std::string> general_kernel_architectures(Backend backend) {
  std::vector<std::string> architectures;
  for (const gpu::Embedded& code : gpu::general_code()) {
    const std::string_view target = gpu::architecture_of(code);
    if (gpu::backend_of(target) == backend && std::ranges::count(architectures, target) == 0)
      architectures.emplace_back(target);
  }
  return architectures;
}

}  // namespace skipper::internal
