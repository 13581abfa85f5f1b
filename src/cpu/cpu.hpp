// The CPU back end.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "cpu/plan/direct.hpp"
#include "cpu/plan/sweeps.hpp"
#include "model/executor.hpp"
#include "model/runtime.hpp"

namespace skipper::cpu {

/// This processor, with the instruction set in use. It does not depend on the number of threads.
const Machine& machine();

/// A common processor whose widest instruction set has that name, if this build has kernels for the set.
std::optional<Machine> find_machine(std::string_view instruction_set);

/// Those names, with a space before each.
std::string machine_names();

/// "sse2", "avx2", "avx512" or "neon".
const char* instruction_set();

std::unique_ptr<Executor> make_executor(std::span<const SweepPlan> plans, Precision precision,
                                        const TableSource& tables, std::size_t work_bytes = 0);
std::unique_ptr<Executor> make_executor(const DirectPlan& plan);

Runtime& runtime();

}  // namespace skipper::cpu
