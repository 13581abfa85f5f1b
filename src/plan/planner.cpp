#include "plan/planner.hpp"

#include <limits>

#include "model/validate.hpp"
#include "plan/buffers.hpp"
#include "plan/cost.hpp"
#include "plan/relays.hpp"
#include "plan/rules.hpp"

namespace skipper {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Finds the trips of the forward, out-of-place problem.
class Search {
 public:
  Search(const Problem& problem, const Machine& machine)
      : machine_(machine),
        precision_(computed(problem.precision)),
        largest_prime_(precision_ == Precision::f64 ? machine.largest_prime_f64 : machine.largest_prime_f32),
        source_(Home::of(problem, problem.kind == Kind::c2r ? Side::output : Side::input)),
        spectrum_(Home::of(problem, spectrum_side(problem.kind))) {
    for (std::size_t d = 0; d < problem.axes.size(); ++d) {
      const bool last = d + 1 == problem.axes.size();
      const bool real = problem.kind != Kind::c2c && last;
      if (problem.axes[d].length > 1 || real || (last && lines_.empty()))
        lines_.push_back({d, problem.axes[d].length, real});
    }
    // The real axis must come first. Axes that are neighbours in memory are those worth doing together.
    std::ranges::stable_sort(lines_, {}, [&](const Line& line) {
      return line.real ? -1 : std::abs(spectrum_.extents[line.dimension].stride);
    });
  }

  /// The cheapest way to cut the lines into runs, each done by one rule.
  [[nodiscard]] Trips best_trips() const {
    const std::size_t max_together = machine_.is_gpu() ? 3 : 1;
    std::vector<Way> from(lines_.size() + 1);
    from.back().cost = 0;
    for (std::size_t first = lines_.size(); first-- > 0;) {
      for (std::size_t count = 1; count <= std::min(max_together, lines_.size() - first); ++count) {
        Way way = best_for_run(first, count);
        const Way& rest = from[first + count];
        // A trip that transposes needs no work memory if it is the one that leaves the input.
        const bool rest_goes_first = !lines_[first].real && !rest.trips.empty() && !rest.trips[0].keeps_place();
        way.trips.insert(rest_goes_first ? way.trips.begin() : way.trips.end(), rest.trips.begin(), rest.trips.end());
        way.cost += rest.cost;
        if (way.cost < from[first].cost) from[first] = std::move(way);
      }
    }
    return from.front().trips;
  }

 private:
  struct Way {
    Trips trips;
    double cost = infinity;
  };

  [[nodiscard]] Way best_for_run(std::size_t first, std::size_t count) const {
    Way best;
    const auto consider = [&](Trips& trips) {
      if (const double cost = price(trips, first == 0, best.cost); cost < best.cost) best = {std::move(trips), cost};
    };
    if (count > 1) {
      if (auto trips = together(std::span(lines_).subspan(first, count), largest_prime_)) consider(*trips);
      return best;
    }
    // More parts are tried until they stop helping.
    for (int parts = 1; true; ++parts) {
      const double before = best.cost;
      for (Trips& trips : in_parts(lines_[first], parts, largest_prime_)) consider(trips);
      if (before < infinity && best.cost == before) return best;
    }
  }

  /// Gives up once the price passes `bound`.
  [[nodiscard]] double price(const Trips& trips, bool leaves_source, double bound) const {
    double total = 0;
    Home from = leaves_source ? source_ : spectrum_;
    for (auto trip = trips.begin(); trip != trips.end() && total < bound; ++trip) {
      const std::size_t dimension = trip->dimensions[0];
      const bool fits = trip->store_length == spectrum_.extents[dimension].length;
      Home to = fits ? spectrum_ : spectrum_.repacked(dimension, trip->store_length);
      if (trip + 1 != trips.end()) to.precision = precision_;
      Pass pass = place(*trip, from, to);
      if (machine_.is_gpu()) choose_tiles(pass, precision_, machine_, false);
      total += (machine_.is_gpu() ? gpu_cost : cpu_cost)(pass, precision_, machine_);
      from = std::move(to);
    }
    return total;
  }

  const Machine& machine_;
  Precision precision_;
  int largest_prime_;
  Home source_;
  Home spectrum_;
  std::vector<Line> lines_;
};

/// Whether the schedule is one pass over a batch of whole rows, planes or cubes.
bool is_plain_batch(const Schedule& schedule) {
  const Pass& pass = schedule.passes[0];
  return schedule.passes.size() == 1 && pass.loops.size() == 1 &&
         std::ranges::all_of(pass.axes, [&](const Dimension& axis) {
           return std::abs(axis.load_stride) <= std::abs(pass.loops[0].load_stride);
         });
}

/// The trips that `part` of the machine is best at, for the problem's own direction and scale.
Trips trips_for(const Problem& problem, const Machine& part) {
  Trips trips = Search(problem, part).best_trips();
  if (trips.size() == 1 && is_shifted(problem)) trips.push_back(copy(trips[0].dimensions[0], trips[0].store_length));
  if (problem.kind == Kind::c2r) {
    trips = adjoint(std::move(trips));
  } else if (problem.direction == Direction::inverse) {
    for (Trip& trip : trips) trip.pass.direction = opposite(trip.pass.direction);
  }
  trips.back().pass.scale = problem.scale;
  return trips;
}

/// The schedule, and on a GPU its cost.
std::pair<Schedule, double> schedule_of(const Problem& problem, const Trips& trips, const Machine& machine,
                                        FusedCallbacks callbacks, const Tuning& tuning) {
  Schedule schedule = assign_buffers(problem, trips, callbacks);
  if (!machine.is_gpu()) return {std::move(schedule), 0};
  for (Pass& pass : schedule.passes) {
    choose_tiles(pass, schedule.precision, machine, is_plain_batch(schedule));
    fill_tile(pass, tuning.tile_bytes, schedule.precision, machine);
  }
  const double cost = join_relays(schedule, problem, machine, tuning);
  return {std::move(schedule), cost};
}

Machine capped(Machine machine, const Tuning& tuning) {
  constexpr int64_t least_block_bytes = 16 << 10;
  if (tuning.block_bytes >= least_block_bytes) machine.block_bytes = std::min(machine.block_bytes, tuning.block_bytes);
  if (tuning.cluster_blocks > 0) machine.cluster_blocks = std::min(machine.cluster_blocks, tuning.cluster_blocks);
  machine.has_relays &= tuning.relays != Tuning::Relays::never;
  return machine;
}

}  // namespace

Schedule plan(const Problem& given, const Machine& whole_machine, FusedCallbacks callbacks, const Tuning& tuning) {
  const Problem problem = normalised(given);
  const Machine machine = capped(whole_machine, tuning);
  const auto cost_of = [&](const Trips& trips) { return schedule_of(problem, trips, machine, {}, tuning).second; };
  Trips trips = trips_for(problem, machine);
  if (may_gain_from_relays(problem, machine)) {
    // More and smaller trips may be cheaper if they can meet in the cache.
    if (Trips smaller = trips_for(problem, relay_machine(machine)); cost_of(smaller) < cost_of(trips))
      trips = std::move(smaller);
  }
  return schedule_of(problem, trips, machine, callbacks, tuning).first;
}

}  // namespace skipper
