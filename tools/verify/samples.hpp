// A few problems for every method and feature, which `skipper doctor --report` and the tests check.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "input/case.hpp"

namespace skipper::tools {

/// All that parse_cases() makes of them.
std::vector<Case> cases_of(std::initializer_list<std::string> texts);

/// One for each rule of the planner and each step of a pass. Few, since each costs the emulator a compilation.
std::vector<Case> one_of_each();

/// The same for what rocFFT lacks.
std::vector<Case> one_of_each_extension();

/// Few bins of an awkward length, and the reverse.
std::vector<Case> direct_sums();

/// A real line that is split reads its spectrum through mirror images. The last has a filter for each channel.
std::vector<Case> deferred_spectra();

/// On an H100: Rader, a real Bluestein, packed work memory, shared axes, relays, clusters and prefetching.
std::vector<Case> methods_of_large_problems();

}  // namespace skipper::tools
