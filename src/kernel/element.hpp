// Values in device memory: their precision, their parts, or the callback that stands for them.
#pragma once

#include "kernel/callback.hpp"
#include "kernel/port.hpp"
#include "kernel/program.hpp"

namespace skipper::kernel {

/// How the parts of a value are reached.
enum class Reach { together, apart, callback };

template <class Real>
SKIPPER_INLINE Complex<Real> widened(Complex<Real> value) {
  return value;
}
SKIPPER_INLINE Complex<float> widened(Complex<Half> value) { return {to_float(value.re), to_float(value.im)}; }

template <class Stored, class Real>
SKIPPER_INLINE Complex<Stored> narrowed(Complex<Real> value) {
  if constexpr (sizeof(Stored) == sizeof(Real)) {
    return value;
  } else {
    return {to_half(value.re), to_half(value.im)};
  }
}

/// The values of one butterfly. `step` is in scalars from the first of them.
template <class View, class Stored, Reach reach>
struct Elements {
  using Real = typename View::Real;
  using Callbacks = typename View::Callbacks;
  using Value = Complex<Stored>;

  const Steps& steps;
  const Memory<Real>& memory;
  /// Scalars from Memory::real.
  long long first;
  Stored* start = static_cast<Stored*>(memory.real) + first;

  SKIPPER_INLINE Elements moved_by(long long scalars) const {
    return {steps, memory, first + scalars, start + scalars};
  }

  SKIPPER_INLINE long long to_imaginary() const { return steps.adjacent ? 1 : memory.imaginary_offset; }

  /// What a callback is told: elements from the caller's pointer.
  SKIPPER_INLINE size_t element(long long scalars) const {
    return (memory.offset + first + scalars) >> (steps.format == Steps::complex ? 1 : 0);
  }

  SKIPPER_INLINE Value read(long long step) const {
    if constexpr (reach == Reach::together) {
      return load_whole(reinterpret_cast<const Value*>(start + step), View::is_specialised && steps.streams);
    } else if constexpr (reach == Reach::apart) {
      const Stored* real = start + step;
      return {*real, steps.format == Steps::real ? Stored{} : real[to_imaginary()]};
    } else {
      const auto load = [&](long long scalars) {
        return Callbacks::template load<Real>(memory.buffer, element(scalars), memory.data);
      };
      Value value = load(step);
      if (steps.format == Steps::real_pair) value.im = load(step + to_imaginary()).re;
      return value;
    }
  }

  SKIPPER_INLINE void write(long long step, Complex<Real> computed) const {
    const Value value = narrowed<Stored>(computed);
    if constexpr (reach == Reach::together) {
      store_whole(reinterpret_cast<Value*>(start + step), value, View::is_specialised && steps.streams);
    } else if constexpr (reach == Reach::apart) {
      Stored* real = start + step;
      *real = value.re;
      if (steps.format != Steps::real) real[to_imaginary()] = value.im;
    } else {
      const auto store = [&](long long scalars, Value part) {
        Callbacks::store(memory.buffer, element(scalars), part, memory.data);
      };
      store(step, value);
      if (steps.format == Steps::real_pair) store(step + to_imaginary(), {value.im, 0});
    }
  }
};

/// Calls `use` with the Elements at the start of the tile. Alignment is only known at run time, and is tested once for
/// all of them.
template <End end, class View, class Use>
SKIPPER_INLINE void with_elements(const View& view, long long tile_offset, Use use) {
  using Real = typename View::Real;
  const Steps& steps = view.program.steps[end];
  const Memory<Real>& memory = view.arguments.memory[end];
  const auto with_precision = [&]<class Stored>(Stored) {
    if (steps.adjacent && memory.aligned) {
      use(Elements<View, Stored, Reach::together>{steps, memory, tile_offset});
    } else {
      use(Elements<View, Stored, Reach::apart>{steps, memory, tile_offset});
    }
  };
  if constexpr (end == load_end ? View::Callbacks::loads : View::Callbacks::stores) {
    use(Elements<View, Real, Reach::callback>{steps, memory, tile_offset});
  } else if constexpr (!View::may_be_half(end)) {
    with_precision(Real{});
  } else if constexpr (View::is_specialised) {
    with_precision(Half{});
  } else {
    steps.half ? with_precision(Half{}) : with_precision(Real{});
  }
}

}  // namespace skipper::kernel
