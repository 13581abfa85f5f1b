// What rocFFT's handles point to, and its statuses.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "compat/translation.hpp"
#include "rocfft/rocfft.h"

struct rocfft_plan_description_t {
  struct Side {
    rocfft_array_type type = rocfft_array_type_unset;
    std::array<size_t, 2> offsets{};
    /// Fastest first.
    std::optional<std::vector<size_t>> strides;
    size_t distance = 0;
  };
  Side input;
  Side output;
  double scale = 1;
  skipper::Options options;
};

struct rocfft_plan_t {
  /// A Problem has one offset a side: `imaginary_shift` is how many bytes further on a planar side's second array
  /// starts.
  struct Side {
    bool planar;
    std::ptrdiff_t imaginary_shift;
  };
  skipper::Plan plan;
  size_t work_bytes;
  bool in_place;
  Side input;
  Side output;
};

namespace skipper::compat {

inline int rocfft_status_of(Cause cause) {
  switch (cause) {
    case Cause::invalid_argument:
    case Cause::invalid_size: return rocfft_status_invalid_arg_value;
    case Cause::invalid_layout: return rocfft_status_invalid_strides;
    case Cause::short_work_buffer: return rocfft_status_invalid_work_buffer;
    default: return rocfft_status_failure;
  }
}

inline constexpr Boundary<rocfft_status, rocfft_status_of> serve;

inline bool is_planar(rocfft_array_type type) {
  return type == rocfft_array_type_complex_planar || type == rocfft_array_type_hermitian_planar;
}

// Values as the logs and rocfft_plan_get_print spell them.

inline const char* name_in(std::initializer_list<const char*> names, int value) {
  return value >= 0 && value < std::ssize(names) ? names.begin()[value] : "unknown";
}

inline const char* name_of(rocfft_transform_type type) {
  return name_in({"complex_forward", "complex_inverse", "real_forward", "real_inverse"}, type);
}

inline const char* name_of(rocfft_array_type type) {
  return name_in(
      {"complex_interleaved", "complex_planar", "real", "hermitian_interleaved", "hermitian_planar", "unset"}, type);
}

/// A trace field such as [64,32], of no more entries than a valid call has.
inline auto listed(const size_t* values, size_t count) {
  return [=] {
    std::string text;
    for (size_t i = 0; values && i < count && count <= max_rank; ++i)
      text += fmt::format("{}{}", i ? "," : "", values[i]);
    return "[" + text + "]";
  };
}

}  // namespace skipper::compat
