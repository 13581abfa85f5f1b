#include "input/case.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "api/internal.hpp"
#include "infra/fail.hpp"
#include "input/spelling.hpp"
#include "input/token.hpp"
#include "model/geometry.hpp"

namespace skipper::tools {
namespace {

constexpr int64_t most_cases = 1'000'000;

struct Flag {
  std::string_view word;
  bool Case::* member;
};
constexpr std::array flags{Flag{"load-callback", &Case::load_callback},
                           Flag{"store-callback", &Case::store_callback},
                           Flag{"own-work", &Case::own_work},
                           Flag{"misaligned", &Case::misaligned},
                           Flag{"reversed", &Case::reversed},
                           Flag{"spectra", &Case::spectra},
                           Flag{"deferred", &Case::deferred}};

constexpr std::string_view windows_word(Side side) { return side == Side::input ? "windows=" : "out-windows="; }

std::vector<bool> parse_windows(std::string_view list) {
  std::vector<bool> windows;
  for (const std::string_view item : split(list, ",")) {
    if (item != "0" && item != "1")
      fail(Cause::invalid_argument, "windows= takes 0 or 1 for each axis, not \"{}\"", item);
    windows.push_back(item == "1");
  }
  if (windows.empty()) fail(Cause::invalid_argument, "windows= takes 0 or 1 for each axis");
  return windows;
}

void check(const Case& test) {
  const Problem& problem = test.problem;
  for (const Side side : both_sides) {
    if (const std::size_t count = test.windows_of(side).size(); count != 0 && count != problem.axes.size())
      fail(Cause::invalid_argument, "{} has {} items for {} axes", windows_word(side), count, problem.axes.size());
  }
  if (test.deferred && !is_convolution(problem.kind) && !test.has_windows())
    fail(Cause::invalid_argument, "deferred needs a convolution or a window");
  if (test.spectra && (!is_convolution(problem.kind) || problem.loops.empty()))
    fail(Cause::invalid_argument, "spectra needs a convolution with a batch or a loop");
}

/// The items of "8,16x16,20..30". The commas of axes= are its own.
std::vector<std::string_view> listed_shapes(std::string_view word) {
  if (!starts_with_digit(word)) return {word};
  if (word.find(",0") != std::string_view::npos) {
    fail(Cause::invalid_argument,
         "the lengths \"{}\" are ambiguous, for a comma may set off thousands or start another problem: write each "
         "length in plain digits",
         word);
  }
  return split(word, ",");
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (auto begin = text.find_first_not_of(separators); begin != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, begin);
    pieces.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return pieces;
}

int64_t parse_count(std::string_view word, std::string_view what) {
  int64_t count = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), count);
  if (error != std::errc{} || end != word.data() + word.size() || count < 0) {
    fail(Cause::invalid_argument, "{} must be a whole number from 0 to 2^63 - 1 in plain digits, not \"{}\"", what,
         word);
  }
  return count;
}

Case parse_case(std::string_view text) {
  Case test;
  std::string rest;
  const std::string joined = with_joined_lengths(text);
  for (const std::string_view typed : split(joined)) {
    const std::string word = is_token(typed) ? std::string(typed) : lower_case(typed);
    if (const auto* flag = std::ranges::find(flags, word, &Flag::word); flag != flags.end()) {
      test.*flag->member = true;
    } else if (word.starts_with(windows_word(Side::input)) || word.starts_with(windows_word(Side::output))) {
      (word.starts_with("out") ? test.output_windows : test.windows) = parse_windows(word.substr(word.find('=') + 1));
    } else {
      rest.append(rest.empty() ? "" : " ").append(word);
    }
  }
  if (is_token(rest)) {
    const Token token = parse_token(rest);
    test.problem = to_problem(token);
    test.load_callback |= token.callbacks;
    test.store_callback |= token.callbacks;
  } else {
    test.problem = parse_problem(rest);
  }
  internal::validate(test.problem);
  if (test.problem.axes.empty()) test.problem.axes.emplace_back();
  check(test);
  return test;
}

std::string to_string(const Case& test) {
  std::string text = skipper::to_string(test.problem);
  for (const Flag& flag : flags) {
    if (test.*flag.member) text.append(" ").append(flag.word);
  }
  for (const Side side : both_sides) {
    const std::vector<int> marks(test.windows_of(side).begin(), test.windows_of(side).end());
    if (!marks.empty()) text += fmt::format(" {}{}", windows_word(side), fmt::join(marks, ","));
  }
  return text;
}

std::vector<Case> parse_cases(std::string_view typed) {
  const std::string joined = with_joined_lengths(typed);
  const std::string_view text = joined;
  const std::vector<std::string_view> words = split(text);
  if (words.size() < 3 || is_token(words[0])) return {parse_case(text)};
  const auto kinds = split(words[0], ",");
  const auto precisions = split(words[1], ",");
  if (kinds.empty() || precisions.empty()) return {parse_case(text)};
  const std::string_view rest = text.substr(words[2].data() + words[2].size() - text.data());

  std::vector<Case> cases;
  const auto append = [&](const auto& lengths) {
    for (const std::string_view kind : kinds) {
      for (const std::string_view precision : precisions) {
        cases.push_back(parse_case(fmt::format("{} {} {}{}", kind, precision, lengths, rest)));
      }
    }
  };
  for (const std::string_view shape : listed_shapes(words[2])) {
    const auto dots = shape.find("..");
    if (dots == std::string_view::npos) {
      append(shape);
      continue;
    }
    const int64_t first = parse_count(shape.substr(0, dots), "the first length");
    const int64_t last = parse_count(shape.substr(dots + 2), "the last length");
    if (last < first) fail(Cause::invalid_argument, "the range {} is empty", shape);
    if (last - first >= (most_cases - std::ssize(cases)) / (std::ssize(kinds) * std::ssize(precisions))) {
      fail(Cause::invalid_size, "the range {} gives more than {} problems", shape, most_cases);
    }
    for (int64_t step = 0; step <= last - first; ++step) append(first + step);
  }
  return cases;
}

}  // namespace skipper::tools
