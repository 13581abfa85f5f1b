#pragma once

#include <fmt/core.h>

#include <utility>

#include "skipper/error.hpp"

namespace skipper {

template <class... Arguments>
[[noreturn]] void fail(Cause cause, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(cause, fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace skipper
