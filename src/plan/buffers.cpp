#include "plan/buffers.hpp"

#include <array>

#include "model/overlap.hpp"
#include "plan/storage.hpp"

namespace skipper {
namespace {

/// The memory that holds an array. In place, both sides are `spectrum_memory`.
enum Holder { first_work, second_work, spectrum_memory, sample_memory };

bool is_work(Holder holder) { return holder == first_work || holder == second_work; }

/// Memory of the caller's that can hold an intermediate result.
struct Offer {
  Holder holder;
  Storage storage;
};

bool may_overwrite(const Problem& problem, const Extras& extras, Side side) {
  // Half would overflow before it is scaled.
  if (precision_of(problem, side) != computed(problem.precision)) return false;
  if (problem.placement == Placement::in_place)
    return !extras.load_callback && !extras.store_callback && !sides_clash(problem);
  return side == Side::input ? problem.may_overwrite_input && !extras.load_callback : !extras.store_callback;
}

std::optional<Offer> offer_for(const ArrayShape& shape, const Problem& problem, const Extras& extras) {
  const bool in_place = problem.placement == Placement::in_place;
  const bool is_half_complex = shape.real && is_halved(problem.kind);
  Side side = spectrum_side(problem.kind);
  if (is_half_complex) side = in_place && problem.kind == Kind::r2c ? Side::input : Side::output;
  std::optional<Storage> storage = Storage::of(problem, side);
  if (is_half_complex && !storage->shape.real) storage = storage->as_real(problem.axes.size() - 1);
  if (!storage || !storage->has_room_for(shape) || !may_overwrite(problem, extras, side)) return {};
  return Offer{in_place || side == spectrum_side(problem.kind) ? spectrum_memory : sample_memory,
               storage->cut_to(shape)};
}

/// Array i is what pass i loads, and the last is the output. From there back, each takes the caller's memory if it can,
/// and otherwise as little work memory as it can. Offer `declined` is passed over.
std::vector<Holder> choose_holders(const Problem& problem, const Candidate& candidate,
                                   const std::vector<ArrayShape>& shapes,
                                   const std::vector<std::optional<Offer>>& offers, std::size_t declined) {
  const bool in_place = problem.placement == Placement::in_place;
  std::vector<Holder> holders(candidate.size() + 1);
  holders.front() = in_place || problem.kind == Kind::c2r ? spectrum_memory : sample_memory;
  holders.back() = in_place || problem.kind != Kind::c2r ? spectrum_memory : sample_memory;
  const auto can_run = [&](std::size_t pass, Holder from, Holder to) {
    return from != to || candidate[pass].keeps_place();
  };
  for (std::size_t i = candidate.size() - 1; i > 0; --i) {
    const Holder next = holders[i + 1];
    const auto suits = [&](Holder holder) {
      return can_run(i, holder, next) && (i > 1 || can_run(0, holders.front(), holder));
    };
    if (offers[i] && i != declined && suits(offers[i]->holder)) {
      holders[i] = offers[i]->holder;
    } else if (is_work(next) && suits(next) && shapes[i] == shapes[i + 1]) {
      holders[i] = next;
    } else {
      holders[i] = next == first_work ? second_work : first_work;
    }
  }
  return holders;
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

Schedule assign_buffers(const Problem& problem, const Candidate& candidate, const Extras& extras) {
  Schedule schedule{.precision = computed(problem.precision)};
  std::vector<Storage> arrays{Storage::of(problem, Side::input)};
  std::vector<ArrayShape> shapes{arrays[0].shape};
  for (const Sketch& sketch : candidate) shapes.push_back(shapes.back().after(sketch));
  std::vector<std::optional<Offer>> offers(candidate.size());
  for (std::size_t i = 1; i < candidate.size(); ++i) offers[i] = offer_for(shapes[i], problem, extras);

  // A pass that transposes needs two buffers. Taking every offer can leave one between two work arrays, where declining
  // an offer nearer the output would let it go between work memory and the caller's array.
  const auto needs_two = [](const std::vector<Holder>& holders) {
    return std::ranges::count(holders, second_work) > 0;
  };
  std::vector<Holder> holders = choose_holders(problem, candidate, shapes, offers, 0);
  for (std::size_t i = 1; i < candidate.size() && needs_two(holders); ++i) {
    if (auto other = choose_holders(problem, candidate, shapes, offers, i); !needs_two(other))
      holders = std::move(other);
  }

  const Storage spectrum = Storage::pattern_for_work(problem, extras);
  std::array<int64_t, 2> work_scalars{};
  for (std::size_t i = 1; i < candidate.size(); ++i) {
    arrays.push_back(is_work(holders[i]) ? spectrum.repacked(shapes[i], schedule.precision) : offers[i]->storage);
    for (std::size_t d = 0; is_work(holders[i]) && d < spectrum.strides.size(); ++d)
      work_scalars[holders[i]] = std::max(work_scalars[holders[i]], shapes[i].lengths[d] * arrays[i].strides[d]);
  }
  arrays.push_back(Storage::of(problem, Side::output));

  constexpr int64_t line_scalars = 32;
  const auto [first, second] = work_scalars;
  const int64_t second_offset = second == 0 ? first : round_up(first, line_scalars);
  schedule.work_bytes = (second_offset + second) * scalar_bytes(schedule.precision);
  for (std::size_t i = 0; i < candidate.size(); ++i) {
    if (holders[i + 1] == second_work) arrays[i + 1].offset = second_offset;
    schedule.passes.push_back(place(candidate[i], arrays[i], arrays[i + 1]));
  }
  check(schedule);
  return schedule;
}

}  // namespace skipper
