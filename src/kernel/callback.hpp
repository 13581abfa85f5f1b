// Adapts a user's callback to the kernel. `Function::call` is the callback, and `Element` the type of its values:
// float, double, float2, double2, or for linked code in half precision one of the two types here.
#pragma once

#include "kernel/portability.hpp"

namespace skipper::kernel {

#ifdef SKIPPER_HIP
using LinkedHalf = _Float16;
#else
using LinkedHalf = Half;
#endif

struct alignas(4) LinkedHalf2 {
  LinkedHalf x;
  LinkedHalf y;
};

/// Becomes whatever kind of pointer the callback asks for.
struct AnyPointer {
  void* address;

  template <class Pointee>
  SKIPPER_INLINE operator Pointee*() const {
    return static_cast<Pointee*>(address);
  }
};

template <class To, class From>
SKIPPER_INLINE To converted(From value) {
  if constexpr (sizeof(To) == sizeof(From)) {
    return value;
  } else if constexpr (sizeof(From) == 2) {
    return to_float(reinterpret_cast<const Half&>(value));
  } else {
    const Half half = to_half(value);
    return reinterpret_cast<const To&>(half);
  }
}

struct NoLoader {
  static constexpr bool loads = false;
};

struct NoStorer {
  static constexpr bool stores = false;
};

struct NoCallbacks : NoLoader, NoStorer {};

template <class Function, class Element>
struct Loader {
  static constexpr bool loads = true;

  template <class Real>
  static SKIPPER_INLINE Complex<Real> load(void* buffer, size_t offset, void* data) {
    const Element element = Function::call(AnyPointer{buffer}, offset, AnyPointer{data});
    if constexpr (requires { element.y; }) {
      return {converted<Real>(element.x), converted<Real>(element.y)};
    } else {
      return {converted<Real>(element), 0};
    }
  }
};

template <class Function, class Element>
struct Storer {
  static constexpr bool stores = true;

  template <class Real>
  static SKIPPER_INLINE void store(void* buffer, size_t offset, Complex<Real> value, void* data) {
    Element element;
    if constexpr (requires { element.y; }) {
      element.x = converted<decltype(element.x)>(value.re);
      element.y = converted<decltype(element.y)>(value.im);
    } else {
      element = converted<Element>(value.re);
    }
    Function::call(AnyPointer{buffer}, offset, element, AnyPointer{data});
  }
};

}  // namespace skipper::kernel
