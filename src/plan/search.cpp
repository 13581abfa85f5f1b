#include "plan/search.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "plan/buffers.hpp"
#include "plan/rules/convolution.hpp"
#include "plan/rules/rule.hpp"
#include "plan/storage.hpp"

namespace skipper {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Where the problem's spectrum is, or for a convolution would be.
Storage spectrum_storage(const Problem& problem, const Extras& extras) {
  Storage storage = Storage::pattern_for_work(problem, extras);
  if (!is_convolution(problem.kind)) return storage;
  ArrayShape shape{storage.shape.lengths, false};
  for (std::size_t d = 0; d < problem.axes.size(); ++d)
    shape.lengths[d] = spectrum_length(problem.axes[d].length, storage.shape.real && d + 1 == problem.axes.size());
  return storage.repacked(shape, computed(problem.precision));
}

bool halves(const Line& line) { return line.samples.real && !line.spectrum.real; }

/// Axes may be done in any order, but for a halved one. A pass that transposes needs two buffers, and has them at no
/// cost if it is the one that leaves the input. So it goes first; or last, where the whole will be run backwards.
bool goes_after(const Line& line, const Candidate& own, const Candidate& rest) {
  if (halves(line) || own.empty() || rest.empty()) return false;
  if (line.transposes_last) return !own.back().keeps_place();
  return own.front().keeps_place() && !rest.front().keeps_place();
}

/// Passes in the inverse direction conjugate their spectrum too.
Table spectrum_table(const Extras& extras) {
  const std::optional<SpectrumLayout>& layout = extras.deferred.spectrum;
  if (!layout) return Filter{};
  return DeferredSpectrum{layout->real, layout->conjugated != (layout->direction == Direction::inverse)};
}

/// Finds the passes of a forward, out-of-place transform from side `samples`.
class Search {
 public:
  Search(const Problem& problem, const Extras& extras, const Target& target, Handover handover, Side samples)
      : target_(target),
        in_cache_(handover == Handover::in_cache),
        precision_(computed(problem.precision)),
        source_(Storage::of(problem, samples)),
        spectrum_(spectrum_storage(problem, extras)),
        lines_(lines_of(problem, extras, samples)) {
    for (Line& line : lines_) {
      line.transposes_last = problem.kind == Kind::c2r;
      line.saves_memory = halves(line) && handover == Handover::in_least_memory;
    }
    // A halved axis must come first. Axes that are neighbours in memory are those worth doing in one pass.
    std::ranges::stable_sort(
        lines_, {}, [&](const Line& line) { return halves(line) ? -1 : std::abs(spectrum_.strides[line.dimension]); });
    lines_[0].shares_axes = target.shares_axes;
  }

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] const Storage& spectrum() const { return spectrum_; }

  /// The transform along the first `count` lines. If they pad, the data grows with each, so the lines with the longest
  /// strides may be better done while it is small.
  [[nodiscard]] Candidate transform(std::size_t count) const {
    Candidate inside_out = in_order(std::span(lines_).first(count));
    std::vector<Line> lines(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(count));
    const auto complex = std::ranges::find_if_not(lines, halves);
    const auto grows = [](const Line& line) { return line.samples.count < line.spectrum.count; };
    if (lines.end() - complex < 2 || std::none_of(complex, lines.end(), grows)) return inside_out;
    complex->shares_axes = false;
    std::reverse(complex, lines.end());
    Candidate outside_in = in_order(lines);
    // Its last and largest passes keep to planes, and so can meet in a cache. No price of one pass sees that.
    constexpr double margin = 1.15;
    return price(outside_in, true, infinity) < margin * price(inside_out, true, infinity) ? outside_in : inside_out;
  }

