// Run by the build: compiles kernel/general.cu for one architecture, with the compiler that plans would use.

#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "gpu/driver/compiler.hpp"

int main(int count, char** words) try {
  if (count != 3) throw std::invalid_argument("usage: skipper_build_general ARCHITECTURE OUTPUT");
  const std::string code = skipper::gpu::compile({"general", "#include \"kernel/general.cu\"\n"}, words[1]).code;
  std::ofstream output;
  output.exceptions(std::ios::failbit | std::ios::badbit);
  output.open(words[2], std::ios::binary);
  output << code;
  output.close();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
