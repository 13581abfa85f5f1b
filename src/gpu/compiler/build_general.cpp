// Run by the build: compiles kernel/general.cu for one architecture, as a plan would compile its kernels.
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "gpu/compiler/code.hpp"
#include "gpu/compiler/compiler.hpp"
#include "gpu/device/cards.hpp"

int main(int count, char** words) try {
  using namespace skipper::gpu;
  if (count != 3) throw std::invalid_argument("usage: skipper_build_general ARCHITECTURE OUTPUT");
  // The name is part of the cache's key, so code from another compiler is never built in.
  const KernelSource source{"general.cu with " + describe_compiler(backend_of(words[1])),
                            "#include \"kernel/general.cu\"\n"};
  with_code(source, words[1], [&](std::string_view code) {
    std::ofstream output;
    output.exceptions(std::ios::failbit | std::ios::badbit);
    output.open(words[2], std::ios::binary);
    output << code;
    output.close();
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
