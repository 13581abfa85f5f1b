#include "gpu/device/library.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>

#include "gpu/device/cards.hpp"
#include "infra/environment.hpp"
#include "infra/loader.hpp"

namespace skipper::gpu {
namespace {

constexpr int private_symbols = RTLD_NOW | RTLD_LOCAL;

std::vector<std::filesystem::path> toolkit_folders(Backend backend) {
  std::vector<std::filesystem::path> folders;
  const auto add = [&](const std::string& root) {
    if (root.empty()) return;
    for (const char* folder : {"/lib64", "/lib"}) folders.emplace_back(root + folder);
  };
  if (backend == Backend::cuda) {
    add(setting("CUDA_HOME"));
    add(setting("CUDA_PATH"));
    add("/usr/local/cuda");
  } else {
    add(setting("ROCM_PATH"));
    add("/opt/rocm");
  }
  return folders;
}

std::optional<Library> driver_if_present(Backend backend) try {
  return Library::driver(backend);
} catch (const Error&) {
  return std::nullopt;
}

/// Release 13 has dropped the cards before sm_75, and the drivers of release 12 refuse its code.
Library::Search nvrtc_search(std::string_view architecture) {
  Library::Search search{"NVRTC",
                         "SKIPPER_CUDA_COMPILER",
                         {"libnvrtc.so.13", "libnvrtc.so.12"},
                         toolkit_folders(Backend::cuda),
                         "install CUDA toolkit 12 or later, and set CUDA_HOME if it is not in /usr/local/cuda"};
  // Where pip puts NVRTC 13 and 12, as seen from our wheel.
  search.folders.insert(search.folders.end(),
                        {own_folder() / "../nvidia/cu13/lib", own_folder() / "../nvidia/cuda_nvrtc/lib"});
  if (!setting(search.variable).empty()) return search;
  int version = 0;
  if (const auto driver = driver_if_present(Backend::cuda)) driver->function<int(int*)>("cuDriverGetVersion")(&version);
  const bool is_old_card = !architecture.empty() && compute_capability(architecture) < 75;
  const bool is_old_driver = version > 0 && version < 13000;
  if (!is_old_card && !is_old_driver) return search;
  search.names = {"libnvrtc.so.12"};
  search.remedy =
      is_old_card ? "cards before sm_75 need CUDA toolkit 12; set CUDA_HOME to it"
                  : "this driver cannot load the code of NVRTC 13; set CUDA_HOME to toolkit 12, or install driver 580";
  return search;
}

/// The one of the runtime's own release, which lies beside it.
Library::Search hiprtc_search() {
  Library::Search search{"hiprtc",
                         "SKIPPER_HIP_COMPILER",
                         {"libhiprtc.so.7", "libhiprtc.so.6"},
                         toolkit_folders(Backend::hip),
                         "install ROCm 6 or later, and set ROCM_PATH if it is not in /opt/rocm"};
  const auto runtime = setting(search.variable).empty() ? driver_if_present(Backend::hip) : std::nullopt;
  for (const char* release : {"7", "6"}) {
    if (!runtime || !runtime->file().filename().string().starts_with(std::string("libamdhip64.so.") + release))
      continue;
    const std::string name = std::string("libhiprtc.so.") + release;
    search.names = {runtime->file().parent_path() / name, name};
  }
  return search;
}

Library::Search compiler_search(Backend backend, std::string_view architecture) {
  return backend == Backend::cuda ? nvrtc_search(architecture) : hiprtc_search();
}

void* open_any(const std::vector<std::string>& names, int mode) {
  for (const std::string& name : names) {
    if (void* handle = open_library(name.c_str(), mode)) return handle;
  }
  return nullptr;
}

std::filesystem::path file_of(void* handle) {
  const link_map* loaded = nullptr;
  return dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : "";
}

/// The NVRTC that came with the CUDA runtime which the program has loaded, as from pip or conda. It may be empty.
std::filesystem::path nvrtc_beside_runtime(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    void* runtime = open_library(("libcudart" + name.substr(name.find('.'))).c_str(), private_symbols | RTLD_NOLOAD);
    if (!runtime) continue;
    for (const char* folder : {".", "../../cuda_nvrtc/lib"}) {
      const auto file = file_of(runtime).parent_path() / folder / name;
      if (std::error_code error; std::filesystem::exists(file, error)) return file;
    }
  }
  return {};
}

/// The program's own compiler goes before any that a search would find.
std::filesystem::path programs_compiler(Backend backend, const Library::Search& search) {
  if (!setting(search.variable).empty()) return {};
  if (void* handle = open_any(search.names, private_symbols | RTLD_NOLOAD)) return file_of(handle);
  return backend == Backend::cuda ? nvrtc_beside_runtime(search.names) : "";
}

/// Found before the program can change its working folder, and never destroyed.
const std::filesystem::path* const folder_at_start = [] {
  Dl_info library{};
  dladdr(&private_symbols, &library);
  std::error_code error;
  return new std::filesystem::path(
      std::filesystem::absolute(library.dli_fname ? library.dli_fname : "", error).parent_path());
}();

void* find(const Library::Search& search) {
  if (const std::string file = search.variable ? setting(search.variable) : ""; !file.empty()) {
    if (file == "none") throw Absent(fmt::format("{} is turned off by {}=none", search.title, search.variable));
    if (void* handle = open_library(file.c_str(), private_symbols)) return handle;
    fail(Cause::unsupported, "{} names no usable library: {}", search.variable, dlerror());
  }
  for (const int mode : {private_symbols | RTLD_NOLOAD, private_symbols}) {
    if (void* handle = open_any(search.names, mode)) return handle;
  }
  for (const std::filesystem::path& folder : search.folders) {
    for (const std::string& name : search.names) {
      std::error_code error;
      if (!std::filesystem::exists(folder / name, error)) continue;
      if (void* handle = open_library((folder / name).c_str(), private_symbols)) return handle;
      // The program cannot have loaded it either.
      throw Absent(fmt::format("{} cannot be loaded: {}", search.title, dlerror()));
    }
  }
  throw Absent(fmt::format("{} ({}) was not found: {}", search.title, fmt::join(search.names, " or "), search.remedy));
}

}  // namespace

Library::Library(const Search& search) : handle_(find(search)), file_(file_of(handle_)), remedy_(search.remedy) {}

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

Library Library::compiler(Backend backend, std::string_view architecture) {
  Search search = compiler_search(backend, architecture);
  if (const auto file = programs_compiler(backend, search); !file.empty())
    search.names.insert(search.names.begin(), file);
  return Library(search);
}

std::string Library::setting_for_loaded_compiler(std::string_view architecture) {
  const Backend backend = backend_of(architecture);
  const Search search = compiler_search(backend, architecture);
  const std::filesystem::path file = programs_compiler(backend, search);
  return file.empty() ? "" : fmt::format("{}={}", search.variable, file.string());
}

const std::filesystem::path& own_folder() { return *folder_at_start; }

void* Library::symbol(const std::string& name) const {
  if (void* address = dlsym(handle_, name.c_str())) return address;
  fail(Cause::unsupported, "{} has no {}: {}", file_.string(), name, remedy_);
}

}  // namespace skipper::gpu
