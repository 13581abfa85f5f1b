#include "input/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "infra/fail.hpp"
#include "input/spelling.hpp"

namespace skipper::tools {
namespace {

using std::string_view;
using Words = std::vector<string_view>;

constexpr auto nowhere = string_view::npos;

std::string Row::* member_for(string_view column) {
  constexpr std::array members{&Row::family, &Row::kind, &Row::precision, &Row::lengths, &Row::batch, &Row::layout};
  const auto found = std::ranges::find(usual_columns, column);
  if (found == usual_columns.end()) return column == "problem" ? &Row::problem : nullptr;
  return members[found - usual_columns.begin()];
}

bool is_one_of(string_view word, std::initializer_list<string_view> names) {
  return std::ranges::count(names, lower_case(word)) > 0;
}

/// A column or cell that says this cannot be passed over without running another problem than was meant.
bool is_setting(string_view word) {
  return is_one_of(word, {"direction", "inverse", "backward", "placement", "in-place", "inplace", "columns",
                          "stride",    "strides", "istride",  "ostride",   "distance", "idist",   "odist",
                          "offsets",   "scale",   "bases",    "howmany",   "ny",       "nz"});
}

bool has(const Cells& cells, string_view cell) { return std::ranges::count(cells, cell) > 0; }

}  // namespace

bool is_our_column(string_view name) { return member_for(name) != nullptr; }

bool is_kind(string_view word) { return is_one_of(word, {"c2c", "r2c", "c2r", "r2r", "conv", "rconv"}); }

bool is_precision(string_view word) { return is_one_of(word, {"f16", "bf16", "f32", "f64"}); }

bool has_shape(string_view line) {
  const Words words = words_of(before_comment(line));
  return (std::ranges::any_of(words, is_kind) && std::ranges::any_of(words, is_precision) &&
          std::ranges::any_of(words, starts_with_digit)) ||
         before_comment(line).find("_len_") != nowhere;
}

bool is_problem(const Words& words) {
  if (words.empty() || !(is_kind(words[0]) || words[0].find("_len_") != nowhere)) return false;
  if (words.size() > 1 && is_kind(words[1])) return false;
  return words.size() < 4 || !starts_with_digit(words[2]) || !starts_with_digit(words[3]);
}

std::optional<Cells> heading_of(string_view line) {
  for (const char separator : separators) {
    const bool spaced = separator == ' ';
    Cells names = cells_of(lower_case(spaced ? trimmed(line.substr(0, line.find('(')), "# \t") : line), separator);
    for (std::string& name : names) {
      name = std::string(trimmed(name.substr(0, name.find('(')), "# "));
      name = name.substr(0, name.find(" #"));
      if (name == "length") name = "lengths";
      if (is_one_of(name, {"batches", "batch size", "batch_size", "batchsize"})) name = "batch";
    }
    const bool is_comment = trimmed(line, " \t\"").starts_with('#');
    const auto ours = std::ranges::count_if(names, is_our_column);
    // A comment may speak of the kind and the precision.
    if (is_comment && (ours < (has(names, "problem") ? 2 : 3) || (spaced && 2 * ours <= std::ssize(names)))) continue;
    if (has(names, "kind") && has(names, "precision") && !has_shape(line)) {
      std::ranges::replace(names, std::string("problem"), std::string("label"));
      return names;
    }
    if (has(names, "problem") && (ours > 1 || !spaced) && !has_shape(line)) return names;
  }
  return std::nullopt;
}

void check_heading(const Cells& columns) {
  for (const std::string& name : columns) {
    if (is_our_column(name) && std::ranges::count(columns, name) > 1)
      fail(Cause::invalid_argument, "the heading is ambiguous: it has two columns \"{}\"", name);
    if (is_setting(name) || (has(columns, "problem") && is_our_column(name) && name != "problem" && name != "family")) {
      fail(Cause::invalid_argument,
           "the column \"{}\" would be ignored: remove it, or give each whole problem in one column, \"problem\"",
           name);
    }
  }
  if (has(columns, "problem")) return;
  if (!has(columns, "lengths")) fail(Cause::invalid_argument, "the heading has no column \"lengths\"");
  const auto other = std::ranges::find_if(columns, [](string_view name) { return !is_our_column(name); });
  if (!has(columns, "batch") && other != columns.end())
    fail(Cause::invalid_argument, "the heading is ambiguous: it has no column \"batch\", and \"{}\" may be it", *other);
}

Row row_of(Cells cells, const Cells& columns, bool spaced) {
  std::size_t last = columns.size() - 1;
  while (!is_our_column(columns[last])) --last;
  // Before our last column, a "#" is a cell's own, as in a spreadsheet's #REF!.
  for (std::size_t index = last; index < cells.size(); ++index) {
    if (cells[index].find('#') == nowhere) continue;
    cells[index] = std::string(trimmed(before_comment(cells[index])));
    cells.resize(cells[index].empty() ? index : index + 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (cells.size() > columns.size() || (spaced && cells.size() < columns.size())) {
    fail(Cause::invalid_argument,
         "a row has {} cells ({}), not {}: other columns need a heading, and a cell that holds the separator needs "
         "quotes; a problem starts with its kind, not \"{}\"",
         columns.size(), fmt::join(columns, ", "), cells.size(), cells[0]);
  }
  cells.resize(columns.size());
  Row row;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (const auto member = member_for(columns[index])) {
      if (cells[index].empty() && member != &Row::family)
        fail(Cause::invalid_argument, "the row has nothing in the column \"{}\"", columns[index]);
      row.*member = cells[index];
    } else if (is_setting(cells[index])) {
      fail(Cause::invalid_argument, "\"{}\" would be ignored in the column \"{}\"", cells[index], columns[index]);
    }
  }
  return row;
}

bool fits(const Cells& cells, const Cells& columns) {
  const auto at = [&](string_view name) {
    const auto index = static_cast<std::size_t>(std::ranges::find(columns, name) - columns.begin());
    return index < cells.size() ? string_view(cells[index]) : "";
  };
  if (has(columns, "problem")) return has_shape(at("problem")) && is_problem(split(with_joined_lengths(at("problem"))));
  return is_kind(at("kind")) && is_precision(at("precision"));
}

}  // namespace skipper::tools
