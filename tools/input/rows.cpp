#include "input/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "infra/fail.hpp"
#include "input/case.hpp"
#include "input/columns.hpp"
#include "input/spelling.hpp"
#include "input/table.hpp"

namespace skipper::tools {
namespace {

using std::string_view;
using Words = std::vector<string_view>;

constexpr auto nowhere = string_view::npos;

/// The list as it is plainest: problems, and rows of six words in the usual order. There a comment is only a comment,
/// and a family may hold quotes and commas.
std::optional<std::vector<Row>> plain_rows(const std::vector<std::string>& lines) {
  std::vector<Row> rows;
  std::size_t swapping_line = 0;
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const string_view text = before_comment(lines[number - 1]);
    const Words words = split(text);
    if (words.empty()) {
      const std::optional<Cells> columns = heading_of(lines[number - 1]);
      if (columns && columns->size() > 4 && (*columns)[3] == "batch" && (*columns)[4] == "lengths")
        swapping_line = number;
    } else if (is_problem(words) && text.find_first_of(";\"") == nowhere &&
               (words.size() > 1 || text.find(',') == nowhere)) {
      rows.push_back({.line = number, .problem = std::string(text)});
    } else if (words.size() == 6 && is_kind(words[1]) && is_precision(words[2]) &&
               (words[5] == "rows" || words[5] == "columns") && words[3].find_first_not_of("0123456789x") == nowhere &&
               words[3] != "0" && words[4].find_first_not_of("0123456789") == nowhere) {
      const Cells cells(words.begin(), words.end());
      rows.push_back({number, cells[0], "", cells[1], cells[2], cells[3], cells[4], cells[5]});
    } else if (!std::ranges::equal(words, usual_columns, {}, lower_case)) {
      return std::nullopt;
    }
  }
  if (swapping_line != 0 && std::ranges::any_of(rows, [](const Row& row) { return row.problem.empty(); })) {
    fail(Cause::invalid_argument,
         "line {}: the columns are ambiguous, for this comment puts the batch before the lengths: remove its # to make "
         "it the heading, or delete it",
         swapping_line);
  }
  return rows;
}

/// Any other list. Each line finds its own separator, since typed lines may have been added to saved ones.
class TableReader {
 public:
  TableReader(const std::vector<std::string>& lines, const Remark& remark) : lines_(lines), remark_(remark) {}

  std::vector<Row> read() {
    while (next_ < lines_.size()) {
      number_ = next_ + 1;
      try {
        add(take_record());
      } catch (const Error& error) {
        fail(error.cause(), "line {}: {}", number_, error.what());
      }
    }
    return std::move(rows_);
  }

 private:
  /// A line, and those that its quoted cells run into.
  std::string take_record() {
    std::string record = with_plain_spaces(lines_[next_++]);
    for (bool open = ends_within_quotes(record, false); open; open = ends_within_quotes(lines_[next_++], true)) {
      if (next_ == lines_.size() || has_shape(lines_[next_].substr(0, lines_[next_].find('"'))))
        fail(Cause::invalid_argument, "a quote is not closed");
      record.append(" ").append(with_plain_spaces(lines_[next_]));
    }
    return record;
  }

  void add(const std::string& line) {
    if (const std::optional<Cells> heading = heading_of(line)) {
      check_heading(*heading);
      columns_ = *heading;
      return;
    }
    const string_view content = trimmed(line, "\t;|, \"");
    if (content.starts_with('#') || content.starts_with("```") || trimmed(content, "\t;|, \"-:=").empty()) return;
    if (content.starts_with("sep=") && content.size() <= 5) return;
    if (rows_.empty() && columns_.empty() && !has_shape(line) && passes_as_title(line)) return;
    rows_.push_back(row_in(line));
    rows_.back().line = number_;
  }

