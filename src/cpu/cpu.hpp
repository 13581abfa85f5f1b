// The CPU back end.
#pragma once

#include <memory>

#include "model/executor.hpp"
#include "model/runtime.hpp"

namespace skipper::cpu {

/// This processor, with the instruction set in use. It does not depend on the number of threads.
const Machine& machine();

/// "sse2", "avx2", "avx512" or "neon".
const char* instruction_set();

std::unique_ptr<Executor> make_executor(const Schedule& schedule, const TableSource& tables);

Runtime& runtime();

}  // namespace skipper::cpu
