// For the sources that are compiled once for each precision, with SKIPPER_FFTW_SINGLE as 0 and as 1.
#pragma once

#include <type_traits>

#include "compat/fftw/foreign.hpp"
#include "compat/fftw/planner.hpp"

#if SKIPPER_FFTW_SINGLE
#define FFTW(name) fftwf_##name
#define FFTW_NAMESPACE in_single
#else
#define FFTW(name) fftw_##name
#define FFTW_NAMESPACE in_double
#endif

/// The function of that name in the FFTW that the program has loaded too.
#define THEIRS(name) foreign<FFTW(name)>(SKIPPER_FFTW_SINGLE ? "fftwf_" #name : "fftw_" #name)

namespace skipper::fftw {
inline namespace FFTW_NAMESPACE {

using Real = std::conditional_t<SKIPPER_FFTW_SINGLE, float, double>;
using Complex = FFTW(complex);
using Handle = FFTW(plan);

inline Planner& planner() {
  return lasting([] { return Planner{SKIPPER_FFTW_SINGLE ? Precision::f32 : Precision::f64}; });
}

inline Handle handle_for(std::unique_ptr<const AnyPlan> plan) {
  return reinterpret_cast<Handle>(new PlanHandle{.plan = std::move(plan)});
}

}  // namespace FFTW_NAMESPACE
}  // namespace skipper::fftw
