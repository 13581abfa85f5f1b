// The columns of a shape list: how a heading names them, and what their cells look like.
#pragma once

#include <optional>

#include "input/case.hpp"
#include "input/rows.hpp"
#include "input/table.hpp"

namespace skipper::tools {

/// Those of a list without a heading.
inline const Cells usual_columns{"family", "kind", "precision", "lengths", "batch", "layout"};

/// In the order in which they are tried on a line. A cell between tabs may well hold the later ones.
inline constexpr std::string_view separators = "\t;|, ";

inline std::string_view before_comment(std::string_view line) { return line.substr(0, line.find('#')); }

/// Whatever the separator and the quotes.
inline std::vector<std::string_view> words_of(std::string_view line) { return split(line, "\t;|, \""); }

/// The usual columns, and "problem".
bool is_our_column(std::string_view name);

/// In either case.
bool is_kind(std::string_view word);
bool is_precision(std::string_view word);

/// Whether a line that is in doubt holds a shape, and so must not be passed over.
bool has_shape(std::string_view line);

/// Rather than a row. A family may be named after a kind, and "c2c f32 8 4 rows" is a row that has no family.
bool is_problem(const std::vector<std::string_view>& words);

/// The names of the columns, in lower case, if the line is a heading with or without a "#".
std::optional<Cells> heading_of(std::string_view line);

/// Throws if a row could be misread under this heading.
void check_heading(const Cells& columns);

/// Whether the kind and the precision, or else the problem, are where `columns` has them.
bool fits(const Cells& cells, const Cells& columns);

/// Between spaces no cell can be empty, so a `spaced` row must have them all.
Row row_of(Cells cells, const Cells& columns, bool spaced);

}  // namespace skipper::tools
