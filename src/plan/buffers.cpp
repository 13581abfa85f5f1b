#include "plan/buffers.hpp"

#include <array>

#include "model/factors.hpp"

namespace skipper {
namespace {

/// `caller` is the memory of the spectrum side, `apart` that of the other side of an out-of-place problem.
enum Slot { first_work, second_work, caller, apart };

bool caller_holds_intermediates(const Problem& problem, const Extras& extras) {
  // Half would overflow before it is scaled.
  if (precision_of(problem, spectrum_side(problem.kind)) != computed(problem.precision)) return false;
  if (problem.placement == Placement::in_place)
    return !extras.load_callback && !extras.store_callback && !is_shifted(problem);
  return problem.kind == Kind::c2r ? problem.may_overwrite_input && !extras.load_callback : !extras.store_callback;
}

/// Slot i holds what trip i loads, in shape i. From the last back, each takes the best that the trip's store allows;
/// but slot `kept_out` is not the caller's.
std::vector<Slot> choose_slots(const Problem& problem, const Trips& trips, const std::vector<Shape>& shapes,
                               const Home& spectrum, bool may_use_caller, std::size_t kept_out) {
  const bool in_place = problem.placement == Placement::in_place;
  std::vector<Slot> slots(trips.size() + 1);
  slots.front() = in_place || problem.kind == Kind::c2r ? caller : apart;
  slots.back() = in_place || problem.kind != Kind::c2r ? caller : apart;
  for (std::size_t i = trips.size() - 1; i > 0; --i) {
    const Trip& trip = trips[i];
    const Slot next = slots[i + 1];
    const bool fits_caller = may_use_caller && i != kept_out && spectrum.has_room_for(shapes[i]);
    const bool first_trip_can_store = i > 1 || slots.front() != caller || trips.front().keeps_place();
    if (fits_caller && first_trip_can_store && (next != caller || trip.keeps_place())) {
      slots[i] = caller;
    } else if (next < caller && trip.keeps_place() && shapes[i] == shapes[i + 1]) {
      slots[i] = next;
    } else {
      slots[i] = next == first_work ? second_work : first_work;
    }
  }
  return slots;
}

}  // namespace

bool is_shifted(const Problem& problem) {
  return problem.placement == Placement::in_place &&
         Home::of(problem, Side::input).offset != Home::of(problem, Side::output).offset;
}

Schedule assign_buffers(const Problem& problem, const Trips& trips, const Extras& extras) {
  std::vector<Home> homes{Home::of(problem, Side::input)};
  std::vector<Shape> shapes{homes[0].shape};
  for (const Trip& trip : trips) shapes.push_back(shapes.back().after(trip));
  const Home spectrum = Home::of(problem, spectrum_side(problem.kind));
  const auto slots_with = [&](std::size_t kept_out) {
    return choose_slots(problem, trips, shapes, spectrum, caller_holds_intermediates(problem, extras), kept_out);
  };
  const auto needs_two = [](const std::vector<Slot>& slots) { return std::ranges::count(slots, second_work) > 0; };
  std::vector<Slot> slots = slots_with(0);
  // One more stay in work memory can put two trips that transpose on either side of the caller's array.
  for (std::size_t i = 1; i < trips.size() && needs_two(slots); ++i) {
    if (std::vector<Slot> other = slots_with(i); !needs_two(other)) slots = std::move(other);
  }

  std::array<int64_t, 2> slot_scalars{};
  for (std::size_t i = 1; i < trips.size(); ++i) {
    homes.push_back(slots[i] == caller ? spectrum.cut_to(shapes[i]) : spectrum.repacked(shapes[i]));
    for (std::size_t d = 0; slots[i] != caller && d < spectrum.strides.size(); ++d) {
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
