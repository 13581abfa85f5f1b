// For the sources that are compiled once for each precision, with SKIPPER_FFTW_SINGLE as 0 and as 1.
#pragma once

#include <type_traits>

#include "compat/fftw/planner.hpp"

#if SKIPPER_FFTW_SINGLE
#define FFTW(name) fftwf_##name
#define FFTW_NAMESPACE in_single
#else
#define FFTW(name) fftw_##name
#define FFTW_NAMESPACE in_double
#endif

namespace skipper::fftw {
inline namespace FFTW_NAMESPACE {

using Real = std::conditional_t<SKIPPER_FFTW_SINGLE, float, double>;
using Complex = FFTW(complex);
using Handle = FFTW(plan);

inline Planner& planner() {
  return lasting([] { return Planner{SKIPPER_FFTW_SINGLE ? Precision::f32 : Precision::f64}; });
}

/// What `body` returns, or 0 or null if it throws.
template <class Body>
auto guarded(const Body& body) noexcept -> decltype(body()) {
  try {
    return body();
  } catch (...) {
    note_failure();
    return decltype(body())();
  }
}

inline const Transform& transform_of(Handle plan) {
  if (plan == nullptr) throw Error(Cause::invalid_argument, "the plan is null");
  return *reinterpret_cast<const Transform*>(plan);
}

}  // namespace FFTW_NAMESPACE
}  // namespace skipper::fftw
