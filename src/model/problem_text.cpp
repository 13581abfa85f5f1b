// The one-line form of a problem:
//   KIND PRECISION (LENGTHxLENGTH... [batch=N] [columns] | axes=LENGTH:IN:OUT,... [loops=LENGTH:IN:OUT,...])
//   [inverse] [in-place] [planar-in] [planar-out] [offsets=IN:OUT] [scale=S] [overwrite]
//   [bases=BASIS,...] [in=SPAN,...] [out=SPAN,...] [from=PRECISION]
// A span is COUNT or COUNT@FIRST, followed by /ascending if it is. Those lists have an item for each axis.
#include <fmt/format.h>

#include <charconv>
#include <map>
#include <optional>
#include <span>

#include "infra/fail.hpp"
#include "model/validate.hpp"

namespace skipper {
namespace {

using std::string_view;

constexpr string_view kind_names[] = {"c2c", "r2c", "c2r", "r2r", "conv", "rconv"};
constexpr string_view precision_names[] = {"f16", "f32", "f64", "bf16", "i8", "u8", "i16", "u16"};
constexpr string_view basis_names[] = {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2",
                                       "dst3", "dst4", "r2hc", "hc2r", "dht"};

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
  for (const string_view part : split(text, separator)) {
    if (part.empty()) fail(Cause::invalid_argument, "'{}' lacks a number", text);
    integers.push_back(parse_number<int64_t>(part));
  }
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
Enum parse_name(string_view word, std::span<const string_view> names) {
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) fail(Cause::invalid_argument, "'{}' is not one of {}", word, fmt::join(names, ", "));
  return static_cast<Enum>(found - names.begin());
}

template <class Enum>
string_view name_of(Enum value, std::span<const string_view> names) {
  return static_cast<std::size_t>(value) < names.size() ? names[static_cast<std::size_t>(value)] : "?";
}

constexpr string_view ascending_mark = "/ascending";

Span parse_span(string_view text) {
  const bool ascending = text.ends_with(ascending_mark);
  if (ascending) text.remove_suffix(ascending_mark.size());
  const auto numbers = parse_integers(text, "@");
  if (numbers.size() > 2) fail(Cause::invalid_argument, "'{}' is not COUNT or COUNT@FIRST", text);
  return {numbers.size() == 2 ? numbers[1] : 0, numbers[0], ascending};
}

template <class Text>
std::string listed(const std::vector<Axis>& axes, Text text) {
  std::vector<std::string> parts(axes.size());
  std::ranges::transform(axes, parts.begin(), text);
  return fmt::format("{}", fmt::join(parts, ","));
}

std::string spans_text(const Problem& problem, Side side) {
  if (std::ranges::all_of(problem.axes, [&](const Axis& axis) { return span_of(axis, side) == Span{}; })) return "";
  return (side == Side::input ? " in=" : " out=") + listed(problem.axes, [&](const Axis& axis) {
           const auto [first, count, ascending] = span_of(axis, side);
           return fmt::format("{}{}{}", count, first == 0 ? "" : fmt::format("@{}", first),
                              ascending ? ascending_mark : "");
         });
}

std::string axes_text(const std::vector<Axis>& axes) {
  return listed(axes, [](const Axis& axis) {
    return fmt::format("{}:{}:{}", axis.length, axis.input_stride, axis.output_stride);
  });
}

/// Packed arrays with the batch innermost.
Problem columns(Problem problem) {
  const Placement placement = problem.placement;
  if (is_halved(problem.kind)) problem.placement = Placement::out_of_place;
  problem = packed(std::move(problem));
  problem.placement = placement;
  Axis& batch = problem.loops[0];
  batch.input_stride = batch.output_stride = 1;
  for (Axis& axis : problem.axes) {
    axis.input_stride *= batch.length;
    axis.output_stride *= batch.length;
  }
  return problem;
}

std::string shape_text(const Problem& problem) {
  std::vector<int64_t> lengths;
  for (const Axis& axis : problem.axes) lengths.push_back(axis.length);
  if (problem.loops.size() == 1 && !lengths.empty()) {
    const int64_t batch = problem.loops[0].length;
    const auto is_same = [&](const Problem& other) {
      return other.axes == problem.axes && other.loops == problem.loops;
    };
    std::string text = fmt::format("{}{}", fmt::join(lengths, "x"), batch == 1 ? "" : fmt::format(" batch={}", batch));
    try {
      if (is_same(packed(problem))) return text;
      if (is_same(columns(problem))) return text + " columns";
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
    if (name.size() == word.size() && name.ends_with('=') && name != "loops=")
      fail(Cause::invalid_argument, "'{}' needs a value", word);
    if (!values_.emplace(name, word.substr(name.size())).second)
      fail(Cause::invalid_argument, "'{}' is repeated", name);
  }

  std::optional<string_view> take(string_view name) {
    const auto node = values_.extract(name);
    return node ? std::optional(node.mapped()) : std::nullopt;
  }

  /// Calls `set` with each axis and its item of the list.
  template <class Setter>
  void take_list(string_view name, std::vector<Axis>& axes, Setter set) {
    const auto list = take(name);
    if (!list) return;
    const auto items = split(*list, ",");
    if (items.size() != axes.size())
      fail(Cause::invalid_argument, "'{}' has {} items for {} axes", name, items.size(), axes.size());
    for (std::size_t a = 0; a < axes.size(); ++a) set(axes[a], items[a]);
  }

  void refuse_the_rest() const {
    if (values_.empty()) return;
    fail(Cause::invalid_argument,
         "'{}' does not belong here: lengths take batch=N and columns, axes= takes loops=, and both take inverse "
         "(c2c only), in-place, planar-in, planar-out, offsets=IN:OUT, scale=S, overwrite, bases= (r2r only), in=, "
         "out= and from=",
         values_.begin()->first);
  }

 private:
  std::map<string_view, string_view> values_;
};

}  // namespace

std::string to_string(const Problem& problem) {
  std::string text = fmt::format("{} {} {}", name_of(problem.kind, kind_names),
                                 name_of(problem.precision, precision_names), shape_text(problem));
  if (problem.kind == Kind::r2r && !problem.axes.empty())
    text += " bases=" + listed(problem.axes, [](const Axis& axis) { return name_of(axis.basis, basis_names); });
  text += spans_text(problem, Side::input) + spans_text(problem, Side::output);
  if (problem.input_precision) text += fmt::format(" from={}", name_of(*problem.input_precision, precision_names));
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
  // The integer types are for from= alone.
  const auto precision =
      parse_name<Precision>(words[1], std::span(precision_names).first(static_cast<int>(Precision::bf16) + 1));
  Settings settings;
  std::for_each(words.begin() + 3, words.end(), [&](string_view word) { settings.add(word); });

  Problem problem{.kind = kind, .precision = precision};
  if (settings.take("in-place")) problem.placement = Placement::in_place;
  constexpr string_view axes = "axes=";
  const bool has_strides = words[2].starts_with(axes);
  if (has_strides) {
    problem.axes = parse_axes(words[2].substr(axes.size()));
    problem.loops = parse_axes(settings.take("loops=").value_or(""));
  } else {
    if (words[2].find(',') != string_view::npos) {
      fail(Cause::invalid_argument,
           "the lengths '{}' are ambiguous: put x between axes, no comma between thousands, and each problem by itself",
           words[2]);
    }
    for (const int64_t length : parse_integers(words[2], "x")) problem.axes.push_back({.length = length});
    problem.loops = {{.length = parse_number<int64_t>(settings.take("batch=").value_or("1"))}};
  }
  if (kind == Kind::r2r) {
    settings.take_list("bases=", problem.axes,
                       [](Axis& axis, string_view item) { axis.basis = parse_name<Basis>(item, basis_names); });
  }
  settings.take_list("in=", problem.axes, [](Axis& axis, string_view item) { axis.input = parse_span(item); });
  settings.take_list("out=", problem.axes, [](Axis& axis, string_view item) { axis.output = parse_span(item); });
  if (!has_strides) problem = settings.take("columns") ? columns(problem) : packed(problem);
  if (const auto from = settings.take("from=")) problem.input_precision = parse_name<Precision>(*from, precision_names);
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
