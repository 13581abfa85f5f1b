#include "plan/buffers.hpp"

#include <array>

#include "model/factors.hpp"
#include "model/overlap.hpp"

namespace skipper {
namespace {

/// `caller` is the memory of the spectrum side, `apart` that of the other side of an out-of-place problem.
enum Slot { first_work, second_work, caller, apart };

/// Memory of the caller's that can hold an intermediate result.
struct Room {
  Slot slot;
  Home home;
};

bool may_overwrite(const Problem& problem, const Extras& extras, Side side) {
  // Half would overflow before it is scaled.
  if (precision_of(problem, side) != computed(problem.precision)) return false;
  if (problem.placement == Placement::in_place)
    return !extras.load_callback && !extras.store_callback && !sides_clash(problem);
  return side == Side::input ? problem.may_overwrite_input && !extras.load_callback : !extras.store_callback;
}

std::optional<Room> room_for(const Shape& shape, const Problem& problem, const Extras& extras) {
  const bool in_place = problem.placement == Placement::in_place;
  const bool is_half_complex = shape.real && (problem.kind == Kind::r2c || problem.kind == Kind::c2r);
  Side side = spectrum_side(problem.kind);
  if (is_half_complex) side = in_place && problem.kind == Kind::r2c ? Side::input : Side::output;
  std::optional<Home> home = Home::of(problem, side);
  if (is_half_complex && !home->shape.real) home = home->as_real(problem.axes.size() - 1);
  if (!home || !home->has_room_for(shape) || !may_overwrite(problem, extras, side)) return {};
  return Room{in_place || side == spectrum_side(problem.kind) ? caller : apart, home->cut_to(shape)};
}

/// Slot i holds what trip i loads, in shape i. From the last back, each takes the best that the trip's store allows;
/// but slot `kept_out` is not the caller's.
std::vector<Slot> choose_slots(const Problem& problem, const Trips& trips, const std::vector<Shape>& shapes,
                               const std::vector<std::optional<Room>>& rooms, std::size_t kept_out) {
  const bool in_place = problem.placement == Placement::in_place;
  std::vector<Slot> slots(trips.size() + 1);
  slots.front() = in_place || problem.kind == Kind::c2r ? caller : apart;
  slots.back() = in_place || problem.kind != Kind::c2r ? caller : apart;
  for (std::size_t i = trips.size() - 1; i > 0; --i) {
    const Trip& trip = trips[i];
    const Slot next = slots[i + 1];
    const std::optional<Room>& room = rooms[i];
    if (room && i != kept_out && (next != room->slot || trip.keeps_place()) &&
        (i > 1 || slots.front() != room->slot || trips.front().keeps_place())) {
      slots[i] = room->slot;
    } else if (next < caller && trip.keeps_place() && shapes[i] == shapes[i + 1]) {
      slots[i] = next;
    } else {
      slots[i] = next == first_work ? second_work : first_work;
    }
  }
  return slots;
}

}  // namespace

bool sides_clash(const Problem& problem) {
  return problem.placement == Placement::in_place && !sides_coincide(problem);
}

std::size_t larger_side_bytes(const Problem& problem) {
  const auto bytes = [&](Side side) {
    const Array array = array_of(problem, side);
    return array.count() * (array.real ? 1 : 2) * scalar_bytes(precision_of(problem, side));
  };
  return std::max(bytes(Side::input), bytes(Side::output));
}

Schedule assign_buffers(const Problem& problem, const Trips& trips, const Extras& extras) {
  std::vector<Home> homes{Home::of(problem, Side::input)};
  std::vector<Shape> shapes{homes[0].shape};
  for (const Trip& trip : trips) shapes.push_back(shapes.back().after(trip));
  const Home spectrum = Home::of(problem, spectrum_side(problem.kind));
  std::vector<std::optional<Room>> rooms(trips.size());
  for (std::size_t i = 1; i < trips.size(); ++i) rooms[i] = room_for(shapes[i], problem, extras);
  const auto slots_with = [&](std::size_t kept_out) { return choose_slots(problem, trips, shapes, rooms, kept_out); };
  const auto needs_two = [](const std::vector<Slot>& slots) { return std::ranges::count(slots, second_work) > 0; };
  std::vector<Slot> slots = slots_with(0);
  // One more stay in work memory can put two trips that transpose on either side of the caller's array.
  for (std::size_t i = 1; i < trips.size() && needs_two(slots); ++i) {
    if (std::vector<Slot> other = slots_with(i); !needs_two(other)) slots = std::move(other);
  }

  std::array<int64_t, 2> slot_scalars{};
  for (std::size_t i = 1; i < trips.size(); ++i) {
    homes.push_back(slots[i] >= caller ? rooms[i]->home : spectrum.repacked(shapes[i]));
    for (std::size_t d = 0; slots[i] < caller && d < spectrum.strides.size(); ++d) {
      slot_scalars[slots[i]] = std::max(slot_scalars[slots[i]], shapes[i].lengths[d] * homes[i].strides[d]);
    }
  }
  homes.push_back(Home::of(problem, Side::output));

  constexpr int64_t line_scalars = 32;
  const int64_t second_offset = slot_scalars[1] == 0 ? slot_scalars[0] : round_up(slot_scalars[0], line_scalars);
  Schedule schedule{.precision = computed(problem.precision)};
  schedule.work_bytes = (second_offset + slot_scalars[1]) * scalar_bytes(schedule.precision);
  for (std::size_t i = 0; i < trips.size(); ++i) {
    if (slots[i + 1] == second_work) homes[i + 1].offset = second_offset;
    schedule.passes.push_back(place(trips[i], homes[i], homes[i + 1]));
  }
  return schedule;
}

}  // namespace skipper
