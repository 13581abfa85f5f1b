// The kernels that are built into the library.
#include "kernel/general.hpp"

SKIPPER_KERNEL(skipper::kernel::general_threads, 2)
skipper_general_f32(SKIPPER_ARGUMENTS skipper::kernel::GeneralArguments<float> arguments) {
  skipper::kernel::run_general(arguments);
}

SKIPPER_KERNEL(skipper::kernel::general_threads, 1)
skipper_general_f64(SKIPPER_ARGUMENTS skipper::kernel::GeneralArguments<double> arguments) {
  skipper::kernel::run_general(arguments);
}
