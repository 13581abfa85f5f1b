#include "input/table.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "infra/fail.hpp"
#include "input/spelling.hpp"

namespace skipper::tools {
namespace {

std::string from_utf16(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(Cause::unsupported, "this system's iconv cannot read UTF-16: save the list as UTF-8");
  std::string text(2 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread != 0) fail(Cause::invalid_argument, "its UTF-16 is broken at byte {}", bytes.size() - unread);
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::vector<std::string> lines_of(std::string_view bytes) {
  const bool is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string decoded = is_utf16 ? from_utf16(std::string(bytes)) : std::string(bytes);
  std::string_view text = decoded;
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos) {
    fail(Cause::invalid_argument,
         "it has a NUL, so it is not UTF-8 text, or UTF-16 with a byte-order mark; save a workbook as CSV");
  }
  std::vector<std::string> lines;
  while (!text.empty()) {
    text.remove_prefix(lines.emplace_back(text.substr(0, text.find_first_of("\r\n"))).size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

bool ends_within_quotes(std::string_view line, bool continues) {
  bool quoted = continues;
  bool starts_cell = !continues;
  for (const char letter : line) {
    if (!quoted && starts_cell && letter == '#') break;
    if (letter == '"' && (quoted || starts_cell)) {
      quoted = !quoted;
      starts_cell = true;  // So that the second quote of "" opens the cell again.
    } else if (letter != ' ') {
      starts_cell = std::string_view("\t;,|").find(letter) != std::string_view::npos;
    }
  }
  return quoted;
}

Cells cells_of(std::string_view line, char separator) {
  const std::string separators = separator == ' ' ? " \t" : std::string(1, separator);
  const char* margin = separator == '\t' ? " " : " \t";
  Cells cells;
  while (!line.empty()) {
    line.remove_prefix(std::min(line.find_first_not_of(margin), line.size()));
    std::string cell;
    while (line.starts_with('"') && line.find('"', 1) != std::string_view::npos) {
      const std::size_t close = line.find('"', 1);
      cell += line.substr(1, close - 1);
      line.remove_prefix(close + 1);
      if (line.starts_with('"')) cell += '"';
    }
    const std::string_view rest = line.substr(0, line.find_first_of(separators));
    cell += rest;
    line.remove_prefix(std::min(rest.size() + 1, line.size()));
    std::ranges::replace(cell, '\t', ' ');
    cells.emplace_back(trimmed(cell));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace skipper::tools
