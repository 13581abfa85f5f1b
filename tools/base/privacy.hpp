#pragma once

#include <string>

namespace skipper::tools {

/// `text` without the names of the user and the host, and with only the last part of a path that is not the system's.
std::string without_personal_data(std::string text);

}  // namespace skipper::tools
