// One value in device memory: its precision, its parts, or the callback that stands for it.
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

/// One end of a tile. Offsets are in scalars from the tile's own.
template <class View, class Stored, Reach reach>
struct Elements {
  using Real = typename View::Real;
  using Index = typename View::Index;
  using Callbacks = typename View::Callbacks;
  using Value = Complex<Stored>;

  const Steps& steps;
  const Memory<Real>& memory;
  long long tile_offset;

  SKIPPER_INLINE Stored* in(void* array, Index offset) const {
    return static_cast<Stored*>(array) + tile_offset + offset;
  }

  /// What a callback is told: elements from the caller's pointer.
  SKIPPER_INLINE long long element(Index offset) const {
    return (memory.offset + tile_offset + offset) >> (steps.real_elements ? 0 : 1);
  }
  SKIPPER_INLINE long long second_sample(Index offset) const {
    return element(offset) + (static_cast<char*>(memory.imaginary) - static_cast<char*>(memory.real)) /
                                 (steps.half ? 2 : int{sizeof(Real)});
  }

  SKIPPER_INLINE Value read(Index offset) const {
    if constexpr (reach == Reach::together) {
      return *reinterpret_cast<const Value*>(in(memory.real, offset));
    } else if constexpr (reach == Reach::apart) {
      return {*in(memory.real, offset), steps.real ? Stored{} : *in(memory.imaginary, offset)};
    } else {
      Value value = Callbacks::template load<Real>(memory.buffer, element(offset), memory.data);
      if (steps.real_elements && !steps.real)
        value.im = Callbacks::template load<Real>(memory.buffer, second_sample(offset), memory.data).re;
      return value;
    }
  }

  SKIPPER_INLINE void write(Index offset, Complex<Real> computed) const {
    const Value value = narrowed<Stored>(computed);
    if constexpr (reach == Reach::together) {
      *reinterpret_cast<Value*>(in(memory.real, offset)) = value;
    } else if constexpr (reach == Reach::apart) {
      *in(memory.real, offset) = value.re;
      if (!steps.real) *in(memory.imaginary, offset) = value.im;
    } else {
      Callbacks::store(memory.buffer, element(offset), value, memory.data);
      if (steps.real_elements && !steps.real)
        Callbacks::store(memory.buffer, second_sample(offset), Value{value.im, 0}, memory.data);
    }
  }
};

/// Calls `use` with the Elements of one end. Alignment is only known at run time, and is tested once for all of them.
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
  } else if constexpr (View::may_be_half(end)) {
    View::is_specialised || steps.half ? with_precision(Half{}) : with_precision(Real{});
  } else {
    with_precision(Real{});
  }
}

}  // namespace skipper::kernel
