// The other libraries that the program has loaded. Nothing here loads one, or searches the disk.
#pragma once

#include <atomic>
#include <string_view>

#include "infra/fail.hpp"

namespace skipper::fftw {

/// How many libraries the process has ever loaded.
unsigned long long count_loads();

/// The first that the loaded libraries have, in the order of their loading, that is not SkipperFFT's; or null. Only
/// libraries whose soname begins with `soname` are asked. The one that has it stays loaded.
void* find_loaded(const char* symbol, std::string_view soname = "");

/// The function that the program would call in place of `own`, if it were not for us. Null if there is none.
template <auto own>
decltype(own) find_foreign(const char* name) {
  static constinit std::atomic<decltype(own)> found = nullptr;
  if (!found) found = reinterpret_cast<decltype(own)>(find_loaded(name));
  return found;
}

/// For a plan that is not ours.
template <auto own>
decltype(own) foreign(const char* name) {
  if (const auto function = find_foreign<own>(name)) return function;
  fail(Cause::invalid_argument, "{} was given a plan that is not ours, or is destroyed, and no other FFTW is loaded",
       name);
}

}  // namespace skipper::fftw
