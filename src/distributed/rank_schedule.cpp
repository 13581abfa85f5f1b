#include "distributed/rank_schedule.hpp"

#include <numeric>
#include <optional>
#include <utility>

#include "distributed/all_to_all.hpp"
#include "distributed/view.hpp"
#include "model/factors.hpp"
#include "model/overlap.hpp"

namespace skipper::distributed {
namespace {

constexpr int64_t alignment_bytes = 256;
constexpr int64_t most_last_slices = 8;

using Order = std::vector<std::size_t>;
/// Where this rank's subdomains of a stop lie, by their number in it.
using Views = std::map<std::size_t, View>;

class Builder {
 public:
  Builder(const Task& task, const Route& route, int rank)
      : task_(task),
        space_(task.problem),
        route_(route),
        rank_(rank),
        in_place_(task.problem.placement == Placement::in_place) {
    for (const Stop& stop : route) {
      for (const Subdomain& subdomain : stop.subdomains) {
        if (is_mine(subdomain)) schedule_.work.try_emplace(subdomain.place.device);
      }
    }
    views_ = bricks(Side::input);
    for (std::size_t stop = 0; stop + 1 < route.size(); ++stop) exchange(stop);
    for (Phase& phase : schedule_.phases) {
      for (Round& round : phase) {
        join_steps(round.before);
        join_steps(round.after);
      }
    }
    finish();
  }

  RankSchedule take() && { return std::move(schedule_); }

 private:
  [[nodiscard]] bool is_mine(const Subdomain& subdomain) const { return subdomain.place.rank == rank_; }
  [[nodiscard]] const Decomposition& decomposition(Side side) const {
    return side == Side::input ? task_.input : task_.output;
  }

  [[nodiscard]] Step step(const Box& box, const View& from, const View& to, Mask done, Mask axes = 0) const {
    return make_step(task_, space_, box, from, to, done, axes);
  }

  [[nodiscard]] Views bricks(Side side) const {
    const Array array = array_of(task_.problem, side);
    Views views;
    for (std::size_t i = 0; i < decomposition(side).size(); ++i) {
      const Subdomain& subdomain = decomposition(side)[i];
      if (!is_mine(subdomain)) continue;
      const Address start{side == Side::input ? Region::input : Region::output, subdomain.brick};
      views[i] = {subdomain.place.device,
                  start,
                  subdomain.box.lower,
                  subdomain.strides,
                  precision_of(task_.problem, side),
                  array.real,
                  array.planar};
    }
    return views;
  }

  [[nodiscard]] int64_t bytes_of(const Box& box, Mask done) const { return box.count() * space_.element_bytes(done); }

  /// Packed room in a region, after what was taken since it was last cleared.
  View take(Region region, int device, const Box& box, const Order& order, Mask done) {
    int64_t& used = used_[{region, device}];
    const Address start{region, device, used};
    used += round_up(bytes_of(box, done), alignment_bytes);
    int64_t& size = schedule_.work[device][static_cast<int>(region)];
    size = std::max(size, used);
    return {device, start, box.lower, packed_strides(box, order), space_.precision, space_.is_real(done)};
  }

  /// The size of a brick that has no gaps, and otherwise 0. Such a one may hold anything until the last stop.
  [[nodiscard]] static int64_t solid_bytes(const Box& box, const View& view) {
    Order order(box.dimensions());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater{}, [&](std::size_t d) { return view.strides[d]; });
    return view.is_packed(box, order) ? box.count() * view.element_bytes() : 0;
  }

  [[nodiscard]] std::optional<Address> spare_brick(int device, int64_t bytes) const {
    if (task_.has_load || task_.has_store || bytes == 0) return {};
    for (const Side side : {Side::output, Side::input}) {
      if (side == Side::input && !in_place_) break;
      for (const auto& [index, view] : bricks(side)) {
        if (view.device == device && solid_bytes(decomposition(side)[index].box, view) >= bytes) return view.start;
      }
    }
    return {};
  }

