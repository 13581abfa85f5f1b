#include "gpu/device/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <link.h>

#include "infra/environment.hpp"

namespace skipper::gpu {
namespace {

constexpr int private_symbols = RTLD_NOW | RTLD_LOCAL;

std::vector<std::filesystem::path> toolkit_folders(Backend backend) {
  const std::vector roots =
      backend == Backend::cuda ? std::vector<std::string>{setting("CUDA_HOME"), setting("CUDA_PATH"), "/usr/local/cuda"}
                               : std::vector<std::string>{setting("ROCM_PATH"), "/opt/rocm"};
  std::vector<std::filesystem::path> folders;
  for (const std::string& root : roots) {
    if (!root.empty()) folders.insert(folders.end(), {root + "/lib64", root + "/lib"});
  }
  return folders;
}

void* find(const Library::Search& search) {
  if (const std::string file = search.variable ? setting(search.variable) : ""; !file.empty()) {
    if (file == "none") throw Absent(fmt::format("{} is turned off by {}=none", search.title, search.variable));
    if (void* handle = dlopen(file.c_str(), private_symbols)) return handle;
    fail(Cause::unsupported, "{} names no usable library: {}", search.variable, dlerror());
  }
  for (const int mode : {private_symbols | RTLD_NOLOAD, private_symbols}) {
    for (const std::string& name : search.names) {
      if (void* handle = dlopen(name.c_str(), mode)) return handle;
    }
  }
  for (const std::filesystem::path& folder : search.folders) {
    for (const std::string& name : search.names) {
      std::error_code error;
      if (!std::filesystem::exists(folder / name, error)) continue;
      if (void* handle = dlopen((folder / name).c_str(), private_symbols)) return handle;
      // The program cannot have loaded it either.
      throw Absent(fmt::format("{} cannot be loaded: {}", search.title, dlerror()));
    }
  }
  throw Absent(fmt::format("{} ({}) was not found: {}", search.title, fmt::join(search.names, " or "), search.remedy));
}

}  // namespace

Library::Library(const Search& search) : handle_(find(search)), remedy_(search.remedy) {
  const link_map* loaded = nullptr;
  if (dlinfo(handle_, RTLD_DI_LINKMAP, &loaded) == 0) file_ = loaded->l_name;
}

Library Library::driver(Backend backend) {
  if (backend == Backend::cuda) {
    return Library({"NVIDIA's driver", "SKIPPER_CUDA_DRIVER", {"libcuda.so.1"}, {}, "install driver 525 or later"});
  }
  // Release 5 is too old, but is looked for so that its GPUs are not taken to be absent.
  return Library({"the HIP runtime",
                  "SKIPPER_HIP_DRIVER",
                  {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"},
                  toolkit_folders(backend),
                  "install ROCm 6 or later, and set ROCM_PATH if it is not in /opt/rocm"});
}

Library Library::compiler(Backend backend) {
  if (backend == Backend::cuda) {
    return Library({"NVRTC",
                    "SKIPPER_CUDA_COMPILER",
                    {"libnvrtc.so.13", "libnvrtc.so.12"},
                    toolkit_folders(backend),
                    "install CUDA toolkit 12 or later, and set CUDA_HOME if it is not in /usr/local/cuda"});
  }
  return Library({"hiprtc",
                  "SKIPPER_HIP_COMPILER",
                  {"libhiprtc.so.7", "libhiprtc.so.6"},
                  toolkit_folders(backend),
                  "install ROCm 6 or later, and set ROCM_PATH if it is not in /opt/rocm"});
}

void* Library::symbol(const std::string& name) const {
  if (void* address = dlsym(handle_, name.c_str())) return address;
  fail(Cause::unsupported, "{} has no {}: {}", file_.string(), name, remedy_);
}

}  // namespace skipper::gpu
