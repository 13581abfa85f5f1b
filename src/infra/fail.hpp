#pragma once

#include <fmt/core.h>

#include <new>
#include <utility>

#include "skipper/error.hpp"

namespace skipper {

template <class... Arguments>
[[noreturn]] void fail(Cause cause, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(cause, fmt::format(message, std::forward<Arguments>(arguments)...));
}

/// For the functions of the C++ interface, which throw nothing but Error.
template <class Body>
auto reporting_memory(const Body& body) {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    throw Error(Cause::out_of_memory, "the host is out of memory");
  }
}

}  // namespace skipper
