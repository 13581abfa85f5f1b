#pragma once

#include "model/executor.hpp"

namespace skipper {

/// The entries of a table, in double whatever the plan's precision. Spectra are made by our own CPU path.
std::vector<std::complex<double>> compute_table(const Table& table);

}  // namespace skipper