  /// The convolution along the last line, from its samples to `output`.
  [[nodiscard]] Candidate convolve_last(const LineEnd& output, const Extras& extras) const {
    const Line& line = lines_.back();
    const auto offers = [&](int count) {
      std::vector<Candidate> all;
      for (const Digits& digits : splits(line.length, count)) {
        all.push_back(convolution(line.dimension, digits, line.real, spectrum_table(extras), target_.largest_prime));
        attach_ends(all.back(), line.samples, output);
        if (extras.deferred.spectrum) all.back()[digits.size() - 1].filter_strides = extras.deferred.spectrum->strides;
      }
      return all;
    };
    return best_in_digits(offers, lines_.size() == 1).candidate;
  }

 private:
  struct Priced {
    Candidate candidate{};
    double cost = infinity;
  };

  /// The cheapest way to cut the lines into runs, each done by one rule, by dynamic programming.
  [[nodiscard]] Candidate in_order(std::span<const Line> lines) const {
    std::vector<Priced> from(lines.size() + 1);
    from.back().cost = 0;
    for (std::size_t first = lines.size(); first-- > 0;) {
      for (std::size_t run = 1; run <= std::min(target_.most_axes, lines.size() - first); ++run) {
        auto [own, cost] = best_for(lines.subspan(first, run), first == 0);
        const auto& [rest, rest_cost] = from[first + run];
        if (cost + rest_cost >= from[first].cost) continue;
        own.insert(goes_after(lines[first], own, rest) ? own.begin() : own.end(), rest.begin(), rest.end());
        from[first] = {std::move(own), cost + rest_cost};
      }
    }
    return from.front().candidate;
  }

  [[nodiscard]] Priced best_for(std::span<const Line> run, bool leaves_source) const {
    const int prime = target_.largest_prime;
    if (run.size() == 1)
      return best_in_digits([&](int count) { return candidates_for(run[0], count, prime); }, leaves_source);
    Priced best;
    keep_cheapest(candidates_for(run, prime), leaves_source, best);
    return best;
  }

  /// More digits are tried until they stop helping.
  [[nodiscard]] Priced best_in_digits(const std::function<std::vector<Candidate>(int)>& offers,
                                      bool leaves_source) const {
    Priced best;
    for (int count = 1; true; ++count) {
      const double before = best.cost;
      keep_cheapest(offers(count), leaves_source, best);
      if (before < infinity && best.cost == before) return best;
    }
  }

  void keep_cheapest(std::vector<Candidate> candidates, bool leaves_source, Priced& best) const {
    // The most even split comes first. Its tiles are alike, which suits passes that share a launch, so there a
    // later one must be 4% cheaper.
    const double margin = in_cache_ ? 0.96 : 1;
    for (Candidate& candidate : candidates) {
      if (const double cost = price(candidate, leaves_source, best.cost); cost < margin * best.cost)
        best = {std::move(candidate), cost};
    }
  }

  /// Gives up once the price passes `bound`.
  [[nodiscard]] double price(const Candidate& candidate, bool leaves_source, double bound) const {
    double total = 0;
    Storage from = leaves_source ? source_ : spectrum_;
    for (std::size_t i = 0; i < candidate.size() && total < bound; ++i) {
      const bool is_last = i + 1 == candidate.size();
      ArrayShape shape = from.shape.after(candidate[i]);
      Storage to = spectrum_.has_room_for(shape) ? spectrum_.cut_to(std::move(shape))
                                                 : spectrum_.repacked(std::move(shape), precision_);
      if (!is_last) to.precision = precision_;
      total += target_.cost(place(candidate[i], from, to), {in_cache_ && i > 0, in_cache_ && !is_last});
      from = std::move(to);
    }
    return total;
  }

  const Target& target_;
  bool in_cache_;
  Precision precision_;
  Storage source_;
  Storage spectrum_;
  std::vector<Line> lines_;
};

/// Only the product of a convolution, on the spectrum of `line`.
Sketch multiplication(const Line& line, const Extras& extras) {
  Sketch sketch = pointwise(line.dimension, line.spectrum.count);
  sketch.pass.operation = Operation::convolve;
  sketch.pass.spectrum = Filter{{{line.spectrum.count, line.dimension, 1}}};
  sketch.pass.loops[0].spectrum_stride = 1;
  if (extras.deferred.spectrum) {
    sketch.pass.spectrum = spectrum_table(extras);
    sketch.filter_strides = extras.deferred.spectrum->strides;
  }
  return sketch;
}

