#pragma once

#include "model/executor.hpp"

namespace skipper {

/// The entries of a table, in double whatever the plan's precision. Spectra are made by our own CPU path.
std::vector<std::complex<double>> compute_table(const Table& table, const Problem& problem, const Options& options);

inline const std::vector<std::vector<double>>& windows_of(const Options& options, Side side) {
  return side == Side::input ? options.windows : options.output_windows;
}

inline bool has_windows(const Options& options) {
  return std::ranges::any_of(both_sides, [&](Side side) {
    return std::ranges::any_of(windows_of(options, side), [](const auto& window) { return !window.empty(); });
  });
}

/// Which axes the options give a window, and how many spectra. Both throw if the sizes do not suit the problem.
std::vector<bool> windowed_axes(const Problem& problem, const Options& options, Side side);
int64_t filter_count(const Problem& problem, const Options& options);

}  // namespace skipper
