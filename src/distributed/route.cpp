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
double load_of(const Tiling& tiling) {
  std::map<Place, int64_t> counts;
  int64_t total = 0;
  int64_t most = 0;
  for (const Tile& tile : tiling) {
    total += tile.box.count();
    most = std::max(most, counts[tile.place] += tile.box.count());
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

/// Makes the tilings between `source`, where a real transform would begin, and `target`.
class Middles {
 public:
  Middles(const Space& space, const Stage& source, const Stage& target)
      : space_(space), all_(middle_box(space)), source_(source), target_(target) {
    std::set<Place> places;
    for (const Stage* stage : {&source, &target}) {
      for (const Tile& tile : stage->tiles) places.insert(tile.place);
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
    const double ends_load = std::max(load_of(source_.tiles), load_of(target_.tiles));
    Route middles;
    while (missing != 0) {
      const Stage& previous = middles.empty() ? source_ : middles.back();
      Mask whole = std::bit_floor(missing);
      Tiling tiles = regroup(previous, whole);
      const double allowed = slack_for_exchange * std::max(load_of(tiles), ends_load);
      for (Mask axis = whole >> 1; axis != 0; axis >>= 1) {
        if (!(missing & axis)) continue;
        if (Tiling wider = regroup(previous, whole | axis); load_of(wider) <= allowed) {
          tiles = std::move(wider);
          whole |= axis;
        }
      }
      missing &= ~middles.emplace_back(std::move(tiles), all_).whole;
    }
    return middles;
  }

 private:
  /// A tiling that keeps the dimensions in `whole` uncut. Where the old tiles line up in columns along those, the
  /// owners of each column share it out anew, and so exchange among themselves alone.
  [[nodiscard]] Tiling regroup(const Stage& stage, Mask whole) const {
    Tiling everyone;
    share_out(all_, places_, whole, everyone);

    std::map<Box, std::vector<Place>> columns;
    for (const Tile& tile : stage.tiles) {
      Box column = stage.box(tile, all_);
      if (column.count() == 0) continue;
      for (std::size_t d = 0; d < all_.dimensions(); ++d) {
        if (whole & bit(d)) std::tie(column.lower[d], column.upper[d]) = std::pair{0, all_.upper[d]};
      }
      std::vector<Place>& owners = columns[column];
      if (owners.empty() || owners.back() != tile.place) owners.push_back(tile.place);
    }
    Tiling by_column;
    int64_t left = all_.count();
    for (const auto& [column, owners] : columns) {
      if ((left -= column.count()) < 0) return everyone;  // The columns overlap.
      share_out(column, owners, whole, by_column);
    }
    return load_of(by_column) <= slack_for_peers * load_of(everyone) ? by_column : everyone;
  }

  void share_out(const Box& box, const std::vector<Place>& owners, Mask whole, Tiling& tiling) const {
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
    for (int64_t i = 0; i < parts; ++i) tiling.push_back({box.part(grid, i), owners[i]});
  }

  const Space& space_;
  const Box all_;
  const Stage& source_;
  const Stage& target_;
  std::vector<Place> places_;
};

/// Each axis goes to the first stage that has it whole. A halved axis comes before all others, or for c2r after them.
void assign_axes(const Space& space, Route& route) {
  Mask left = space.axes;
  for (Stage& stage : route) {
    stage.axes = stage.whole & left;
    if (space.kind == Kind::r2c && (left & space.halved & ~stage.whole)) stage.axes = 0;
    if (space.kind == Kind::c2r && stage.axes != left) stage.axes &= ~space.halved;
    left &= ~stage.axes;
  }
  const auto idle = [](const Stage& stage) { return stage.axes == 0; };
  route.erase(std::remove_if(route.begin() + 1, route.end() - 1, idle), route.end() - 1);

  // A stage with several axes leaves one that the next has whole too for the trip that unpacks there.
  for (auto stage = route.begin(); stage + 1 != route.end(); ++stage) {
    Mask movable = std::popcount(stage->axes) > 1 ? stage->axes & stage[1].whole : 0;
    if (space.kind == Kind::r2c) movable &= ~space.halved;
    if (space.kind == Kind::c2r && (stage->axes & space.halved)) movable &= space.halved;
    stage[1].on_arrival = std::bit_floor(movable);
    stage->axes &= ~stage[1].on_arrival;
  }
}

}  // namespace

Stage::Stage(Tiling tiles, Box all)
    : tiles(std::move(tiles)), all(std::move(all)), whole(whole_dimensions(this->tiles, this->all)) {}

Box Stage::box(const Tile& tile, const Box& now) const {
  Box box = tile.box;
  for (std::size_t d = 0; d < box.dimensions(); ++d) {
    if (now.upper[d] == all.upper[d]) continue;
    for (int64_t* bound : {&box.lower[d], &box.upper[d]}) {
      *bound = static_cast<int64_t>(__int128{*bound} * now.upper[d] / all.upper[d]);
    }
  }
  return box;
}

Route find_route(const Space& space, const Tiling& input, const Tiling& output) {
  Stage first(input, space.box(Side::input));
  Stage last(output, space.box(Side::output));
  const auto stays = [&](const Tile& from, const Tile& to) {
    return from.place == to.place && first.box(from, last.all) == to.box;
  };
  if ((space.axes & ~first.whole) == 0 && std::ranges::equal(input, output, stays)) {
    first.axes = space.axes;
    return {first};
  }
  // Complex to real is real to complex backwards.
  const bool backwards = space.kind == Kind::c2r;
  Route route = Middles(space, backwards ? last : first, backwards ? first : last).find();
  if (backwards) std::ranges::reverse(route);
  route.insert(route.begin(), std::move(first));
  route.push_back(std::move(last));
  assign_axes(space, route);
  return route;
}

}  // namespace skipper::distributed
