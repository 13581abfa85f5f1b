#include "plan/search.hpp"

#include <limits>
#include <utility>

#include "model/factors.hpp"
#include "plan/buffers.hpp"
#include "plan/cost.hpp"
#include "plan/rules.hpp"

namespace skipper {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Where the problem's spectrum is, or for a convolution would be.
Home spectrum_home(const Problem& problem) {
  Home home = Home::of(problem, spectrum_side(problem.kind));
  if (!is_convolution(problem.kind)) return home;
  Shape shape{home.shape.lengths, false};
  for (std::size_t d = 0; d < problem.axes.size(); ++d) shape.lengths[d] = problem.axes[d].length;
  if (home.shape.real) shape.lengths[problem.axes.size() - 1] = problem.axes.back().length / 2 + 1;
  return home.repacked(shape);
}

/// Finds the trips of a forward, out-of-place transform from side `samples`.
class Search {
 public:
  Search(const Problem& problem, const Extras& extras, const Machine& machine, Meeting meeting, Side samples)
      : machine_(machine),
        meeting_(meeting),
        precision_(computed(problem.precision)),
        largest_prime_(precision_ == Precision::f64 ? machine.largest_prime_f64 : machine.largest_prime_f32),
        source_(Home::of(problem, samples)),
        spectrum_(spectrum_home(problem)),
        lines_(lines_of(problem, extras, samples)) {
    for (Line& line : lines_) {
      line.transposes_last = problem.kind == Kind::c2r;
      line.stays_real = halves(line) && meeting == Meeting::in_least_memory;
    }
    // A halved axis must come first. Axes that are neighbours in memory are those worth doing together.
    std::ranges::stable_sort(
        lines_, {}, [&](const Line& line) { return halves(line) ? -1 : std::abs(spectrum_.strides[line.dimension]); });
  }

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  [[nodiscard]] const Home& spectrum() const { return spectrum_; }
  [[nodiscard]] bool can_convolve_last() const { return is_smooth(lines_.back().length, largest_prime_); }

  /// The cheapest way to cut the first `count` lines into runs, each done by one rule.
  [[nodiscard]] Trips transform(std::size_t count) const {
    const std::size_t max_together = machine_.is_gpu() ? 3 : 1;
    std::vector<Way> from(count + 1);
    from.back().cost = 0;
    for (std::size_t first = count; first-- > 0;) {
      for (std::size_t run = 1; run <= std::min(max_together, count - first); ++run) {
        Way way = best_for_run(first, run);
        const Way& rest = from[first + run];
        // A trip that transposes needs no work memory of its own if it is the one that leaves the input.
        const bool rest_goes_first =
            !halves(lines_[first]) && !rest.trips.empty() && !way.trips.empty() &&
            (lines_[first].transposes_last ? !way.trips.back().keeps_place()
                                           : way.trips[0].keeps_place() && !rest.trips[0].keeps_place());
        way.trips.insert(rest_goes_first ? way.trips.begin() : way.trips.end(), rest.trips.begin(), rest.trips.end());
        way.cost += rest.cost;
        if (way.cost < from[first].cost) from[first] = std::move(way);
      }
    }
    return from.front().trips;
  }

  [[nodiscard]] Trips convolve_last(const Edge& output) const {
    const auto ways = [&](int parts) { return convolution_in_parts(lines_.back(), output, parts, largest_prime_); };
    return best_in_parts(ways, lines_.size() == 1).trips;
  }

 private:
  struct Way {
    Trips trips;
    double cost = infinity;
  };

  static bool halves(const Line& line) { return line.samples.real && !line.spectrum.real; }

  [[nodiscard]] Way best_for_run(std::size_t first, std::size_t count) const {
    if (count == 1)
      return best_in_parts([&](int parts) { return in_parts(lines_[first], parts, largest_prime_); }, first == 0);
    const std::optional<Trips> trips = together(std::span(lines_).subspan(first, count), largest_prime_);
    return trips ? Way{*trips, price(*trips, first == 0, infinity)} : Way{};
  }

  /// More parts are tried until they stop helping.
  template <class Rule>
  [[nodiscard]] Way best_in_parts(const Rule& ways, bool leaves_source) const {
    // The most even split comes first, and its like tiles suit a relay best.
    const double margin = meeting_ == Meeting::in_cache ? 0.96 : 1;
    Way best;
    for (int parts = 1; true; ++parts) {
      const double before = best.cost;
      for (Trips& trips : ways(parts)) {
        if (const double cost = price(trips, leaves_source, best.cost); cost < margin * best.cost)
          best = {std::move(trips), cost};
      }
      if (before < infinity && best.cost == before) return best;
    }
  }