  bool passes_as_title(const std::string& line) {
    const auto is_heading = [](const std::string& later) { return heading_of(with_plain_spaces(later)).has_value(); };
    if (title_end_ < next_) {
      title_end_ = std::find_if(lines_.begin() + static_cast<std::ptrdiff_t>(next_), lines_.end(),
                                [&](const std::string& later) { return is_heading(later) || has_shape(later); }) -
                   lines_.begin();
    }
    const Words words = words_of(before_comment(line));
    const auto is_ours = [](string_view word) { return is_kind(word) || is_precision(word); };
    // "dct f32 8" is a slip, and no title.
    if (std::ranges::any_of(words, is_ours) && words.size() > 2 && starts_with_digit(words[2])) return false;
    if (title_end_ < lines_.size() && is_heading(lines_[title_end_])) return true;
    const auto is_column = [](string_view word) { return is_our_column(lower_case(word)); };
    const auto has_many_cells = [&](char separator) {
      return separator != ' ' && cells_of(line, separator).size() > 3;
    };
    if (std::ranges::count_if(words, is_column) > 1 || std::ranges::any_of(separators, has_many_cells)) {
      if (std::ranges::any_of(words, is_ours)) return false;
      fail(Cause::invalid_argument,
           "the columns are ambiguous: a heading must name kind, precision and lengths, or problem");
    }
    if (remark_) remark_(fmt::format("line {} is taken for a title: {}", number_, trimmed(line, "\t;|, \"")));
    return true;
  }

  [[nodiscard]] Row row_in(const std::string& line) const {
    const Cells& columns = columns_.empty() ? usual_columns : columns_;
    const auto cells_by = [&](char separator) {
      return cells_of(separator == ' ' ? with_joined_lengths(line) : line, separator);
    };
    const bool has_one_column = columns.size() == 1;
    for (const char separator : separators) {
      Cells cells = cells_by(separator);
      const bool spaced = separator == ' ';
      if (!has_one_column && cells.size() > 1 && fits(cells, columns)) return row_of(cells, columns, spaced);
      if (!columns_.empty()) continue;
      // Without a heading, a table may start in any column, and may have no families.
      cells.erase(cells.begin(), std::ranges::find_if_not(cells, &std::string::empty));
      if (fits(cells, columns)) return row_of(cells, columns, spaced);
      cells.emplace(cells.begin());
      if (cells.size() == 6 && starts_with_digit(cells[4]) && fits(cells, columns))
        return row_of(cells, columns, spaced);
    }
    // A problem is one cell, or has a word in each.
    for (const char separator : string_view(";, ")) {
      const Cells cells = cells_of(before_comment(line), separator);
      const bool is_one_cell = cells.size() == 1 && trimmed(line).starts_with('"');
      const bool has_words = std::ranges::none_of(cells, [](string_view cell) { return cell.find(' ') != nowhere; });
      const std::string text = with_joined_lengths(fmt::format("{}", fmt::join(cells, " ")));
      if ((is_one_cell || (has_words && (cells.size() > 1 || separator == ' '))) && is_problem(split(text)))
        return {.problem = text};
    }
    // It is wrong. Cut it as seems likeliest, so that the error can name the cell.
    const char separator = *std::find_if(separators.begin(), separators.end() - 1, [&](char each) {
      return cells_by(each).size() > std::min<std::size_t>(2, columns.size() - 1);
    });
    return row_of(cells_by(separator), columns, separator == ' ');
  }

  const std::vector<std::string>& lines_;
  const Remark& remark_;
  /// The index of the next line, and the number of the first in the present record.
  std::size_t next_ = 0;
  std::size_t number_ = 0;
  /// The index of the heading or shape that ends the lines of a title.
  std::size_t title_end_ = 0;
  /// Empty until there is a heading.
  Cells columns_;
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> rows_of(string_view bytes, const Remark& remark) {
  const std::vector<std::string> lines = lines_of(bytes);
  std::optional<std::vector<Row>> plain = plain_rows(lines);
  return plain ? std::move(*plain) : TableReader(lines, remark).read();
}

}  // namespace skipper::tools
