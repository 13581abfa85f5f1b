#pragma once

#include "model/schedule.hpp"

namespace skipper {

/// The memory of the tables that a schedule names, with entries of that precision.
std::size_t table_bytes(const Schedule& schedule, Precision precision);

}  // namespace skipper
