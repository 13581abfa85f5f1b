// The functions of another FFTW that the program has loaded.
#pragma once

#include <atomic>

#include "compat/loaded.hpp"
#include "infra/fail.hpp"

namespace skipper::fftw {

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
