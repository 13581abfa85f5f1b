// From the bytes of a typed or saved table to its lines and cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace skipper::tools {

using Cells = std::vector<std::string>;

/// The lines of UTF-8, or of UTF-16 with a byte-order mark, in UTF-8. Any of CR, LF and CRLF ends one.
std::vector<std::string> lines_of(std::string_view bytes);

/// Whether a quoted cell goes on in the next line. `continues` says so of the line before.
bool ends_within_quotes(std::string_view line, bool continues);

/// Without their quotes and margins, and without empty cells at the end. Within quotes, "" is a quote.
/// The separator ' ' stands for any run of spaces and tabs.
Cells cells_of(std::string_view line, char separator);

}  // namespace skipper::tools
