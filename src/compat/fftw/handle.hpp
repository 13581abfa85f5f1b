// What an fftw_plan points to, and how a failure reaches a caller whose functions return no status.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "api/shortcut.hpp"

namespace skipper::fftw {

/// A plan with the arrays that it was made for.
class AnyPlan {
 public:
  virtual ~AnyPlan() = default;
  virtual void execute() const = 0;
  /// `kind` and `layout` are those of the function that was called.
  virtual void execute(Kind kind, Layout layout, Arrays<void> input, Arrays<void> output) const = 0;
  [[nodiscard]] virtual std::string explain() const = 0;
  [[nodiscard]] virtual const Problem& problem() const = 0;

  /// For host arrays, if the plan is small and nobody is counting its calls.
  const internal::CheckedShortcut* shortcut = nullptr;
  /// Those of planning, if that takes them.
  const void* shortcut_input = nullptr;
  void* shortcut_output = nullptr;
  Kind shortcut_kind{};
};

/// Another library's plans begin with a pointer, and no pointer has this value.
constexpr std::uint64_t own_mark = 0x5446'4672'6570'6B53;

struct PlanHandle {
  std::uint64_t mark = own_mark;
  std::unique_ptr<const AnyPlan> plan;
};

inline bool is_foreign(const void* handle) {
  std::uint64_t mark = own_mark;
  if (handle != nullptr) std::memcpy(&mark, handle, sizeof mark);
  return mark != own_mark;
}

inline const AnyPlan& plan_of(const void* handle) {
  if (handle == nullptr) throw Error(Cause::invalid_argument, "the plan is null");
  return *static_cast<const PlanHandle*>(handle)->plan;
}

/// In a handler, keeps the cause for skipper_last_error(), and prints it if HIPFFTW_LOG_EXCEPTIONS asks.
void note_failure() noexcept;

/// The same for a call whose caller cannot learn of it, and would go on with wrong values. It always prints, and then
/// aborts, unless that variable asks for hipFFTW's way.
void note_fatal_failure() noexcept;

/// What `body` returns, or 0 or null if it throws.
template <auto note = note_failure, class Body>
auto guarded(const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    note();
    return decltype(body())();
  }
}

}  // namespace skipper::fftw
