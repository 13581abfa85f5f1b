#pragma once

#include "model/executor.hpp"

namespace skipper {

/// The entries of a table, in double whatever the plan's precision. Spectra are made by our own CPU path.
std::vector<std::complex<double>> compute_table(const Table& table, const Problem& problem, const Options& options);

/// Which axes the options give a window, and how many spectra. Both throw if the sizes do not suit the problem.
std::vector<bool> windowed_axes(const Problem& problem, const Options& options);
int64_t filter_count(const Problem& problem, const Options& options);

}  // namespace skipper
