// Files that list problems.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/case.hpp"
#include "input/rows.hpp"
#include "model/tuning.hpp"

namespace skipper::tools {

struct Shape {
  std::string family;
  Case test;
  /// Set by `skipper tune` alone.
  std::optional<Tuning> tuning{};

  bool operator==(const Shape&) const = default;
};

inline constexpr std::int64_t default_fill_mebibytes = 512;

/// Each line is a row "family kind precision lengths batch layout", or a case, which gets the family "-". A heading
/// may name other columns: see rows_of().
/// A row with batch 0 gets as many transforms as fill `fill_mebibytes`. "#" starts a comment. Errors name the line.
std::vector<Shape> parse_shape_list(std::string_view text, std::int64_t fill_mebibytes = default_fill_mebibytes,
                                    const Remark& remark = {});
std::vector<Shape> read_shape_list(const std::string& path, std::int64_t fill_mebibytes = default_fill_mebibytes,
                                   const Remark& remark = {});

/// `problem` with other sizes, laid out in columns if it is and can be, and otherwise in rows.
Problem reshaped(const Problem& problem, const std::vector<std::int64_t>& lengths, std::int64_t batch,
                 Placement placement);

}  // namespace skipper::tools
