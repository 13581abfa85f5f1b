#include "compat/fftw/wisdom.hpp"

#include <cctype>
#include <cstdio>

#include "infra/fail.hpp"

namespace skipper::fftw {
namespace {

constexpr std::size_t max_problems = 1 << 16;
constexpr std::size_t max_fftw_entries = 1 << 20;
constexpr std::size_t max_line_bytes = 1 << 12;

/// The next line that is not blank, without the space around it. The closing bracket is a line by itself.
std::string read_line(const std::function<int()>& next_character) {
  std::string line;
  while (line != ")") {
    const int character = next_character();
    if (character == EOF) fail(Cause::invalid_argument, "the wisdom ends before its closing bracket");
    if (line.size() == max_line_bytes) fail(Cause::invalid_argument, "a line of wisdom is over {} bytes", line.size());
    if (line.empty() && std::isspace(static_cast<unsigned char>(character))) continue;
    if (character == '\n' || character == '\r') break;
    line += static_cast<char>(character);
  }
  return line.erase(line.find_last_not_of(" \t") + 1);
}

}  // namespace

Wisdom::Wisdom(Precision precision)
    : precision_(precision == Precision::f64 ? "fftw" : "fftwf"), own_{"(skipperfft-wisdom-1 " + precision_} {}

void Wisdom::learn(const std::string& problem) {
  const std::lock_guard lock(mutex_);
  if (own_.lines.size() < max_problems && problem.size() < max_line_bytes) own_.lines.insert(problem);
}

bool Wisdom::knows(const std::string& problem) const {
  const std::lock_guard lock(mutex_);
  return !fftws_.lines.empty() || own_.lines.contains(problem);
}

void Wisdom::forget() {
  const std::lock_guard lock(mutex_);
  own_.lines.clear();
  fftws_ = {};
}

bool Wisdom::is_fftws() const {
  const std::lock_guard lock(mutex_);
  return !fftws_.lines.empty();
}

std::string Wisdom::text() const {
  const std::lock_guard lock(mutex_);
  const Record& record = fftws_.lines.empty() ? own_ : fftws_;
  std::string text = record.heading + '\n';
  for (const std::string& line : record.lines) text += "  " + line + '\n';
  return text + ")\n";
}

void Wisdom::read(const std::function<int()>& next_character) {
  Record read{read_line(next_character)};
  const bool is_fftws =
      read.heading.starts_with("(fftw-") && read.heading.find(" " + precision_ + "_wisdom") != std::string::npos;
  if (!is_fftws && read.heading != own_.heading)
    fail(Cause::invalid_argument, "the wisdom is not ours, nor FFTW's of this precision: it does not begin with '{}'",
         own_.heading);
  const std::size_t most = is_fftws ? max_fftw_entries : max_problems;
  for (std::string line; (line = read_line(next_character)) != ")";) {
    if (read.lines.size() == most) fail(Cause::invalid_size, "the wisdom has over {} problems", most);
    if (is_fftws && !(line.starts_with('(') && line.ends_with(')')))
      fail(Cause::invalid_argument, "a line of FFTW's wisdom is not in brackets");
    read.lines.insert(line);
  }
  const std::lock_guard lock(mutex_);
  Record& record = is_fftws ? fftws_ : own_;
  // The heading stands for one build of FFTW, which reads no other's entries. A program imports its own file last.
  if (record.heading != read.heading && !read.lines.empty()) record = {read.heading};
  while (!read.lines.empty() && record.lines.size() < most) record.lines.insert(read.lines.extract(read.lines.begin()));
}

}  // namespace skipper::fftw
