#include "plan/trip.hpp"

#include <numeric>
#include <utility>

namespace skipper {
namespace {

void place_access(Access& access, const Home& home, const Trip& trip, int64_t first_axis_stride) {
  access.buffer = home.buffer;
  access.precision = home.precision;
  access.offset = home.offset;
  if (access.format == Format::real_pair) access.imaginary_offset = first_axis_stride / 2;
  if (home.planar) access.imaginary_offset.reset();
  if (access.fold) access.fold->stride *= home.extents[trip.dimensions[0]].stride;
}

bool continues(const Dimension& inner, const Dimension& outer) {
  const auto members = {&Dimension::load_stride, &Dimension::store_stride, &Dimension::load_weight,
                        &Dimension::store_weight, &Dimension::twiddle_weight};
  return std::ranges::all_of(members, [&](auto member) { return outer.*member == inner.*member * inner.length; });
}

/// As few loops as will do, innermost first.
std::vector<Dimension> merged(std::vector<Dimension> loops) {
  std::erase_if(loops, [](const Dimension& loop) { return loop.length == 1; });
  std::ranges::stable_sort(loops, {}, [](const Dimension& loop) {
    return std::min(std::abs(loop.load_stride), std::abs(loop.store_stride));
  });
  std::vector<Dimension> result;
  for (const Dimension& loop : loops) {
    const auto inner = std::ranges::find_if(result, [&](const Dimension& kept) { return continues(kept, loop); });
    if (inner == result.end()) {
      result.push_back(loop);
    } else {
      inner->length *= loop.length;
    }
  }
  return result;
}

/// The loop of a lone transform: the next one would follow it, so that it runs like any batch.
Dimension lone_loop(const Pass& pass) {
  Dimension loop;
  for (const Dimension& axis : pass.axes) {
    loop.load_stride = std::max(loop.load_stride, std::abs(axis.load_stride) * axis.length);
    loop.store_stride = std::max(loop.store_stride, std::abs(axis.store_stride) * axis.length);
  }
  return loop;
}

}  // namespace

bool Trip::keeps_place() const {
  const auto stays = [](const Dimension& digit) { return digit.load_stride == digit.store_stride; };
  return pass.loops.empty() || (stays(pass.axes[0]) && std::ranges::all_of(pass.loops, stays));
}

Trips adjoint(Trips trips) {
  trips = Trips(trips.rbegin(), trips.rend());
  bool between_chirps = false;
  for (Trip& trip : trips) {
    Pass& pass = trip.pass;
    if (pass.operation == Operation::untangle) pass.operation = Operation::tangle;
    std::swap(pass.load, pass.store);
    // An inverse convolution is the conjugate of the forward one, not its adjoint, so it pairs with conjugated
    // neighbours. Between its chirps a DFT is symmetric, and there the conjugate and the adjoint agree.
    between_chirps |= pass.load.factors.has_value();
    if (between_chirps && pass.operation != Operation::convolve) {
      for (Access* access : {&pass.load, &pass.store}) access->conjugate_factors ^= access->factors.has_value();
    } else {
      pass.direction = opposite(pass.direction);
    }
    between_chirps &= !pass.store.factors.has_value();
    std::swap(trip.load_length, trip.store_length);
    for (auto* list : {&pass.axes, &pass.loops}) {
      for (Dimension& dimension : *list) {
        std::swap(dimension.load_stride, dimension.store_stride);
        std::swap(dimension.load_weight, dimension.store_weight);
      }
    }
  }
  return trips;
}

Home Home::of(const Problem& problem, Side side) {
  const Array array = array_of(problem, side);
  Home home{.buffer = side == Side::input ? Buffer::input : Buffer::output,
            .precision = problem.precision,
            .offset = array.offset * array.element_scalars(),
            .planar = array.planar,
            .extents = array.extents};
  for (Extent& extent : home.extents) extent.stride *= array.element_scalars();
  return home;
}

Home Home::repacked(std::size_t dimension, int64_t length) const {
  Home home{.buffer = Buffer::work, .precision = computed(precision), .offset = 0, .planar = false, .extents = extents};
  home.extents[dimension].length = length;
  std::vector<std::size_t> order(extents.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t d) { return std::abs(extents[d].stride); });
  int64_t stride = 2;
  for (const std::size_t d : order) home.extents[d].stride = std::exchange(stride, stride * home.extents[d].length);
  return home;
}

Pass place(const Trip& trip, const Home& from, const Home& to) {
  Pass pass = trip.pass;
  const auto scale_strides = [&](Dimension& digit, std::size_t dimension) {
    digit.load_stride *= from.extents[dimension].stride;
    digit.store_stride *= to.extents[dimension].stride;
  };
  for (std::size_t a = 0; a < pass.axes.size(); ++a) scale_strides(pass.axes[a], trip.dimensions[a]);
  for (Dimension& digit : pass.loops) scale_strides(digit, trip.dimensions[0]);
  for (std::size_t d = 0; d < from.extents.size(); ++d) {
    if (std::ranges::count(trip.dimensions, d) > 0) continue;
    pass.loops.push_back({from.extents[d].length, from.extents[d].stride, to.extents[d].stride});
  }
  pass.loops = merged(std::move(pass.loops));
  if (pass.loops.empty()) pass.loops.push_back(lone_loop(pass));
  place_access(pass.load, from, trip, pass.axes[0].load_stride);
  place_access(pass.store, to, trip, pass.axes[0].store_stride);
  return pass;
}

}  // namespace skipper
