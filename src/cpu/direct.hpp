// The executors of direct plans.
#pragma once

#include <memory>

#include "cpu/plan/direct.hpp"
#include "model/executor.hpp"

namespace skipper::cpu {

std::unique_ptr<Executor> make_butterfly(const DirectPlan& plan);
std::unique_ptr<Executor> make_matrices(const DirectPlan& plan);
std::unique_ptr<Executor> make_copy(const DirectPlan& plan);

/// From each side's pointer to its element with all indices 0.
struct Offsets {
  explicit Offsets(const Problem& problem)
      : input(problem.input_offset * element_bytes(problem, Side::input)),
        output(problem.output_offset * element_bytes(problem, Side::output)) {}

  [[nodiscard]] const std::byte* from(const void* array) const { return static_cast<const std::byte*>(array) + input; }
  [[nodiscard]] std::byte* to(void* array) const { return static_cast<std::byte*>(array) + output; }

  Bytes input;
  Bytes output;
};

}  // namespace skipper::cpu