/// Gives the filter the other dimensions too, in the order of the data so that both are read in runs.
void spread_filter(Sketch& sketch, const Storage& spectrum, std::size_t dimensions) {
  std::vector<Filter::Digit>& digits = std::get<Filter>(*sketch.pass.spectrum).digits;
  const std::vector<Filter::Digit> own = std::exchange(digits, {});
  sketch.filter_strides.assign(spectrum.strides.size(), 0);
  for (const std::size_t d : spectrum.dimensions_inside_out()) {
    if (d >= dimensions) continue;
    sketch.filter_strides[d] = entry_count(*sketch.pass.spectrum);
    if (d == sketch.dimensions[0]) {
      digits.insert(digits.end(), own.begin(), own.end());
    } else {
      digits.push_back({spectrum.shape.lengths[d], d, 1});
    }
  }
}

/// The outer lines are transformed there and back. So is the last, unless it is smooth and can convolve.
Candidate search_convolution(const Problem& problem, const Extras& extras, const Target& target, Handover handover) {
  const Search there(problem, extras, target, handover, Side::input);
  const Search back(problem, extras, target, handover, Side::output);
  const bool last_convolves = is_smooth(there.lines().back().length, target.largest_prime);
  const std::size_t outer = there.lines().size() - (last_convolves ? 1 : 0);
  Candidate middle = last_convolves ? there.convolve_last(back.lines().back().samples, extras)
                                    : Candidate{multiplication(there.lines().back(), extras)};
  if (!extras.deferred.spectrum)
    spread_filter(middle[middle.size() / 2], there.spectrum(), problem.axes.size() + (extras.many_filters ? 1 : 0));

  Candidate candidate = there.transform(outer);
  for (const Candidate& more : {middle, adjoint(back.transform(outer))})
    candidate.insert(candidate.end(), more.begin(), more.end());
  return candidate;
}

/// Moves what `sketch` stores as it is.
Sketch copy_after(const Sketch& sketch) {
  Sketch copy = pointwise(sketch.dimensions[0], sketch.elements[store_end]);
  const bool real = sketch.pass.ends[store_end].format != Format::complex;
  for (Access& access : copy.pass.ends) access.format = real ? Format::real : Format::complex;
  return copy;
}

}  // namespace

Candidate search(const Problem& problem, const Extras& extras, const Target& target, Handover handover) {
  Candidate candidate;
  double scale = problem.scale;
  Direction direction = problem.direction;
  if (is_convolution(problem.kind)) {
    candidate = search_convolution(problem, extras, target, handover);
    if (extras.deferred.spectrum) {
      direction = extras.deferred.spectrum->direction;
      scale /= std::accumulate(problem.axes.begin(), problem.axes.end(), 1.0, [](double product, const Axis& axis) {
        return product * static_cast<double>(axis.length);
      });
    }
  } else {
    const Search forward(problem, extras, target, handover, problem.kind == Kind::c2r ? Side::output : Side::input);
    candidate = forward.transform(forward.lines().size());
    for (const Line& line : forward.lines()) scale *= line.gain;
  }
  if (candidate.size() == 1 && sides_clash(problem)) candidate.push_back(copy_after(candidate[0]));
  if (problem.kind == Kind::c2r) {
    candidate = adjoint(std::move(candidate));
  } else if (direction == Direction::inverse) {
    for (Sketch& sketch : candidate) sketch.pass.direction = opposite(sketch.pass.direction);
  }
  if ((problem.kind == Kind::c2c || problem.kind == Kind::c2r) && problem.placement == Placement::out_of_place)
    transpose_once(candidate);
  candidate.back().pass.scale = scale;
  return candidate;
}

}  // namespace skipper
