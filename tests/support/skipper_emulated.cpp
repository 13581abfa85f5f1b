#include <fmt/core.h>

#include "api/internal.hpp"
#include "api/kernels.hpp"
#include "command/programs.hpp"
#include "emulator/emulator.hpp"
#include "support/support.hpp"

int main(int argc, char** argv) {
  using namespace skipper;
  try {
    const std::string_view name = argc > 1 ? argv[1] : "";
    internal::replace_runtime(&emulator::runtime(name == "miniature" ? test::miniature_gpu() : internal::machine_for(name)));
  } catch (const Error& error) {
    fmt::print(stderr, "{}\nUsage: skipper-emulated ARCHITECTURE|miniature ARGUMENTS-OF-SKIPPER\n", error.what());
    return 2;
  }
  return tools::skipper_main(argc - 1, argv + 1);
}