  /// In place, a real row with room for its half spectrum can receive that, if the padding is part of the input.
  [[nodiscard]] std::optional<Views> padded_rows(Mask done) const {
    const Box now = space_.box(done);
    if (!in_place_ || task_.has_load || space_.kind != Kind::c2r || now != space_.box(space_.axes & ~space_.halved) ||
        now.upper.back() != space_.output.back() / 2 + 1) {
      return {};
    }
    std::map<int, int64_t> room;
    for (const auto& [index, view] : bricks(Side::input))
      room[view.start.index] = solid_bytes(task_.input[index].box, view);
    Views views = bricks(Side::output);
    for (auto& [index, view] : views) {
      const Box box = route_.back().box(task_.output[index], now);
      if (room[view.start.index] < bytes_of(box, done)) return {};
      const Index spectrum = packed_strides(box);
      Index padded = spectrum;
      std::for_each(padded.begin(), padded.end() - 1, [](int64_t& stride) { stride *= 2; });
      if (!view.has_strides(task_.output[index].box, padded)) return {};
      view.strides = spectrum;
      view.real = false;
    }
    return views;
  }

  /// Stops take turns between work memory and the caller's bricks, so that most routes need room for only one.
  Views place_stop(std::size_t index, const Order& order, Mask done) {
    const Stop& stop = route_[index];
    const std::size_t last = route_.size() - 1;
    // Whether the last transforms leave the data in the shape that they find it in.
    const Mask before_last = space_.axes & ~route_.back().axes;
    const bool fits_output = !(route_.back().axes & space_.halved) && space_.box(before_last) == route_.back().all;
    const bool callers_turn = in_place_ ? index % 2 == 0 : (last - index) % 2 == (fits_output ? 0 : 1);
    if (callers_turn && index == last && !task_.has_store) {
      if (fits_output) return bricks(Side::output);
      if (auto views = padded_rows(done)) return std::move(*views);
    }

    std::map<int, std::vector<std::size_t>> by_device;
    for (std::size_t i = 0; i < stop.subdomains.size(); ++i) {
      if (is_mine(stop.subdomains[i])) by_device[stop.subdomains[i].place.device].push_back(i);
    }
    used_.clear();
    Views views;
    for (const auto& [device, subdomains] : by_device) {
      for (const std::size_t i : subdomains) {
        const Box box = stop.box(stop.subdomains[i], space_.box(done));
        const bool may_borrow = callers_turn && index != last && i == subdomains[0];
        if (const auto spare = may_borrow ? spare_brick(device, bytes_of(box, done)) : std::nullopt) {
          views[i] = {device, *spare, box.lower, packed_strides(box, order), space_.precision, space_.is_real(done)};
        } else {
          views[i] = take(index % 2 == 0 ? Region::even_stop : Region::odd_stop, device, box, order, done);
        }
      }
    }
    return views;
  }

  /// One box's way from a subdomain to one of the next stop. A view is null on another rank.
  struct Piece {
    Box box;
    const View* source;
    const View* destination;
    int peer;
  };

  void move(const Piece& piece, Mask on_arrival, const Order& order, Region ring, Round& round) {
    const auto& [box, source, destination, peer] = piece;
    if (source && destination && source->device == destination->device) {
      return round.before.push_back(step(box, *source, *destination, done_, on_arrival));
    }
    Address from{};
    Address to{};
    if (source && source->is_packed(box, order)) {
      from = source->address_of(box);
    } else if (source) {
      from = round.before.emplace_back(step(box, *source, take(ring, source->device, box, order, done_), done_)).to;
    }
    if (destination && on_arrival == 0 && destination->is_packed(box, order)) {
      to = destination->address_of(box);
    } else if (destination) {
      const View landing = take(ring, destination->device, box, order, done_);
      to = round.after.emplace_back(step(box, landing, *destination, done_, on_arrival)).from;
    }
    const int64_t bytes = bytes_of(box, done_);
    if (source && destination) return round.copies.push_back({source->device, destination->device, from, to, bytes});
    source ? round.sends.push_back({source->device, from, bytes, peer})
           : round.receives.push_back({destination->device, to, bytes, peer});
  }

