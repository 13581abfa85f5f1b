#include <limits>

#include "model/factors.hpp"
#include "plan/cost.hpp"

namespace skipper {

double cpu_cost(const Pass& pass, Precision computed, const Machine& machine) {
  const int64_t length = pass.axes[0].length;
  if (2 * length * machine.vector_bytes > machine.block_bytes) return std::numeric_limits<double>::infinity();
  int64_t transforms = 1;
  for (const Dimension& loop : pass.loops) transforms *= loop.length;
  const int64_t vectors = divide_up(transforms, machine.vector_bytes / scalar_bytes(computed)) * length;
  const double work = butterfly_work(length) * (pass.operation == Operation::convolve ? 2 : 1) + 20;
  return static_cast<double>(vectors) * work + 500;
}

}  // namespace skipper
