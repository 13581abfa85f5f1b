// The calls that lock the dynamic loader's list of libraries. In a forked child the C library leaves that lock as it
// was, and a library that was being opened half made. Only the drop-ins' stub makes these calls elsewhere, since it
// runs before this library is loaded.
#pragma once

#include <dlfcn.h>
#include <link.h>

#include "infra/fork.hpp"

namespace skipper {

/// dlopen().
inline void* open_library(const char* file, int mode) {
  const NoFork no_fork(Section::brief);
  return dlopen(file, mode);
}

/// Shows `look` each library, in the order of loading, until it returns true.
template <class Look>
void look_through_libraries(Look look) {
  const auto show = [](dl_phdr_info* library, std::size_t /*bytes*/, void* data) -> int {
    return (*static_cast<Look*>(data))(*library);
  };
  const NoFork no_fork(Section::brief);
  dl_iterate_phdr(show, &look);
}

}  // namespace skipper
