// The other libraries that the program has loaded. Nothing here loads one, or searches the disk.
#pragma once

#include <string_view>

namespace skipper {

/// How many libraries the process has ever loaded.
unsigned long long count_loads();

/// The first that the loaded libraries have, in the order of their loading, apart from our own FFTW; or null.
/// Only libraries whose soname begins with `soname` are asked. The one that has it stays loaded.
void* find_loaded(const char* symbol, std::string_view soname = "");

}  // namespace skipper
