// The settings that docs/settings.md lists.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "infra/fail.hpp"

namespace skipper {

/// `fallback` if the variable is empty or not set, and in a set-uid program: some of these name code to run, or files
/// to write. The libraries read the environment in no other way.
inline std::string setting(const char* variable, const char* fallback = "") {
  const char* value = secure_getenv(variable);
  return value && *value ? value : fallback;
}

inline std::size_t numeric_setting(const char* variable, std::size_t fallback) {
  const std::string text = setting(variable);
  if (text.empty()) return fallback;
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || *end != '\0') {
    fail(Cause::invalid_argument, "{} must be a whole number, not '{}'", variable, text);
  }
  return value;
}

/// 0 or 1, if it is set.
inline std::optional<bool> switch_setting(const char* variable) {
  const std::string text = setting(variable);
  if (text.empty()) return std::nullopt;
  if (text != "0" && text != "1") fail(Cause::invalid_argument, "{} is '{}'; it must be 0 or 1", variable, text);
  return text == "1";
}

/// Empty if there is none.
inline std::filesystem::path user_cache_folder() {
  if (std::filesystem::path folder = setting("XDG_CACHE_HOME"); folder.is_absolute()) return folder;
  const std::filesystem::path home = setting("HOME");
  std::error_code error;
  return home.is_absolute() && std::filesystem::is_directory(home, error) ? home / ".cache" : std::filesystem::path();
}

}  // namespace skipper
