#include <fmt/core.h>

#include "api/internal.hpp"
#include "command/programs.hpp"
#include "emulator/emulator.hpp"
#include "support/support.hpp"

int main(int argc, char** argv) {
  using namespace skipper;
  try {
    internal::replace_runtime(&emulator::runtime(test::machine_named(argc > 1 ? argv[1] : "")));
  } catch (const Error& error) {
    fmt::print(stderr, "{}\nUsage: skipper-emulated ARCHITECTURE|miniature ARGUMENTS-OF-SKIPPER\n", error.what());
    return 2;
  }
  return tools::skipper_main(argc - 1, argv + 1);
}
