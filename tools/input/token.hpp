// A problem as rocFFT's test and bench programs describe it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skipper/problem.hpp"

namespace skipper::tools {

/// Lists are slowest first. What is left empty or 0 takes rocFFT's default.
struct Token {
  struct Side {
    /// A rocfft_array_type.
    std::optional<int> type{};
    std::vector<std::int64_t> strides{};
    std::int64_t distance = 0;
    std::vector<std::int64_t> offsets{};
  };

  /// A rocfft_transform_type.
  int transform = 0;
  std::vector<std::int64_t> lengths{};
  Precision precision = Precision::f32;
  Placement placement = Placement::in_place;
  std::int64_t batch = 1;
  Side input{};
  Side output{};
  double scale = 1;
  bool callbacks = false;
};

/// Whether `text` begins as a token does.
bool is_token(std::string_view text);
Token parse_token(std::string_view text);

/// The problem is valid.
Problem to_problem(const Token& token);

/// With every default written out.
std::string to_string(const Token& token);

}  // namespace skipper::tools
