#pragma once

#include <span>

#include "cpu/kernels.hpp"
#include "model/machine.hpp"
#include "skipper/problem.hpp"

namespace skipper::cpu {

/// The first-level data cache of nearly every processor is at least this, and maps addresses a page apart to one set.
constexpr Bytes nearest_cache_bytes = 32 << 10;
constexpr Bytes page_bytes = 4 << 10;
constexpr Bytes line_bytes = 64;

struct InstructionSet {
  bool present;
  const Kernels* f32;
  const Kernels* f64;

  [[nodiscard]] const Kernels& kernels(Precision precision) const { return precision == Precision::f64 ? *f64 : *f32; }
};

/// That of the machine's vectors, and then the narrower ones.
std::span<const InstructionSet> instruction_sets(const Machine& machine);

}  // namespace skipper::cpu
