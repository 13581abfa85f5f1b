// A problem together with the way to call it, and its text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/geometry.hpp"

namespace skipper::tools {

struct Case {
  Problem problem{};
  bool load_callback = false;
  bool store_callback = false;
  /// The caller supplies the work memory.
  bool own_work = false;
  /// Every pointer has scalar alignment and no more.
  bool misaligned = false;
  /// The plan is made for the opposite direction, and then reversed.
  bool reversed = false;
  /// A convolution has a spectrum for each index of the first loop.
  bool spectra = false;
  /// Empty, or for each axis whether it has a window.
  std::vector<bool> windows{};
  std::vector<bool> output_windows{};
  /// The spectrum and the windows are given at execution.
  bool deferred = false;

  [[nodiscard]] const std::vector<bool>& windows_of(Side side) const {
    return side == Side::input ? windows : output_windows;
  }
  [[nodiscard]] bool has_windows() const { return !windows.empty() || !output_windows.empty(); }

  bool operator==(const Case&) const = default;
};

/// Problem text or a rocFFT token, then any of: load-callback store-callback own-work misaligned reversed spectra
/// deferred windows=0|1,... out-windows=0|1,...
/// Capitals and "8 × 16" are understood. The problem is valid, and has an axis.
Case parse_case(std::string_view text);
std::string to_string(const Case& test);

/// Like parse_case, but kind, precision and lengths may be lists, and a length a range:
/// "c2c,r2c f64,f32 1..300,4096,64x64 batch=3".
std::vector<Case> parse_cases(std::string_view text);

/// The non-empty pieces between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r\n");

/// All of `word` as a number from 0 up; `what` names it in the error.
std::int64_t parse_count(std::string_view word, std::string_view what);

}  // namespace skipper::tools
