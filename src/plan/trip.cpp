#include "plan/trip.hpp"

#include <numeric>
#include <span>
#include <utility>

namespace skipper {
namespace {

void place_access(Access& access, const Home& home, const Trip& trip) {
  const int64_t stride = home.strides[trip.dimensions[0]];
  access.buffer = home.buffer;
  access.precision = home.precision;
  access.offset = home.offset;
  if (access.format == Format::real_pair) *access.imaginary_offset *= stride;
  if (home.planar) access.imaginary_offset.reset();
  if (access.hermitian) access.hermitian->stride *= stride;
  if (access.map) access.map->stride *= stride;
}

bool continues(const Dimension& inner, const Dimension& outer) {
  const auto members = {&Dimension::load_stride,  &Dimension::store_stride,   &Dimension::load_weight,
                        &Dimension::store_weight, &Dimension::twiddle_weight, &Dimension::spectrum_stride};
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
  return pass.loops.empty() || stays_in_tile ||
         (!pass.load.map && !pass.store.map && stays(pass.axes[0]) && std::ranges::all_of(pass.loops, stays));
}

Trips adjoint(Trips trips) {
  trips = Trips(trips.rbegin(), trips.rend());
  bool between_chirps = false;
  for (Trip& trip : trips) {
    Pass& pass = trip.pass;
    if (pass.operation == Operation::r2c) pass.operation = Operation::c2r;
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

void transpose_once(Trips& trips) {
  Trip& first = trips.front();
  if (first.keeps_place()) return;
  for (Trip& trip : std::span(trips).subspan(1)) {
    Pass& pass = trip.pass;
    const bool is_plain = pass.operation == Operation::c2c && pass.load == Access{} &&
                          pass.store == Access{.twiddle_period = pass.store.twiddle_period};
    if (trip.keeps_place() || !is_plain || trip.dimensions[0] == first.dimensions[0]) continue;
    std::vector<Dimension>& digits = first.carried[trip.dimensions[0]];
    for (auto* list : {&pass.axes, &pass.loops}) {
      for (Dimension& digit : *list) {
        digits.push_back({digit.length, digit.load_stride, digit.store_stride});
        digit.load_stride = digit.store_stride;
      }
    }
  }
}

Shape Shape::after(const Trip& trip) const {
  Shape next{lengths, trip.pass.store.format != Format::complex};
  next.lengths[trip.dimensions[0]] = trip.store_length;
  return next;
}

Home Home::of(const Problem& problem, Side side) {
  const Array array = array_of(problem, side);
  Home home{.buffer = side == Side::input ? Buffer::input : Buffer::output,
            .precision = precision_of(problem, side),
            .computed = skipper::computed(problem.precision),
            .offset = array.offset * array.element_scalars(),
            .planar = array.planar,
            .shape = {{}, array.real},
            .strides = {}};
  for (const auto [length, stride] : array.extents) {
    home.shape.lengths.push_back(length);
    home.strides.push_back(stride * array.element_scalars());
  }
  return home;
}

bool Home::has_room_for(const Shape& other) const {
  return other.real == shape.real && std::ranges::equal(other.lengths, shape.lengths, std::less_equal<>());
}

Home Home::cut_to(Shape other) const {
  return {buffer, precision, computed, offset, planar, std::move(other), strides};
}

std::optional<Home> Home::as_real(std::size_t dimension) const {
  if (planar) return {};
  Home home = *this;
  home.shape.real = true;
  home.shape.lengths[dimension] *= 2;
  int64_t packed = 2;
  for (const std::size_t d : dimensions_inside_out()) {
    if (shape.lengths[d] > 1 && strides[d] != packed) break;
    home.strides[d] = packed / 2;
    if (d == dimension) return home;
    packed *= shape.lengths[d];
  }
  return {};
}

Home Home::repacked(Shape other) const {
  Home home{Buffer::work, computed, computed, 0, false, std::move(other), strides};
  int64_t stride = home.shape.real ? 1 : 2;
  for (const std::size_t d : dimensions_inside_out())
    home.strides[d] = std::exchange(stride, stride * home.shape.lengths[d]);
  return home;
}

std::vector<std::size_t> Home::dimensions_inside_out() const {
  std::vector<std::size_t> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t d) { return std::abs(strides[d]); });
  return order;
}

Pass place(const Trip& trip, const Home& from, const Home& to) {
  Pass pass = trip.pass;
  const auto scaled = [&](Dimension digit, std::size_t dimension) {
    digit.load_stride *= from.strides[dimension];
    digit.store_stride *= to.strides[dimension];
    if (!trip.filter_strides.empty()) digit.spectrum_stride *= trip.filter_strides[dimension];
    return digit;
  };
  for (std::size_t a = 0; a < pass.axes.size(); ++a) pass.axes[a] = scaled(pass.axes[a], trip.dimensions[a]);
  for (Dimension& digit : pass.loops) digit = scaled(digit, trip.dimensions[0]);
  for (std::size_t d = 0; d < from.strides.size(); ++d) {
    if (std::ranges::count(trip.dimensions, d) > 0) continue;
    if (const auto carried = trip.carried.find(d); carried != trip.carried.end()) {
      for (const Dimension& digit : carried->second) pass.loops.push_back(scaled(digit, d));
      continue;
    }
    const int64_t spectrum_stride = trip.filter_strides.empty() ? 0 : 1;
    pass.loops.push_back(scaled({from.shape.lengths[d], 1, 1, 0, 0, 0, spectrum_stride}, d));
  }
  pass.loops = merged(std::move(pass.loops));
  if (pass.loops.empty()) pass.loops.push_back(lone_loop(pass));
  place_access(pass.load, from, trip);
  place_access(pass.store, to, trip);
  return pass;
}

}  // namespace skipper
