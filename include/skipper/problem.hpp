#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skipper/error.hpp"

namespace skipper {

enum class Kind {
  c2c,
  /// Real to half spectrum, which is always forward, and back, which is always inverse.
  r2c,
  c2r,
  /// Real to real, in the Basis of each axis.
  r2r,
  /// Forward, times a spectrum, inverse, and divided by the product of the lengths: a cyclic convolution.
  complex_convolution,
  real_convolution,
};

/// By FFTW's definitions, so not normalised: dct1 to dct4 are REDFT00, REDFT10, REDFT01 and REDFT11, and dst1 to dst4
/// the RODFT kinds. dct1 needs a length of at least 2.
enum class Basis { dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4, r2hc, hc2r, dht };

/// Forward is exp(-2πi jk/N) and inverse exp(+2πi jk/N). Neither is normalised.
enum class Direction { forward, inverse };

/// How values are stored. f16 and bf16 are computed in f32. The integers are for Problem::input_precision alone.
enum class Precision { f16, f32, f64, bf16, i8, u8, i16, u16 };

enum class Placement { out_of_place, in_place };

/// Complex values as pairs in one array, or as two arrays of scalars. A real side is never planar.
enum class Layout { interleaved, planar };

/// The part of an axis that one side stores: element j stands for index (first + j) mod length. The rest of an input
/// counts as 0, and the rest of an output is dropped. Along a half spectrum and in r2r, `first` must be 0.
struct Span {
  std::int64_t first = 0;
  /// 0 is all of the axis.
  std::int64_t count = 0;
  /// Stores the same indices in ascending order instead: 0, 1, 6, 7 for the four from 6 on in a length of 8.
  bool ascending = false;

  bool operator==(const Span&) const = default;
};

/// The `count` indices around 0. With the whole length, this is fftshift on an output and ifftshift on an input.
constexpr Span centred(std::int64_t count) { return {-(count / 2), count}; }

/// The `count` lowest frequencies, in the order that a transform of that length would have them.
constexpr Span lowest(std::int64_t count) { return {-(count / 2), count, true}; }

/// Strides are signed, and count elements of their own side: real scalars, or complex values.
struct Axis {
  std::int64_t length = 1;
  std::int64_t input_stride = 1;
  std::int64_t output_stride = 1;
  /// Read by r2r alone, and not of loops.
  Basis basis = Basis::dct2;
  /// Loops have none.
  Span input{};
  Span output{};

  bool operator==(const Axis&) const = default;
};

/// What to compute, and where the elements lie. It holds no pointers.
struct Problem {
  Kind kind = Kind::c2c;
  Precision precision = Precision::f32;
  /// The axes to transform. r2c and c2r give real lengths; their complex side holds length / 2 + 1 of the last axis.
  /// Without any, c2c copies complex values and r2r real ones.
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
  /// Lets an out-of-place plan use its input in place of work memory, unless elements of it coincide.
  bool may_overwrite_input = false;
  /// Out of place, the input may be stored in any precision of 8 or 16 bits. Integers keep their values.
  std::optional<Precision> input_precision{};

  bool operator==(const Problem&) const = default;
};

/// `batch` row-major arrays, one after another; `lengths` are slowest first.
/// In place, real rows are padded to hold their half spectrum.
SKIPPER_EXPORT Problem packed(Kind kind, Precision precision, const std::vector<std::int64_t>& lengths,
                              std::int64_t batch = 1, Placement placement = Placement::out_of_place);

/// `problem` with the strides of row-major arrays that hold just its spans, loops outermost.
SKIPPER_EXPORT Problem packed(Problem problem);

/// The problem that undoes this one: from its output to its input, with the opposite kind or bases, and the scale that
/// makes the two an identity if no span drops anything. Throws for a convolution, and for a scale of 0.
SKIPPER_EXPORT Problem inverse(Problem problem);

/// The one-line form that the `skipper` command takes, such as "c2c f32 256x256 batch=8 inverse in-place".
SKIPPER_EXPORT std::string to_string(const Problem& problem);
SKIPPER_EXPORT Problem parse_problem(std::string_view text);

}  // namespace skipper
