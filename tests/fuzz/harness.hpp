#pragma once

#include <string_view>

#include "input/case.hpp"

namespace skipper::fuzz {

/// Each fuzzer defines this. It may throw Error, which is how bad input should end, and nothing else.
void parse(std::string_view text);

/// Aborts unless the case's own text gives it back.
void check_round_trip(const tools::Case& test);

}  // namespace skipper::fuzz
