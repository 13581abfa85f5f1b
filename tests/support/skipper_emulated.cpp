#include <fmt/core.h>

#include "api/internal.hpp"
#include "api/kernels.hpp"
#include "command/programs.hpp"
#include "emulator/emulator.hpp"

int main(int argc, char** argv) {
  using namespace skipper;
  try {
    internal::replace_runtime(&emulator::runtime(internal::machine_for(argc > 1 ? argv[1] : "")));
  } catch (const Error& error) {
    fmt::print(stderr, "{}\nUsage: skipper-emulated ARCHITECTURE ARGUMENTS-OF-SKIPPER\n", error.what());
    return 2;
  }
  return tools::skipper_main(argc - 1, argv + 1);
}
