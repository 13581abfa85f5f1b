#include "input/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "infra/fail.hpp"
#include "input/case.hpp"

namespace skipper::tools {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr auto nowhere = std::string_view::npos;

std::string replaced(std::string_view text, std::initializer_list<std::string_view> olds, std::string_view by) {
  std::string result;
  while (!text.empty()) {
    const auto* old = std::ranges::find_if(olds, [&](std::string_view each) { return text.starts_with(each); });
    result += old == olds.end() ? text.substr(0, 1) : by;
    text.remove_prefix(old == olds.end() ? 1 : old->size());
  }
  return result;
}

bool is_digits(std::string_view text) { return !text.empty() && text.find_first_not_of(digits) == nowhere; }

std::string digits_of(std::string text) {
  std::erase_if(text, [](char letter) { return digits.find(letter) == nowhere; });
  return text;
}

/// The digits of a whole number that has a decimal mark or an exponent, as 4.0 and 1.024e+03 have.
std::optional<std::string> whole_digits(std::string_view text, std::string_view what) {
  const std::size_t e = text.find('e');
  const std::string_view mantissa = text.substr(0, e);
  const std::string_view power = e == nowhere ? "0" : text.substr(e + (text.substr(e).starts_with("e+") ? 2 : 1));
  const std::size_t mark = mantissa.find_first_of(".,");
  const std::string_view units = mantissa.substr(0, mark);
  std::string fraction(mark == nowhere ? "" : mantissa.substr(mark + 1));
  if (!is_digits(units) || !is_digits("0" + fraction) || !is_digits(power) || power.size() > 2) return std::nullopt;
  const auto shift = static_cast<std::size_t>(parse_count(power, what));
  if (fraction.find_first_not_of('0', shift) != nowhere) return std::nullopt;
  // A spreadsheet saves what it shows, and shows 1048576 as 1.05E+06.
  if (!fraction.empty() && fraction.size() < shift)
    fail(Cause::invalid_argument, "{} \"{}\" is ambiguous, for it may be rounded: write all its digits", what, text);
  fraction.resize(shift, '0');
  return std::string(units) + fraction;
}

/// Excel on Windows saves CSV in a code page, where a no-break space is the byte A0 and × is D7.
std::string number_text(std::string_view cell) {
  const std::string text = with_joined_lengths(cell);
  const std::string plain = with_joined_lengths(replaced(replaced(text, {"\xA0"}, " "), {"\xD7"}, "x"));
  const bool is_ascii = std::ranges::all_of(plain, [](unsigned char byte) { return byte < 0x80; });
  return lower_case(trimmed(is_ascii ? plain : text, " \t()[]"));
}

}  // namespace

std::string_view trimmed(std::string_view text, std::string_view margin) {
  text.remove_prefix(std::min(text.find_first_not_of(margin), text.size()));
  return text.substr(0, text.find_last_not_of(margin) + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string with_plain_spaces(std::string_view text) {
  return replaced(replaced(text, {"\u00A0", "\u2007", "\u2009", "\u202F", "\u3000"}, " "), {"\u200B", "\uFEFF"}, "");
}

std::string with_joined_lengths(std::string_view text) {
  const std::string spaced = replaced(with_plain_spaces(text), {"×"}, "x");
  std::string result;
  for (std::string_view rest = spaced; !rest.empty();) {
    const bool after_digit = starts_with_digit(rest);
    result += rest[0];
    rest.remove_prefix(1);
    if (!after_digit) continue;
    const std::size_t sign = rest.find_first_not_of(' ');
    if (sign == nowhere || std::string_view("xX*,").find(rest[sign]) == nowhere) continue;
    const std::size_t next = rest.find_first_not_of(' ', sign + 1);
    if (next == nowhere || !starts_with_digit(rest.substr(next))) continue;
    result += rest[sign] == ',' ? ',' : 'x';
    rest.remove_prefix(next);
  }
  return result;
}

char thousands_mark(std::string_view text) {
  const std::size_t first = text.find_first_not_of(digits);
  if (first == 0 || first > 3 || text[0] == '0' || (text.size() - first) % 4 != 0) return 0;
  for (std::size_t mark = first; mark < text.size(); mark += 4) {
    if (text[mark] != text[first] || !is_digits(text.substr(mark + 1, 3))) return 0;
  }
  return std::string_view(",. '").find(text[first]) == nowhere ? '\0' : text[first];
}

int64_t parse_whole(std::string_view cell, std::string_view what) {
  const std::string text = number_text(cell);
  const char mark = thousands_mark(text);
  if (mark == 0) return parse_count(whole_digits(text, what).value_or(std::string(cell)), what);
  if ((mark == ',' || mark == '.') && std::ranges::count(text, mark) == 1) {
    fail(Cause::invalid_argument, "{} \"{}\" is ambiguous, for '{}' may set off thousands or decimals: write {} or {}",
         what, text, mark, digits_of(text), text.substr(0, text.find(mark)));
  }
  return parse_count(digits_of(text), what);
}

bool has_commas_between_axes(std::string_view cell) {
  const std::string text = number_text(cell);
  const std::vector<std::string_view> pieces = split(text, ",");
  const auto is_length = [](std::string_view piece) { return is_digits(piece) && piece[0] != '0'; };
  return pieces.size() > 1 && std::ranges::all_of(pieces, is_length) && thousands_mark(text) == 0;
}

std::string plain_lengths(std::string_view cell, bool commas_are_between_axes) {
  const std::string text = number_text(cell);
  const char mark = thousands_mark(text);
  if (const auto whole = mark == 0 ? whole_digits(text, "the length") : std::nullopt) return *whole;
  const bool has_signs = text.find('x') != nowhere;
  std::vector<std::string_view> pieces = split(text, has_signs ? "x" : ",; ");
  const bool has_leading_zero = !has_signs && std::ranges::any_of(pieces, [](std::string_view piece) {
    return piece.size() > 1 && piece[0] == '0';
  });
  if (has_leading_zero || (mark != 0 && !(mark == ',' && commas_are_between_axes))) {
    fail(Cause::invalid_argument,
         "the lengths \"{}\" are ambiguous, for they may be one length with its thousands set off or several axes: "
         "write {}, or put x between axes",
         text, digits_of(text));
  }
  if (pieces.empty() || (has_signs && std::ranges::count(text, 'x') != std::ssize(pieces) - 1))
    fail(Cause::invalid_argument, "the lengths \"{}\" lack a number", cell);
  std::vector<int64_t> lengths(pieces.size());
  std::ranges::transform(pieces, lengths.begin(),
                         [](std::string_view piece) { return parse_whole(piece, "a length"); });
  return fmt::format("{}", fmt::join(lengths, "x"));
}

}  // namespace skipper::tools
