#include "compat/loaded.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "infra/loader.hpp"

namespace skipper {
namespace {

/// Empty if it has none.
std::string_view soname_of(const dl_phdr_info& library) {
  ElfW(Addr) strings = 0;
  std::optional<ElfW(Xword)> offset;
  for (const auto& segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
    if (segment.p_type != PT_DYNAMIC) continue;
    for (auto* entry = reinterpret_cast<ElfW(Dyn)*>(library.dlpi_addr + segment.p_vaddr); entry->d_tag != DT_NULL;
         ++entry) {
      if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
      if (entry->d_tag == DT_SONAME) offset = entry->d_un.d_val;
    }
  }
  // The loader leaves the addresses of a read-only section as they are in the file.
  if (strings < library.dlpi_addr) strings += library.dlpi_addr;
  return offset ? reinterpret_cast<const char*>(strings + *offset) : "";
}

std::vector<std::string> loaded_paths(std::string_view soname) {
  std::vector<std::string> paths;
  look_through_libraries([&](const dl_phdr_info& library) {
    if (library.dlpi_name[0] != '\0' && soname_of(library).starts_with(soname)) paths.emplace_back(library.dlpi_name);
    return false;
  });
  return paths;
}

/// What that library, or one that it needs, has under the name.
void* look_up(const char* path, const char* symbol) {
  void* const library = open_library(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* const address = dlsym(library, symbol);
  dlclose(library);
  return address;
}

const char* path_of(const void* address) {
  Dl_info library{};
  return address != nullptr && dladdr(address, &library) != 0 ? library.dli_fname : nullptr;
}

/// By its version, since a drop-in may go by any of FFTW's file names.
bool is_ours(const char* path) {
  const auto* const version = static_cast<const char*>(look_up(path, "fftw_version"));
  return path_of(version) == path && std::string_view(version).ends_with("skipper");
}

}  // namespace

unsigned long long count_loads() {
  unsigned long long loads = 0;
  look_through_libraries([&](const dl_phdr_info& library) {
    loads = library.dlpi_adds;
    return true;
  });
  return loads;
}

void* find_loaded(const char* symbol, std::string_view soname) {
  // Closing a library can change the loader's list too.
  const NoFork no_fork;
  for (const std::string& path : loaded_paths(soname)) {
    void* const address = look_up(path.c_str(), symbol);
    const char* const owner = path_of(address);
    if (owner != nullptr && !is_ours(owner) && open_library(owner, RTLD_LAZY | RTLD_NOLOAD) != nullptr) return address;
  }
  return nullptr;
}

}  // namespace skipper
