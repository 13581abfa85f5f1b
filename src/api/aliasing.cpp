#include "api/aliasing.hpp"

#include "infra/fail.hpp"

namespace skipper {
namespace {

bool writes_input(const Schedule& schedule) {
  return std::ranges::any_of(schedule.passes,
                             [](const Pass& pass) { return pass.ends[store_end].buffer == Buffer::input; });
}

/// Whether the first pass has read each element of the input before any pass writes its place in the output.
bool reads_before_writing(const Schedule& schedule, bool first_pass_runs_alone) {
  if (schedule.passes.size() <= 1) return true;
  const Pass& first = schedule.passes.front();
  const auto& [load, store] = first.ends;
  if (store.buffer == Buffer::work) return first_pass_runs_alone;
  return first.operation == Operation::c2c && load.format == store.format && !load.map && !store.map &&
         !load.hermitian && !store.hermitian && keeps_strides(first);
}

Overlap parts_overlap(Arrays<void> arrays, const Footprint& footprint) {
  return arrays.imaginary ? overlap(arrays.data, footprint, arrays.imaginary, footprint) : Overlap::no;
}

}  // namespace

bool may_meet(Arrays<void> arrays, const Footprint& footprint, const void* pointer, const Footprint& other) {
  return overlap(arrays.data, footprint, pointer, other) != Overlap::no ||
         (arrays.imaginary && overlap(arrays.imaginary, footprint, pointer, other) != Overlap::no);
}

Aliasing::Aliasing(const Problem& problem, const Schedule& schedule, bool first_pass_runs_alone, bool swaps)
    : sides_{Footprint(array_of(problem, Side::input), precision_of(problem, Side::input)),
             Footprint(array_of(problem, Side::output), problem.precision)},
      work_(static_cast<int64_t>(schedule.work_bytes)),
      in_place_(problem.placement == Placement::in_place),
      overwrites_input_(!in_place_ && writes_input(schedule)),
      bears_one_array_(!in_place_ && !overwrites_input_ && (swaps || sides_coincide(problem)) &&
                       reads_before_writing(schedule, first_pass_runs_alone)),
      only_copies_(problem.kind == Kind::c2c &&
                   std::ranges::all_of(problem.axes, [](const Axis& axis) { return axis.length == 1; })) {}

bool Aliasing::spoils_input(const Call& call) const {
  const auto& [input, output] = sides_;
  if (in_place_) return false;
  if (bears_one_array_ && call.input.data == call.output.data && call.input.imaginary == call.output.imaginary)
    return false;
  return may_meet(call.input, input, call.output.data, output) ||
         (call.output.imaginary && may_meet(call.input, input, call.output.imaginary, output)) ||
         (overwrites_input_ && parts_overlap(call.input, input) != Overlap::no);
}

internal::CheckedShortcut Aliasing::checked(Shortcut shortcut, Precision precision) const {
  if (!shortcut) return {};
  const auto& [input, output] = sides_;
  return {.run = std::move(shortcut),
          .misalignment = static_cast<std::uintptr_t>(scalar_bytes(precision) - 1),
          .below = in_place_ ? INT64_MIN : input.begin - output.end,
          .above = in_place_ ? INT64_MAX : input.end - output.begin,
          .takes_one_array = in_place_ || bears_one_array_};
}

bool Aliasing::meets_work(const Call& call) const {
  return may_meet(call.input, sides_[0], call.work, work_) || may_meet(call.output, sides_[1], call.work, work_);
}

bool Aliasing::may_write(const Call& call, const void* pointer, const Footprint& footprint) const {
  return may_meet(call.output, sides_[1], pointer, footprint) ||
         ((in_place_ || overwrites_input_) && may_meet(call.input, sides_[0], pointer, footprint)) ||
         (call.work != nullptr && may_meet(call.work, work_, pointer, footprint));
}

void Aliasing::check_output(Arrays<void> output) const {
  if (!only_copies_ && parts_overlap(output, sides_[1]) == Overlap::yes) {
    fail(Cause::invalid_argument, "the output's real and imaginary arrays overlap");
  }
}

std::shared_ptr<void> internal::move_aside(Arrays<void>& arrays, const Footprint& footprint,
                                           const std::function<std::shared_ptr<void>(std::size_t)>& take,
                                           Runtime& copier, void* stream) {
  // The copy is aligned as the original is, so that kernels take the same paths.
  constexpr int64_t alignment = 256;
  const int64_t bytes = footprint.end - footprint.begin;
  const int64_t room = round_up(bytes, alignment) + alignment;
  std::shared_ptr<void> memory = take(arrays.imaginary ? 2 * room : room);
  auto* place = static_cast<std::byte*>(memory.get());
  for (void** array : {&arrays.data, &arrays.imaginary}) {
    if (*array == nullptr) continue;
    const std::byte* const from = static_cast<std::byte*>(*array) + footprint.begin;
    std::byte* const to = place + reinterpret_cast<std::uintptr_t>(from) % alignment;
    copier.copy(to, from, bytes, stream);
    *array = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(to) - footprint.begin);
    place += room;
  }
  return memory;
}

}  // namespace skipper
