// The winners that `skipper tune` has found. docs/settings.md gives the format.
#pragma once

#include <fstream>
#include <string>
#include <vector>

#include "model/tuning.hpp"
#include "skipper/problem.hpp"

namespace skipper {

/// Empty if there is no place for one.
std::string tuning_file_path();

/// The default if the file is missing or unreadable, or has nothing on this problem. The file is read once.
Tuning stored_tuning(const std::string& device_name, const Problem& problem);

/// Those of every device.
std::vector<Tuning> stored_tunings(const Problem& problem);

/// To append to. Throws as store_tuning() does.
std::ofstream open_tuning_file();

/// Adds to the file, for this process's later plans too, and returns its path.
/// Throws Cause::invalid_argument, changing nothing, if it cannot be written or is not a tuning file.
std::string store_tuning(const std::string& device_name, const Problem& problem, const Tuning& tuning);

/// Makes the next plan read the environment and the file again.
void forget_tunings() noexcept;

}  // namespace skipper
