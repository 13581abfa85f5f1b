// What the calls of the stand-in for the HIP runtime share. They work on whichever back end was chosen.
#pragma once

#include "compat/boundary.hpp"
#include "hip/hip_runtime_api.h"

namespace skipper::compat {

/// Refuses with hipErrorNoDevice if there is none.
Runtime& chosen_runtime();

/// To be called in a handler: gives the failure's status, and keeps it for hipGetLastError.
hipError_t note_failure() noexcept;

template <class Body>
hipError_t with_runtime(const Body& body) noexcept {
  try {
    body(chosen_runtime());
    return hipSuccess;
  } catch (...) {
    return note_failure();
  }
}

/// Stores what `make` returns, and null if it fails.
template <class T, class Make>
hipError_t store_new(T** place, const Make& make) {
  return with_runtime([&](Runtime& runtime) {
    required(place, "the pointer for the result") = nullptr;
    *place = static_cast<T*>(make(runtime));
  });
}

}  // namespace skipper::compat
