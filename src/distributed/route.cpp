#include "distributed/route.hpp"

#include <bit>
#include <map>
#include <set>
#include <span>

namespace skipper::distributed {
namespace {

/// How much more than is needed the fullest device may hold: to save an exchange, to exchange with fewer peers, and to
/// cut fewer dimensions.
constexpr double slack_for_exchange = 1.5;
constexpr double slack_for_peers = 1.25;
constexpr double slack_for_cuts = 1.1;

/// The share of all elements that the fullest device has.
double load_of(const Decomposition& decomposition) {
  std::map<Place, int64_t> counts;
  int64_t total = 0;
  int64_t most = 0;
  for (const Subdomain& subdomain : decomposition) {
    total += subdomain.box.count();
    most = std::max(most, counts[subdomain.place] += subdomain.box.count());
  }
  return 1.0 * most / total;
}

struct Grid {
  Index parts;
  int64_t largest;
};

/// At most `count` parts, cut along `dimensions` and by preference along the first of them.
Grid best_grid(const Box& box, std::span<const std::size_t> dimensions, int64_t count) {
  if (dimensions.empty()) return {Index(box.dimensions(), 1), box.count()};
  const std::size_t d = dimensions[0];
  Grid best{{}, 0};
  // Of the numbers that leave the same count to the other dimensions, only the largest is worth trying.
  for (int64_t parts = std::min(count, box.length(d)); parts > 0; parts = count / (count / parts + 1)) {
    Grid grid = best_grid(box.part(d, parts, 0), dimensions.subspan(1), count / parts);
    grid.parts[d] = parts;
    if (best.largest == 0 || grid.largest * slack_for_cuts < best.largest) best = std::move(grid);
  }
  return best;
}

/// The longer side along each dimension, but for a halved axis: only its spectrum is ever cut between the ends.
Box middle_box(const Space& space) {
  Box all = space.box(space.kind == Kind::c2r ? Side::input : Side::output);
  for (std::size_t d = 0; d < all.dimensions(); ++d) {
    if (bit(d) != space.halved) all.upper[d] = std::max(space.input[d], space.output[d]);
  }
  return all;
}

/// Makes the decompositions between `source`, where a real transform would begin, and `target`.
class RouteSearch {
 public:
  RouteSearch(const Space& space, const Stop& source, const Stop& target)
      : space_(space), all_(middle_box(space)), source_(source), target_(target) {
    std::set<Place> places;
    for (const Stop* stop : {&source, &target}) {
      for (const Subdomain& subdomain : stop->subdomains) places.insert(subdomain.place);
    }
    places_.assign(places.begin(), places.end());
  }

  [[nodiscard]] Route find() const {
    Mask missing = space_.axes & ~(source_.whole | target_.whole);
    // Nothing can be transformed before the halved axis is.
    if (space_.halved & ~source_.whole) {
      missing = space_.axes & ~target_.whole;
      if (missing != 0) missing |= space_.halved;
    }
    const double ends_load = std::max(load_of(source_.subdomains), load_of(target_.subdomains));
    Route middles;
    while (missing != 0) {
      const Stop& previous = middles.empty() ? source_ : middles.back();
      Mask whole = std::bit_floor(missing);
      Decomposition subdomains = regroup(previous, whole);
      const double allowed = slack_for_exchange * std::max(load_of(subdomains), ends_load);
      for (Mask axis = whole >> 1; axis != 0; axis >>= 1) {
        if (!(missing & axis)) continue;
        if (Decomposition wider = regroup(previous, whole | axis); load_of(wider) <= allowed) {
          subdomains = std::move(wider);
          whole |= axis;
        }
      }
      missing &= ~middles.emplace_back(std::move(subdomains), all_).whole;
    }
    return middles;
  }

 private:
  /// A decomposition that keeps the dimensions in `whole` uncut. Where the old subdomains line up in columns along
  /// those, the owners of each column share it out anew, and so exchange among themselves alone.
  [[nodiscard]] Decomposition regroup(const Stop& stop, Mask whole) const {
    Decomposition everyone;
    share_out(all_, places_, whole, everyone);

    std::map<Box, std::vector<Place>> columns;
    for (const Subdomain& subdomain : stop.subdomains) {
      Box column = stop.box(subdomain, all_);
      if (column.count() == 0) continue;
      for (std::size_t d = 0; d < all_.dimensions(); ++d) {
        if (whole & bit(d)) std::tie(column.lower[d], column.upper[d]) = std::pair{0, all_.upper[d]};
      }
      std::vector<Place>& owners = columns[column];
      if (owners.empty() || owners.back() != subdomain.place) owners.push_back(subdomain.place);
    }
    Decomposition by_column;
    int64_t left = all_.count();
    for (const auto& [column, owners] : columns) {
      if ((left -= column.count()) < 0) return everyone;  // The columns overlap.
      share_out(column, owners, whole, by_column);
    }
    return load_of(by_column) <= slack_for_peers * load_of(everyone) ? by_column : everyone;
  }

