// Code and launches. Real code is taken for a general kernel, whose text is known by its name.
#include <algorithm>
#include <cstring>
#include <sstream>
#include <vector>

#include "emulator/emulator.hpp"
#include "emulator/host_compiler.hpp"
#include "fakes/driver.hpp"
#include "gpu/compiler/code.hpp"

namespace skipper::fake {
namespace {

constexpr std::string_view general_name = "fft_general_";

struct Module : Owned {
  /// The caller's, which HIP goes on reading.
  const char* code = nullptr;
  std::vector<void*> functions;
};

bool is_real(const char* code) { return std::strncmp(code, "\177ELF", 4) == 0; }
bool is_ptx(const char* code) { return std::strstr(code, ".entry ") && !std::string_view(code).starts_with("fake "); }

struct Heading {
  std::string word;
  char release = 0;
  float addend = 0;
  std::string target;

  explicit Heading(const char* code) { std::istringstream(code) >> word >> release >> addend >> target; }
};

}  // namespace

void* load_module(const void* image) {
  check_beside_capture();
  take_memory();
  const auto module = std::make_shared<Module>();
  module->code = static_cast<const char*>(image);
  const Heading heading(module->code);
  state().loaded_ptx = heading.target.starts_with("compute_");
  const bool fits = heading.target == architecture || state().loaded_ptx;
  if (is_real(module->code)
          ? !takes_elf(static_cast<const unsigned char*>(image))
          : !is_ptx(module->code) && (heading.word != "fake" || heading.release != state().release || !fits))
    throw invalid_image;
  ++state().modules;
  return Handles<Module>::add(module);
}

void unload_module(void* handle) {
  check_beside_capture();
  const Module& module = *Handles<Module>::at(handle);
  require(module.is_current(), "a module is unloaded in its own context");
  finish(current());
  std::ranges::for_each(module.functions, Handles<Function>::remove);
  Handles<Module>::remove(handle);
  --state().modules;
}

void* get_function(void* handle, const char* name, int shared_bytes) {
  check_beside_capture();
  take_memory();
  Module& module = *Handles<Module>::at(handle);
  require(module.is_current(), "a function is looked up in its module's context");
  const auto function = std::make_shared<Function>();
  function->largest_shared_bytes = shared_bytes;
  function->is_general = is_real(module.code);
  function->addend = Heading(module.code).addend;
  if (runs_kernels() && (function->is_general || !is_ptx(module.code))) {
    if (function->is_general ? !std::string_view(name).starts_with(general_name) : !std::strstr(module.code, name))
      throw not_found;
    const gpu::KernelSource source = function->is_general ? gpu::general_source(std::atoi(name + general_name.size()))
                                                          : gpu::KernelSource{name, std::strchr(module.code, '\n') + 1};
    function->kernel = static_cast<gpu::Device&>(*emulator::runtime(machine()).device()).kernels({&source, 1}).front();
    function->argument_bytes = emulator::compile_for_host(source).argument_bytes;
  }
  return module.functions.emplace_back(Handles<Function>::add(function));
}

void launch(void* handle, const gpu::Launch& launch, const void* arguments) {
  const std::shared_ptr<Function>& function = Handles<Function>::at(handle);
  require(function->is_current(), "a kernel is launched in the context that loaded it");
  require(launch.blocks > 0 && launch.threads > 0 && launch.threads <= machine().block_threads &&
              std::int64_t{launch.blocks} * launch.threads <= machine().launch_threads,
          "a launch must keep to the card's limits on threads");
  require(launch.shared_bytes <= function->largest_shared_bytes, "a launch must keep to its limit on shared memory");
  require(launch.cluster_blocks <= std::min(function->large_clusters ? 16 : 8, state().largest_cluster.load()),
          "a launch must keep to its limit on clusters");
  ++state().launches;
  state().general_launches += function->is_general ? 1 : 0;
  state().cluster_blocks = launch.cluster_blocks;
  const auto* first = static_cast<const std::byte*>(arguments);
  gpu::Launch at_once = launch;
  at_once.stream = nullptr;
  enqueue(launch.stream,
          [at_once, loaded = std::weak_ptr(function), copy = std::vector(first, first + function->argument_bytes)] {
            const auto function = loaded.lock();
            require(function != nullptr, "a graph's kernels must stay loaded");
            if (function->kernel)
              return on_device(function->context().device, [&] { function->kernel->launch(at_once, copy); });
            if (function->addend == 0) return;
            float* const* arrays = reinterpret_cast<float* const*>(copy.data());
            std::transform(arrays[0], arrays[0] + std::size_t{at_once.blocks} * at_once.threads, arrays[1],
                           [&](float value) { return value + function->addend; });
          });
}

}  // namespace skipper::fake
