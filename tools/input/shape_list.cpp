#include "input/shape_list.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/sizes.hpp"
#include "infra/fail.hpp"
#include "input/columns.hpp"
#include "input/spelling.hpp"

namespace skipper::tools {
namespace {

constexpr std::size_t most_bytes = 16 << 20;

/// The word that the layout adds to a problem.
const char* layout_word(const std::string& layout) {
  const std::string name = lower_case(layout);
  if (name == "rows" || name == "row") return "";
  if (name == "columns" || name == "column") return " columns";
  if (name == "inplace" || name == "in-place" || name == "in place") return " in-place";
  fail(Cause::invalid_argument, "the layout must be rows, columns or inplace, not \"{}\"", layout);
}

Case case_of(const Row& row, bool commas_are_between_axes, int64_t fill_mebibytes) {
  if (!row.problem.empty()) return parse_case(trimmed(row.problem, " \t,;"));
  if (!is_kind(row.kind))
    fail(Cause::invalid_argument, "the kind must be c2c, r2c, c2r, r2r, conv or rconv, not \"{}\"", row.kind);
  if (!is_precision(row.precision))
    fail(Cause::invalid_argument, "the precision must be f16, bf16, f32 or f64, not \"{}\"", row.precision);
  const std::string one =
      fmt::format("{} {} {}", row.kind, row.precision, plain_lengths(row.lengths, commas_are_between_axes));
  int64_t batch = parse_whole(row.batch, "the batch");
  if (batch == 0) {
    const Problem problem = parse_case(one).problem;
    const bool real = is_real(problem.kind, Side::input) || is_real(problem.kind, Side::output);
    const int element_bytes = scalar_bytes(problem.precision) * (real ? 1 : 2);
    batch = std::max<int64_t>(1, (fill_mebibytes << 20) / element_bytes / product(problem.axes));
  }
  return parse_case(fmt::format("{} batch={}{}", one, batch, layout_word(row.layout)));
}

}  // namespace

std::vector<Shape> parse_shape_list(std::string_view text, int64_t fill_mebibytes, const Remark& remark) {
  const std::vector<Row> rows = rows_of(text, remark);
  if (rows.empty()) fail(Cause::invalid_argument, "it lists no problem");
  const bool commas_are_between_axes = std::ranges::any_of(rows, has_commas_between_axes, &Row::lengths);
  std::vector<Shape> shapes;
  for (const Row& row : rows) {
    try {
      shapes.push_back({row.family.empty() ? "-" : row.family, case_of(row, commas_are_between_axes, fill_mebibytes)});
    } catch (const Error& error) {
      fail(error.cause(), "line {}: {}", row.line, error.what());
    }
  }
  return shapes;
}

std::vector<Shape> read_shape_list(const std::string& path, int64_t fill_mebibytes, const Remark& remark) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  std::string text(most_bytes + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) fail(Cause::invalid_argument, "{}: {}", path, std::strerror(errno));
  if (text.size() > most_bytes) fail(Cause::invalid_size, "{}: a list may have {} MiB at most", path, most_bytes >> 20);
  try {
    return parse_shape_list(text, fill_mebibytes, remark);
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