  void share_out(const Box& box, const std::vector<Place>& owners, Mask whole, Decomposition& decomposition) const {
    std::vector<std::size_t> free;
    for (std::size_t d = 0; d < box.dimensions(); ++d) {
      if (!(whole & bit(d))) free.push_back(d);
    }
    // The three longest bound the search. A cut that the target has too need not be undone, so those come first.
    std::ranges::stable_sort(free, {}, [&](std::size_t d) { return -box.length(d); });
    free.resize(std::min<std::size_t>(free.size(), 3));
    std::ranges::sort(free, {}, [&](std::size_t d) { return std::pair{(target_.whole & bit(d)) != 0, d}; });
    const Index grid = best_grid(box, free, std::ssize(owners)).parts;
    const int64_t parts = Box{Index(grid.size()), grid}.count();
    for (int64_t i = 0; i < parts; ++i) decomposition.push_back({box.part(grid, i), owners[i]});
  }

  const Space& space_;
  const Box all_;
  const Stop& source_;
  const Stop& target_;
  std::vector<Place> places_;
};

/// Each axis goes to the first stop that has it whole. A halved axis comes before all others, or for c2r after them.
void assign_axes(const Space& space, Route& route) {
  Mask left = space.axes;
  for (Stop& stop : route) {
    stop.axes = stop.whole & left;
    if (space.kind == Kind::r2c && (left & space.halved & ~stop.whole)) stop.axes = 0;
    if (space.kind == Kind::c2r && stop.axes != left) stop.axes &= ~space.halved;
    left &= ~stop.axes;
  }
  const auto idle = [](const Stop& stop) { return stop.axes == 0; };
  route.erase(std::remove_if(route.begin() + 1, route.end() - 1, idle), route.end() - 1);

  // A stop with several axes leaves one that the next has whole too for the transform that unpacks there.
  for (auto stop = route.begin(); stop + 1 != route.end(); ++stop) {
    Mask movable = std::popcount(stop->axes) > 1 ? stop->axes & stop[1].whole : 0;
    if (space.kind == Kind::r2c) movable &= ~space.halved;
    if (space.kind == Kind::c2r && (stop->axes & space.halved)) movable &= space.halved;
    stop[1].on_arrival = std::bit_floor(movable);
    stop->axes &= ~stop[1].on_arrival;
  }
}

}  // namespace

Stop::Stop(Decomposition subdomains, Box all)
    : subdomains(std::move(subdomains)), all(std::move(all)), whole(whole_dimensions(this->subdomains, this->all)) {}

Box Stop::box(const Subdomain& subdomain, const Box& now) const {
  Box box = subdomain.box;
  for (std::size_t d = 0; d < box.dimensions(); ++d) {
    if (now.upper[d] == all.upper[d]) continue;
    for (int64_t* bound : {&box.lower[d], &box.upper[d]}) {
      *bound = static_cast<int64_t>(__int128{*bound} * now.upper[d] / all.upper[d]);
    }
  }
  return box;
}

Route find_route(const Space& space, const Decomposition& input, const Decomposition& output) {
  Stop first(input, space.box(Side::input));
  Stop last(output, space.box(Side::output));
  const auto stays = [&](const Subdomain& from, const Subdomain& to) {
    return from.place == to.place && first.box(from, last.all) == to.box;
  };
  if ((space.axes & ~first.whole) == 0 && std::ranges::equal(input, output, stays)) {
    first.axes = space.axes;
    return {first};
  }
  // Complex to real is real to complex backwards.
  const bool backwards = space.kind == Kind::c2r;
  Route route = RouteSearch(space, backwards ? last : first, backwards ? first : last).find();
  if (backwards) std::ranges::reverse(route);
  route.insert(route.begin(), std::move(first));
  route.push_back(std::move(last));
  assign_axes(space, route);
  return route;
}

}  // namespace skipper::distributed
