#pragma once

#include <nanobind/nanobind.h>

namespace skipper::python {

/// Adds DistributedPlan, with one brick a side on each rank.
void bind_distributed(nanobind::module_& module);

}  // namespace skipper::python
