#include "plan/lines.hpp"

#include "plan/bases.hpp"

namespace skipper {
namespace {

/// Narrows one end of a line to the span of `side`, and gives it that side's window.
void restrict_to(LineEnd& stored, const Problem& problem, const Extras& extras, std::size_t dimension, Side side) {
  const int64_t whole = stored.count;
  auto [first, count, ascending] = span_of(problem.axes[dimension], side);
  const bool windowed = extras.has_window(side, dimension);
  if (count != 0) stored.count = count;
  if (ascending && stored.count == whole) first = 0;
  if (stored.count == whole && first == 0 && !windowed) return;
  if (const int64_t wrapped = first + stored.count - whole; ascending && wrapped > 0) {
    // Of 8, the four from 6 on: positions 0 and 1 stay, and a turn at 2 takes 6 and 7 to 2 and 3.
    stored.map = Map{.parts = {Map::Part{.end = whole}},
                     .turn = wrapped,
                     .turned_first = wrapped - first,
                     .turned_step = 1,
                     .turn_skips = true};
  } else if (!stored.map) {
    stored.is_prefix = first == 0;
    stored.only_cuts = stored.is_prefix && !windowed;
    stored.map = Map{.parts = {Map::Part{.first = (whole - first) % whole, .end = whole}},
                     .turn = whole,
                     .turned_first = -whole,
                     .turned_step = first == 0 ? 0 : 1};
  }
  for (Map::Part& part : stored.map->parts) {
    part.end = std::min(part.end, stored.count);
    part.begin = std::min(part.begin, part.end);
  }
  if (windowed) stored.map->window = Window{dimension, stored.count, side, extras.defers_window(side, dimension)};
}

Line line_of(const Problem& problem, const Extras& extras, std::size_t dimension, Side samples) {
  const Axis& axis = problem.axes[dimension];
  const bool real = is_real(problem.kind, samples) && dimension + 1 == problem.axes.size();
  Line line =
      problem.kind == Kind::r2r
          ? basis_line(axis.basis, axis.length, dimension)
          : Line{dimension, axis.length, real, {axis.length, real}, {real ? axis.length / 2 + 1 : axis.length, false}};
  if (line.backwards) samples = Side::output;
  restrict_to(line.samples, problem, extras, dimension, samples);
  if (!is_convolution(problem.kind))
    restrict_to(line.spectrum, problem, extras, dimension, samples == Side::input ? Side::output : Side::input);
  return line;
}

void attach(Sketch& sketch, End end, const LineEnd& stored) {
  sketch.elements[end] = stored.count;
  if (!stored.map) return;
  count_positions(sketch, end);
  Access& access = sketch.pass.ends[end];
  const int64_t to_second_sample = access.format == Format::real_pair ? *access.imaginary_offset : 0;
  const bool parts_a_pair = to_second_sample != 0 && stored.count % (2 * to_second_sample) != 0;
  if (stored.only_cuts && !access.hermitian && !parts_a_pair) {
    access.limit = stored.count;
    return;
  }
  auto& [real, imaginary] = access.map.emplace(*stored.map).parts;
  if (access.format == Format::complex && stored.real) {
    access.format = Format::real_pair;
    access.imaginary_offset = 0;
  } else if (access.format != Format::real) {
    imaginary = real;
    imaginary.first += real.step * to_second_sample;
  }
}

}  // namespace

std::vector<Line> lines_of(const Problem& problem, const Extras& extras, Side samples) {
  std::vector<Line> lines;
  for (std::size_t d = 0; d < problem.axes.size(); ++d) {
    Line line = line_of(problem, extras, d, samples);
    // Both ways of a convolution must have the same lines, whichever has a window.
    const bool windowed = extras.has_window(Side::input, d) || extras.has_window(Side::output, d);
    const bool is_needed = lines.empty() && d + 1 == problem.axes.size();
    if (line.length > 1 || line.real || !line.is_plain() || windowed || is_needed) lines.push_back(std::move(line));
  }
  return lines;
}

void attach_ends(Candidate& candidate, const LineEnd& first, const LineEnd& last) {
  attach(candidate.front(), load_end, first);
  attach(candidate.back(), store_end, last);
}

}  // namespace skipper
