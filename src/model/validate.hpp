#pragma once

#include "model/geometry.hpp"
#include "skipper/error.h"

namespace skipper {

/// The limits of a problem: axes and loops longer than 1, values over all of them, and the size of any offset.
constexpr int max_dimensions = 32;
constexpr int64_t max_values = int64_t{1} << 40;
constexpr int64_t max_offset = int64_t{1} << 56;

constexpr const char* name_of(Side side) { return side == Side::input ? "input" : "output"; }

/// Throws an Error that names the cause unless every device can run the problem.
void validate(const Problem& problem);
/// The part of that which leaves the layout alone.
void check_transform(const Problem& problem);

/// The same work with at least one axis, stride 1 wherever the length is 1, and spans that start within their axes.
/// An r2r axis of length 1 only scales, so that goes into the scale. Input whose elements may coincide is not
/// overwritten. Throws as validate() does.
Problem normalised(Problem problem);

/// Throws Cause::invalid_argument unless a callback's name is a C identifier, and so is safe in a kernel's text.
SKIPPER_EXPORT void check_identifier(std::string_view name);

}  // namespace skipper
