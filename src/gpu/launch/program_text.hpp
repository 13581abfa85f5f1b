// A program as C++ text with designated initialisers, so that a logged kernel can be read. Zeros are left out.
#pragma once

#include <string>

#include "kernel/program.hpp"

namespace skipper::gpu {

std::string initialiser(const kernel::Program& program);
std::string initialiser(const kernel::Stage& stage);

}  // namespace skipper::gpu
