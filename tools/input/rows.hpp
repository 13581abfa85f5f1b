// Finds the rows of a shape list, and which of their cells is which. docs/tools.md gives the rules.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace skipper::tools {

/// The cells of one shape, not yet checked.
struct Row {
  /// From 1.
  std::size_t line = 0;
  std::string family{};
  /// The text of a case, in place of the cells below.
  std::string problem{};
  std::string kind{};
  std::string precision{};
  std::string lengths{};
  std::string batch = "1";
  std::string layout = "rows";
};

/// Told of a line that is passed over as a title, where no heading follows to prove it one.
using Remark = std::function<void(const std::string&)>;

/// Errors name the line.
std::vector<Row> rows_of(std::string_view bytes, const Remark& remark);

}  // namespace skipper::tools
