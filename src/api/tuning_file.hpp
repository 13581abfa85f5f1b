// The winners that `skipper tune` has found. docs/settings.md gives the format.
#pragma once

#include <string>

#include "model/tuning.hpp"
#include "skipper/problem.hpp"

namespace skipper {

/// The default if the file is missing or unreadable, or has nothing on this problem. The file is read once.
Tuning stored_tuning(const std::string& device_name, const Problem& problem);

/// Adds to the file, for this process's later plans too, and returns its path.
/// Throws Cause::invalid_argument, changing nothing, if it cannot be written or is not a tuning file.
std::string store_tuning(const std::string& device_name, const Problem& problem, const Tuning& tuning);

/// Makes the next plan read the environment and the file again.
void forget_tunings() noexcept;

}  // namespace skipper
