#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "skipper/error.hpp"

namespace skipper {

/// Complex to complex, real to half spectrum (always forward), or half spectrum to real (always inverse).
enum class Kind { c2c, r2c, c2r };

/// Forward is exp(-2πi jk/N) and inverse exp(+2πi jk/N). Neither is normalised.
enum class Direction { forward, inverse };

/// How values are stored. f16 is computed in f32.
enum class Precision { f16, f32, f64 };

enum class Placement { out_of_place, in_place };

/// Complex values as pairs in one array, or as two arrays of scalars. A real side is never planar.
enum class Layout { interleaved, planar };

/// Strides are signed, and count elements of their own side: real scalars, or complex values.
struct Axis {
  std::int64_t length = 1;
  std::int64_t input_stride = 1;
  std::int64_t output_stride = 1;

  bool operator==(const Axis&) const = default;
};

/// What to compute, and where the elements lie. It holds no pointers.
struct Problem {
  Kind kind = Kind::c2c;
  Precision precision = Precision::f32;
  /// The axes to transform. Real kinds give real lengths; their complex side holds length / 2 + 1 of the last axis.
  std::vector<Axis> axes{};
  /// The axes to repeat the transform over.
  std::vector<Axis> loops{};
  /// Read by c2c alone.
  Direction direction = Direction::forward;
  Placement placement = Placement::out_of_place;
  Layout input_layout = Layout::interleaved;
  Layout output_layout = Layout::interleaved;
  /// Where the element with all indices 0 lies, in elements from the pointer given to Plan::execute.
  std::int64_t input_offset = 0;
  std::int64_t output_offset = 0;
  /// Multiplies every output element.
  double scale = 1;
  /// Lets an out-of-place plan use its input in place of work memory.
  bool may_overwrite_input = false;

  bool operator==(const Problem&) const = default;
};

/// `batch` row-major arrays, one after another; `lengths` are slowest first.
/// In place, real rows are padded to hold their half spectrum.
SKIPPER_EXPORT Problem packed(Kind kind, Precision precision, const std::vector<std::int64_t>& lengths,
                              std::int64_t batch = 1, Placement placement = Placement::out_of_place);

/// The one-line form that the `skipper` command takes, such as "c2c f32 256x256 batch=8 inverse in-place".
SKIPPER_EXPORT std::string to_string(const Problem& problem);
SKIPPER_EXPORT Problem parse_problem(std::string_view text);

}  // namespace skipper