  /// Transforms a stop slice by slice, and moves each slice to the next stop.
  void exchange(std::size_t index) {
    const Stop& from = route_[index];
    const Stop& to = route_[index + 1];
    const Mask done_before = std::exchange(done_, done_ | from.axes);
    const AllToAll all_to_all(task_, space_, route_, index, done_);
    Views next = place_stop(index + 1, all_to_all.order(), done_ | to.on_arrival);
    const bool converts = task_.has_load || precision_of(task_.problem, Side::input) != space_.precision;
    const bool computes = from.axes != 0 || (index == 0 && converts);

    const Box now = space_.box(done_);
    std::vector<Box> targets;
    for (const Subdomain& subdomain : to.subdomains) targets.push_back(to.box(subdomain, now));
    std::map<std::size_t, std::vector<std::size_t>> receivers;
    for (std::size_t i = 0; i < from.subdomains.size(); ++i) {
      const Box box = from.box(from.subdomains[i], now);
      const auto consider = [&](std::size_t j) {
        if (box.meets(targets[j])) receivers[i].push_back(j);
      };
      if (is_mine(from.subdomains[i])) {
        for (std::size_t j = 0; j < targets.size(); ++j) consider(j);
      } else {
        for (const auto& view : next) consider(view.first);
      }
    }

    Phase& phase = schedule_.phases.emplace_back(all_to_all.rounds());
    for (int64_t r = 0; r < all_to_all.rounds(); ++r) {
      const Region ring = r % 2 == 0 ? Region::even_round : Region::odd_round;
      used_.clear();
      for (const auto& [i, partners] : receivers) {
        const Subdomain& sender = from.subdomains[i];
        const Box slice = all_to_all.slice(from.box(sender, now), r);
        if (slice.count() == 0) continue;
        const View* source = is_mine(sender) ? &views_.at(i) : nullptr;
        View computed;
        if (source && computes) {
          computed = take(ring, source->device, slice, all_to_all.order(), done_);
          phase[r].before.push_back(step(slice, *source, computed, done_before, from.axes));
          source = &computed;
        }
        for (const std::size_t j : partners) {
          if (!slice.meets(targets[j])) continue;
          const View* destination = is_mine(to.subdomains[j]) ? &next.at(j) : nullptr;
          const int peer = (source ? to.subdomains[j] : sender).place.rank;
          move({slice.common(targets[j]), source, destination, peer}, to.on_arrival, all_to_all.order(), ring,
               phase[r]);
        }
      }
    }
    views_ = std::move(next);
    done_ |= to.on_arrival;
  }

  /// A long transform may need work memory as large as its data, so after an exchange a large brick is done in slices.
  /// They keep rows whole. A store callback's offsets count from the start of its step, so it gets a single one.
  [[nodiscard]] std::vector<Box> last_slices(const Box& box, const View& view) const {
    std::optional<std::size_t> cut;
    for (std::size_t d = 0; d < box.dimensions(); ++d) {
      if ((route_.back().axes & bit(d)) || std::abs(view.strides[d]) == 1) continue;
      if (!cut || box.length(d) > box.length(*cut)) cut = d;
    }
    if (!cut || route_.size() == 1 || task_.has_store) return {box};
    const int64_t wanted = std::clamp<int64_t>(bytes_of(box, done_) / 4 / task_.round_bytes, 1, most_last_slices);
    const int64_t count = std::min(wanted, box.length(*cut));
    std::vector<Box> slices(count);
    for (int64_t i = 0; i < count; ++i) slices[i] = box.part(*cut, count, i);
    return slices;
  }

  /// The last stop's transforms, into the output.
  void finish() {
    std::vector<Step>& steps = schedule_.phases.emplace_back(1)[0].before;
    const Mask axes = route_.back().axes;
    const Views output = bricks(Side::output);
    for (const auto& [i, view] : output) {
      if (axes == 0 && views_[i].start == view.start) continue;
      for (const Box& box : last_slices(task_.output[i].box, view)) {
        steps.push_back(step(box, views_[i], view, done_, axes));
      }
    }
    if (route_.size() > 1 || !in_place_) return;

    for (Step& step : steps) step.problem.placement = Placement::in_place;
    if (std::ranges::all_of(steps, works_in_place)) return;
    // The layouts differ, so all of the input is read before any of the output is written.
    steps.clear();
    std::vector<Step> copies;
    for (const auto& [i, view] : output) {
      const Box& box = task_.output[i].box;
      const View result = take(Region::even_stop, view.device, box, {}, axes);
      steps.push_back(step(box, views_[i], result, 0, axes));
      copies.push_back(step(box, result, view, axes));
    }
    steps.insert(steps.end(), copies.begin(), copies.end());
  }

  static bool works_in_place(const Step& step) {
    return step.from.index == step.to.index && sides_coincide(step.problem);
  }

  const Task& task_;
  const Space space_;
  const Route& route_;
  const int rank_;
  const bool in_place_;

  RankSchedule schedule_;
  /// Where the data is, and which axes are done, at the end of what has been built.
  Views views_;
  Mask done_ = 0;
  std::map<std::pair<Region, int>, int64_t> used_;
};

}  // namespace

RankSchedule make_rank_schedule(const Task& task, const Route& route, int rank) {
  return Builder(task, route, rank).take();
}

int64_t region_bytes(const RankSchedule& schedule, int device) {
  const auto& sizes = schedule.work.at(device);
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
}

}  // namespace skipper::distributed
