#include "compat/fftw/wisdom.hpp"

#include <cctype>
#include <cstdio>

#include "infra/fail.hpp"

namespace skipper::fftw {
namespace {

constexpr std::size_t max_problems = 1 << 16;
constexpr std::size_t max_line_bytes = 1 << 12;

/// The next line that is not blank, from its first word. The closing bracket is a line by itself.
std::string read_line(const std::function<int()>& next_character) {
  std::string line;
  while (line != ")") {
    const int character = next_character();
    if (character == EOF) fail(Cause::invalid_argument, "the wisdom ends before its closing bracket");
    if (line.size() == max_line_bytes) fail(Cause::invalid_argument, "a line of wisdom is over {} bytes", line.size());
    if (line.empty() && std::isspace(static_cast<unsigned char>(character))) continue;
    if (character == '\n') break;
    line += static_cast<char>(character);
  }
  return line;
}

}  // namespace

Wisdom::Wisdom(Precision precision)
    : heading_(fmt::format("(skipperfft-wisdom-1 {}", precision == Precision::f64 ? "fftw" : "fftwf")) {}

void Wisdom::learn(const Problem& problem) {
  std::string line = to_string(problem);
  const std::lock_guard lock(mutex_);
  if (problems_.size() < max_problems && line.size() < max_line_bytes) problems_.insert(std::move(line));
}

bool Wisdom::knows(const Problem& problem) const {
  const std::lock_guard lock(mutex_);
  return problems_.contains(to_string(problem));
}

void Wisdom::forget() {
  const std::lock_guard lock(mutex_);
  problems_.clear();
}

std::string Wisdom::text() const {
  const std::lock_guard lock(mutex_);
  std::string text = heading_ + '\n';
  for (const std::string& problem : problems_) text += "  " + problem + '\n';
  return text + ")\n";
}

void Wisdom::read(const std::function<int()>& next_character) {
  if (read_line(next_character) != heading_) {
    fail(Cause::invalid_argument, "the wisdom is not ours: it does not begin with '{}'", heading_);
  }
  std::set<std::string> problems;
  for (std::string line; (line = read_line(next_character)) != ")";) {
    if (problems.size() == max_problems) fail(Cause::invalid_size, "the wisdom has over {} problems", max_problems);
    problems.insert(line);
  }
  const std::lock_guard lock(mutex_);
  while (!problems.empty() && problems_.size() < max_problems) problems_.insert(problems.extract(problems.begin()));
}

}  // namespace skipper::fftw