  /// Gives up once the price passes `bound`.
  [[nodiscard]] double price(const Trips& trips, bool leaves_source, double bound) const {
    double total = 0;
    Home from = leaves_source ? source_ : spectrum_;
    for (auto trip = trips.begin(); trip != trips.end() && total < bound; ++trip) {
      Shape shape = from.shape.after(*trip);
      Home to =
          spectrum_.has_room_for(shape) ? spectrum_.cut_to(std::move(shape)) : spectrum_.repacked(std::move(shape));
      if (trip + 1 != trips.end()) to.precision = precision_;
      Pass pass = place(*trip, from, to);
      pass.load.in_cache = meeting_ == Meeting::in_cache && trip != trips.begin();
      pass.store.in_cache = meeting_ == Meeting::in_cache && trip + 1 != trips.end();
      if (machine_.is_gpu()) choose_tiles(pass, precision_, machine_);
      total += (machine_.is_gpu() ? gpu_cost : cpu_cost)(pass, precision_, machine_);
      from = std::move(to);
    }
    return total;
  }

  const Machine& machine_;
  Meeting meeting_;
  Precision precision_;
  int largest_prime_;
  Home source_;
  Home spectrum_;
  std::vector<Line> lines_;
};

/// Gives the filter's table the other dimensions too, in the order of the data so that both are read in runs.
void spread_filter(Trip& trip, const Home& spectrum, std::size_t dimensions) {
  Table& table = *trip.pass.spectrum;
  const std::vector<int64_t> own = std::exchange(table.factors, {});
  trip.filter_strides.assign(spectrum.strides.size(), 0);
  table.length = 1;
  for (const std::size_t d : spectrum.dimensions_inside_out()) {
    if (d >= dimensions) continue;
    trip.filter_strides[d] = table.length;
    const auto digits =
        d == trip.dimensions[0] ? own : std::vector{spectrum.shape.lengths[d], static_cast<int64_t>(d), int64_t{1}};
    for (std::size_t i = 0; i < digits.size(); i += 3) table.length *= digits[i];
    table.factors.insert(table.factors.end(), digits.begin(), digits.end());
  }
}

/// The last line goes there and back around its multiplication, in one trip if it fits on chip.
Trips convolution_trips(const Problem& problem, const Extras& extras, const Machine& machine, Meeting meeting) {
  const Search there(problem, extras, machine, meeting, Side::input);
  const Search back(problem, extras, machine, meeting, Side::output);
  const std::size_t outer = there.lines().size() - (there.can_convolve_last() ? 1 : 0);
  Trips middle = there.can_convolve_last() ? there.convolve_last(back.lines().back().samples)
                                           : Trips{multiplication(there.lines().back())};
  spread_filter(middle[middle.size() / 2], there.spectrum(), problem.axes.size() + (extras.many_filters ? 1 : 0));

  Trips trips = there.transform(outer);
  for (const Trips& more : {middle, adjoint(back.transform(outer))})
    trips.insert(trips.end(), more.begin(), more.end());
  return trips;
}

}  // namespace

Trips best_trips(const Problem& problem, const Extras& extras, const Machine& machine, Meeting meeting) {
  Trips trips;
  double scale = problem.scale;
  if (is_convolution(problem.kind)) {
    trips = convolution_trips(problem, extras, machine, meeting);
  } else {
    const Search search(problem, extras, machine, meeting, problem.kind == Kind::c2r ? Side::output : Side::input);
    trips = search.transform(search.lines().size());
    for (const Line& line : search.lines()) scale *= line.gain;
  }
  if (trips.size() == 1 && sides_clash(problem)) trips.push_back(copy_after(trips[0]));
  if (problem.kind == Kind::c2r) {
    trips = adjoint(std::move(trips));
  } else if (problem.direction == Direction::inverse) {
    for (Trip& trip : trips) trip.pass.direction = opposite(trip.pass.direction);
  }
  if ((problem.kind == Kind::c2c || problem.kind == Kind::c2r) && problem.placement == Placement::out_of_place)
    transpose_once(trips);
  trips.back().pass.scale = scale;
  return trips;
}

}  // namespace skipper
