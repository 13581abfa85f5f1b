// Words and numbers as people type them and spreadsheets save them. What has two readings is an error that names both.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace skipper::tools {

inline bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

std::string_view trimmed(std::string_view text, std::string_view margin = " \t");

/// Changes ASCII letters alone, whatever the locale.
std::string lower_case(std::string_view text);

/// No-break and thin spaces become spaces, and invisible ones go.
std::string with_plain_spaces(std::string_view text);

/// The same, and lengths become one word: "8 × 16" gives "8x16", and "8, 16" gives "8,16".
std::string with_joined_lengths(std::string_view text);

/// The one mark that may set off thousands in all of `text`, as in 16,384 or 1 048 576, or else 0.
char thousands_mark(std::string_view text);

/// A whole number, also as 4.0, 4,0, 1.024E+03, 1 024 or 1,048,576. `what` names it in an error.
std::int64_t parse_whole(std::string_view cell, std::string_view what);

/// Whether `cell` has commas that can only stand between axes, as 8,16,64 has and 128,128 has not.
bool has_commas_between_axes(std::string_view cell);

/// The lengths of one shape as "8x16", from that, "8,16", "8 16" or "(8, 16)". "128,128" could be one length, and is
/// taken for two only if `commas_are_between_axes`.
std::string plain_lengths(std::string_view cell, bool commas_are_between_axes);

}  // namespace skipper::tools
