#pragma once

#include "skipper/plan.hpp"

namespace skipper::python {

/// The function that XLA's foreign function interface calls for a transform on that back end.
///
/// A call has one attribute, the problem's text. Its arguments are the input, then either nothing, or a window for each
/// axis of the input and then of the output, where an empty one is none. Its result is the output.
void* xla_handler(Backend backend);

}  // namespace skipper::python
