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
    /// A plan takes one at most.
    std::vector<std::vector<skipper::Brick>> fields;
  };
  Side input;
  Side output;
  double scale = 1;
  skipper::Options options;
  std::optional<skipper::Communicator> communicator;
};

struct rocfft_plan_t {
  /// A Problem has one offset a side: `imaginary_shift` is how many bytes further on a planar side's second array
  /// starts.
  struct Side {
    bool planar;
    std::ptrdiff_t imaginary_shift;
    /// This process's. A side without a field counts as one, unless there is a communicator.
    size_t bricks = 1;
  };
  skipper::Problem problem;
  Side input;
  Side output;
  /// The one that was current when the plan was made.
  int device = 0;
  /// A plan is distributed if it has a field or a communicator.
  std::optional<skipper::Plan> single{};
  std::optional<skipper::DistributedPlan> distributed{};
  skipper::Communicator communicator{};
  /// By device.
  std::map<int, size_t> work_bytes{};

  [[nodiscard]] bool is_in_place() const { return problem.placement == skipper::Placement::in_place; }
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

/// Sizes past the largest int64_t become that, which no valid problem can use.
inline int64_t saturated(size_t size) { return static_cast<int64_t>(std::min<size_t>(size, INT64_MAX)); }

inline std::vector<int64_t> slowest_first(std::span<const size_t> fastest_first) {
  std::vector<int64_t> values(fastest_first.size());
  std::ranges::transform(fastest_first, values.rbegin(), saturated);
  return values;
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
inline auto listed(const size_t* values, size_t count, size_t batch_entries = 0) {
  return [=] {
    std::string text;
    for (size_t i = 0; values && i < count && count <= max_rank + batch_entries; ++i)
      text += fmt::format("{}{}", i ? "," : "", values[i]);
    return "[" + text + "]";
  };
}

}  // namespace skipper::compat
