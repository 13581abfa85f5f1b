// The one-line form of a problem:
//   KIND PRECISION (LENGTHxLENGTH... [batch=N] [columns] | axes=LENGTH:IN:OUT,... [loops=LENGTH:IN:OUT,...])
//   [inverse] [in-place] [planar-in] [planar-out] [offsets=IN:OUT] [scale=S] [overwrite]
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <map>
#include <optional>

#include "model/fail.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

using std::string_view;

constexpr std::array<string_view, 3> kind_names{"c2c", "r2c", "c2r"};
constexpr std::array<string_view, 3> precision_names{"f16", "f32", "f64"};

std::vector<string_view> split(string_view text, string_view separators) {
  std::vector<string_view> parts;
  for (std::size_t end = 0; (end = text.find_first_of(separators)) != string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

template <class Number>
Number parse_number(string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) fail(Cause::invalid_size, "'{}' is out of range", text);
  if (error != std::errc{} || end != text.data() + text.size()) {
    fail(Cause::invalid_argument, "'{}' is not a {}number", text, std::is_integral_v<Number> ? "whole " : "");
  }
  return number;
}

std::vector<int64_t> parse_integers(string_view text, string_view separator) {
  std::vector<int64_t> integers;
  for (const string_view part : split(text, separator)) integers.push_back(parse_number<int64_t>(part));
  return integers;
}

std::vector<Axis> parse_axes(string_view text) {
  std::vector<Axis> axes;
  if (text.empty()) return axes;
  for (const string_view part : split(text, ",")) {
    const auto numbers = parse_integers(part, ":");
    if (numbers.size() != 3) fail(Cause::invalid_argument, "'{}' is not LENGTH:INPUT_STRIDE:OUTPUT_STRIDE", part);
    axes.push_back({numbers[0], numbers[1], numbers[2]});
  }
  return axes;
}

template <class Enum>
Enum parse_name(string_view word, const std::array<string_view, 3>& names) {
  const auto* found = std::ranges::find(names, word);
  if (found == names.end()) fail(Cause::invalid_argument, "'{}' is not one of {}", word, fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

std::string axes_text(const std::vector<Axis>& axes) {
  std::vector<std::string> parts(axes.size());
  std::ranges::transform(axes, parts.begin(), [](const Axis& axis) {
    return fmt::format("{}:{}:{}", axis.length, axis.input_stride, axis.output_stride);
  });
  return fmt::format("{}", fmt::join(parts, ","));
}

/// Packed arrays with the batch innermost.
Problem columns(Kind kind, Precision precision, const std::vector<int64_t>& lengths, int64_t batch) {
  Problem problem = packed(kind, precision, lengths, batch);
  for (Axis& axis : problem.axes) axis = {axis.length, axis.input_stride * batch, axis.output_stride * batch};
  problem.loops[0] = {batch, 1, 1};
  return problem;
}

std::string shape_text(const Problem& problem) {
  std::vector<int64_t> lengths;
  for (const Axis& axis : problem.axes) lengths.push_back(axis.length);
  if (problem.loops.size() == 1 && !lengths.empty()) {
    const int64_t batch = problem.loops[0].length;
    const auto matches = [&](const Problem& other) {
      return other.axes == problem.axes && other.loops == problem.loops;
    };
    std::string text = fmt::format("{}{}", fmt::join(lengths, "x"), batch == 1 ? "" : fmt::format(" batch={}", batch));
    try {
      if (matches(packed(problem.kind, problem.precision, lengths, batch, problem.placement))) return text;
      if (matches(columns(problem.kind, problem.precision, lengths, batch))) return text + " columns";
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): sizes that are refused still have the long form.
    }
  }
  return "axes=" + axes_text(problem.axes) + (problem.loops.empty() ? "" : " loops=" + axes_text(problem.loops));
}

/// The words after the shape, by name: "inverse", or "batch=" with its value.
class Settings {
 public:
  void add(string_view word) {
    const std::size_t equals = word.find('=');
    const string_view name = equals == string_view::npos ? word : word.substr(0, equals + 1);
    if (!values_.emplace(name, word.substr(name.size())).second)
      fail(Cause::invalid_argument, "'{}' is repeated", name);
  }

  std::optional<string_view> take(string_view name) {
    const auto node = values_.extract(name);
    return node ? std::optional(node.mapped()) : std::nullopt;
  }

  void refuse_the_rest() const {
    if (values_.empty()) return;
    fail(Cause::invalid_argument,
         "'{}' does not belong here: lengths take batch=N and columns, axes= takes loops=, and both take inverse "
         "(c2c only), in-place, planar-in, planar-out, offsets=IN:OUT, scale=S and overwrite",
         values_.begin()->first);
  }

 private:
  std::map<string_view, string_view> values_;
};

}  // namespace

std::string to_string(const Problem& problem) {
  std::string text = fmt::format("{} {} {}", kind_names.at(static_cast<std::size_t>(problem.kind)),
                                 precision_names.at(static_cast<std::size_t>(problem.precision)), shape_text(problem));
  if (problem.kind == Kind::c2c && problem.direction == Direction::inverse) text += " inverse";
  if (problem.placement == Placement::in_place) text += " in-place";
  if (problem.input_layout == Layout::planar) text += " planar-in";
  if (problem.output_layout == Layout::planar) text += " planar-out";
  if (problem.input_offset != 0 || problem.output_offset != 0) {
    text += fmt::format(" offsets={}:{}", problem.input_offset, problem.output_offset);
  }
  if (problem.scale != 1) text += fmt::format(" scale={}", problem.scale);
  if (problem.may_overwrite_input) text += " overwrite";
  return text;
}

Problem parse_problem(string_view text) {
  auto words = split(text, " \t\r\n");
  std::erase(words, "");
  if (words.size() < 3) {
    fail(Cause::invalid_argument, "'{}' needs a kind, a precision and lengths, as in 'c2c f32 256x256'", text);
  }
  const auto kind = parse_name<Kind>(words[0], kind_names);
  const auto precision = parse_name<Precision>(words[1], precision_names);
  Settings settings;
  std::for_each(words.begin() + 3, words.end(), [&](string_view word) { settings.add(word); });
  const Placement placement = settings.take("in-place") ? Placement::in_place : Placement::out_of_place;

  Problem problem{.kind = kind, .precision = precision};
  if (constexpr string_view axes = "axes="; words[2].starts_with(axes)) {
    problem.axes = parse_axes(words[2].substr(axes.size()));
    problem.loops = parse_axes(settings.take("loops=").value_or(""));
  } else {
    const auto lengths = parse_integers(words[2], "x");
    const auto batch = parse_number<int64_t>(settings.take("batch=").value_or("1"));
    problem = settings.take("columns") ? columns(kind, precision, lengths, batch)
                                       : packed(kind, precision, lengths, batch, placement);
  }
  problem.placement = placement;
  if (kind == Kind::c2c && settings.take("inverse")) problem.direction = Direction::inverse;
  if (settings.take("planar-in")) problem.input_layout = Layout::planar;
  if (settings.take("planar-out")) problem.output_layout = Layout::planar;
  const string_view offsets_text = settings.take("offsets=").value_or("0:0");
  const auto offsets = parse_integers(offsets_text, ":");
  if (offsets.size() != 2) fail(Cause::invalid_argument, "offsets '{}' are not INPUT:OUTPUT", offsets_text);
  problem.input_offset = offsets[0];
  problem.output_offset = offsets[1];
  problem.scale = parse_number<double>(settings.take("scale=").value_or("1"));
  problem.may_overwrite_input = settings.take("overwrite").has_value();
  settings.refuse_the_rest();
  return problem;
}

}  // namespace skipper
