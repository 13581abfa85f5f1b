// What libskipper exports about GPU kernels to its own C interfaces, tools and tests. None of it needs a GPU.
// It is not installed, and promises nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/compiler/reports.hpp"
#include "gpu/device/device.hpp"
#include "plan/extras.hpp"

namespace skipper::internal {

/// `hook` gets the name and text of each kernel that is about to be compiled, from any thread. Null removes it.
SKIPPER_EXPORT void set_compile_hook(gpu::CompileHook hook) noexcept;

/// How many kernels this process has handed to a run-time compiler.
SKIPPER_EXPORT std::uint64_t compilation_count() noexcept;

/// Closes the kernel cache and releases all idle memory. The next use of the cache reads the
/// environment again. Safe during exit.
SKIPPER_EXPORT void reset_kernel_cache() noexcept;

/// An image of the read-write kernel cache, which may be empty. First it compiles what plans have put off.
SKIPPER_EXPORT std::vector<std::byte> serialize_kernel_cache();

/// Merges an image into the read-write cache. Throws Cause::invalid_argument, changing nothing, if it is unreadable.
SKIPPER_EXPORT void deserialize_kernel_cache(std::span<const std::byte> image);

SKIPPER_EXPORT gpu::CacheReport kernel_cache_report();

struct FileInUse {
  /// As in "the kernel cache".
  std::string role;
  std::string path;
};

/// The caches and the tuning file that the environment names. They need not exist, and none is opened.
SKIPPER_EXPORT std::vector<FileInUse> files_in_use();

/// Throws Cause::invalid_argument if the tuning file is something else, or cannot be written. Makes it, if it is not
/// there.
SKIPPER_EXPORT void check_tuning_file();

/// The largest common card of an architecture such as "sm_90" or "gfx942". Throws Cause::invalid_argument, listing
/// the known names, for any other.
SKIPPER_EXPORT Machine machine_for(std::string_view architecture);

/// What Plan::explain() would say of an untuned plan on such a card, or on a processor such as "avx2". It builds no
/// table and compiles nothing.
SKIPPER_EXPORT std::string explain(const Problem& problem, const Extras& extras, std::string_view architecture);

/// What a specialised plan for `machine` would compile.
SKIPPER_EXPORT std::vector<gpu::KernelSource> kernel_sources(const Problem& problem, const Machine& machine,
                                                             const Options& options = {});

/// The same, untuned and then with each tuning that the tuning file has for this problem on any device.
SKIPPER_EXPORT std::vector<gpu::KernelSource> kernel_sources_of_all_tunings(const Problem& problem,
                                                                            const Machine& machine,
                                                                            const Options& options);

/// Compiles one kernel, past the cache, to see what it needs.
SKIPPER_EXPORT gpu::KernelUsage kernel_usage(const gpu::KernelSource& source, std::string_view architecture);

/// Puts the kernels into the cache, compiling in parallel those that it lacks.
SKIPPER_EXPORT void precompile(std::span<const gpu::KernelSource> sources, std::string_view architecture);

/// Whether the cache's read-write file holds the kernel. A store that the file refuses is no error, so this is the
/// proof.
SKIPPER_EXPORT bool is_in_cache_file(const gpu::KernelSource& source, std::string_view architecture);

/// The run-time compiler's version and file. Throws Cause::unsupported, saying how to get one, if there is none,
/// or none for `architecture` if that is given.
SKIPPER_EXPORT std::string describe_compiler(Backend backend, std::string_view architecture = "");

/// The folder of this library.
SKIPPER_EXPORT std::string library_folder();

/// The program that compiles in the background. It need not exist.
SKIPPER_EXPORT std::string background_compiler();

/// The architectures for which the library holds general kernels.
SKIPPER_EXPORT std::vector<std::string> general_kernel_architectures(Backend backend);

}  // namespace skipper::internal
