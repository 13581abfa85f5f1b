#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "skipper/error.hpp"

namespace skipper::test {

/// Whether `action` throws an Error with that cause, and with those words in its message.
inline testing::AssertionResult is_refused(const std::function<void()>& action, Cause cause, std::string_view words) {
  try {
    action();
  } catch (const Error& error) {
    const bool fits = error.cause() == cause && std::string_view(error.what()).find(words) != std::string_view::npos;
    return testing::AssertionResult(fits) << "cause " << static_cast<int>(error.cause()) << ": " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace skipper::test
