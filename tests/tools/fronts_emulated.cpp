// rocfft-bench or hipfft-bench, as the first argument says, on an emulated H100.
#include "api/internal.hpp"
#include "api/kernels.hpp"
#include "command/programs.hpp"
#include "emulator/emulator.hpp"

int main(int argc, char** argv) {
  using namespace skipper;
  if (argc < 2) return 2;
  internal::replace_runtime(&emulator::runtime(internal::machine_for("sm_90")));
  return tools::front_main(argc - 1, argv + 1, std::string_view(argv[1]) == "hipfft-bench");
}
