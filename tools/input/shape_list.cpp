#include "input/shape_list.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/sizes.hpp"
#include "model/fail.hpp"

namespace skipper::tools {
namespace {

constexpr std::size_t most_bytes = 16 << 20;

bool is_kind(std::string_view word) {
  constexpr auto kinds = std::to_array<std::string_view>({"c2c", "r2c", "c2r", "r2r", "conv", "rconv"});
  return std::ranges::find(kinds, word) != kinds.end();
}

/// A heading with other columns is refused, since a batch would pass for a length.
bool is_heading(const std::vector<std::string_view>& words) {
  constexpr auto columns =
      std::to_array<std::string_view>({"family", "kind", "precision", "lengths", "batch", "layout"});
  const auto is_named = [](std::string_view word, std::string_view name) {
    return std::ranges::equal(word, name, [](char given, char small) { return (given | ('a' ^ 'A')) == small; });
  };
  if (words.size() < 2 || !is_named(words[1], "kind")) return false;
  if (!std::ranges::equal(words, columns, is_named))
    fail(Cause::invalid_argument, "the columns must be {}, in that order", fmt::join(columns, ", "));
  return true;
}

Shape parse_row(const std::vector<std::string_view>& words, int64_t fill_mebibytes) {
  if (words.size() != 6) {
    fail(Cause::invalid_argument,
         "a row has 6 fields between tabs or spaces (family, kind, precision, lengths, batch, layout), not {}; a "
         "problem starts with its kind, not \"{}\"",
         words.size(), words[0]);
  }
  if (words[5] != "rows" && words[5] != "columns") {
    fail(Cause::invalid_argument, "the layout must be rows or columns, not \"{}\"", words[5]);
  }
  const std::string one = fmt::format("{} {} {}", words[1], words[2], words[3]);
  int64_t batch = parse_count(words[4], "the batch");
  if (batch == 0) {
    const Problem problem = parse_case(one).problem;
    const bool real = is_real(problem.kind, Side::input) || is_real(problem.kind, Side::output);
    const int element_bytes = scalar_bytes(problem.precision) * (real ? 1 : 2);
    batch = std::max<int64_t>(1, (fill_mebibytes << 20) / element_bytes / product(problem.axes));
  }
  return {std::string(words[0]),
          parse_case(fmt::format("{} batch={}{}", one, batch, words[5] == "columns" ? " columns" : ""))};
}

}  // namespace

std::vector<Shape> parse_shape_list(std::string_view text, int64_t fill_mebibytes) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find('\0') != std::string_view::npos) fail(Cause::invalid_argument, "this is not UTF-8 text");
  std::vector<Shape> shapes;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    const std::string_view line = whole.substr(0, whole.find('#'));
    const std::vector<std::string_view> words = split(line);
    try {
      if (words.empty() || is_heading(words)) continue;
      const bool is_case = (is_kind(words[0]) || words[0].find("_len_") != std::string_view::npos) &&
                           (words.size() == 1 || !is_kind(words[1]));
      shapes.push_back(is_case ? Shape{"-", parse_case(line)} : parse_row(words, fill_mebibytes));
    } catch (const Error& error) {
      fail(error.cause(), "line {}: {}", number, error.what());
    }
  }
  if (shapes.empty()) fail(Cause::invalid_argument, "it lists no problem");
  return shapes;
}

std::vector<Shape> read_shape_list(const std::string& path, int64_t fill_mebibytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(most_bytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) fail(Cause::invalid_argument, "{}: {}", path, std::strerror(errno));
  if (text.size() > most_bytes) fail(Cause::invalid_size, "{}: a list may have {} MiB at most", path, most_bytes >> 20);
  try {
    return parse_shape_list(text, fill_mebibytes);
  } catch (const Error& error) {
    fail(error.cause(), "{}: {}", path, error.what());
  }
}

Problem reshaped(const Problem& problem, const std::vector<int64_t>& lengths, int64_t batch, Placement placement) {
  Problem result{.kind = problem.kind,
                 .precision = problem.precision,
                 .axes = problem.axes,
                 .loops = {{.length = batch}},
                 .direction = problem.direction,
                 .placement = placement,
                 .scale = problem.scale,
                 .input_precision = problem.input_precision};
  for (std::size_t a = 0; a < lengths.size(); ++a) {
    Axis& axis = result.axes[a];
    const double growth = static_cast<double>(lengths[a]) / axis.length;
    axis.length = lengths[a];
    for (const Side side : {Side::input, Side::output}) {
      Span& span = side == Side::input ? axis.input : axis.output;
      span.first = std::llround(span.first % problem.axes[a].length * growth);
      if (span.count != 0)
        span.count = std::clamp<int64_t>(std::llround(span.count * growth), 1, whole_length(result, a, side));
    }
  }
  result = packed(std::move(result));
  const bool columns = problem.axes.back().input_stride > 1 && problem.loops.size() == 1 &&
                       problem.loops[0].input_stride == 1 && (!is_halved(problem.kind) || !is_in_place(result));
  return columns ? parse_problem(skipper::to_string(result) + " columns") : result;
}

}  // namespace skipper::tools
