// A fuzz target for images of the kernel cache.
#include <algorithm>
#include <cstdlib>

#include "gpu/compiler/image.hpp"
#include "skipper/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace skipper::gpu;
  const std::span input = std::as_bytes(std::span(data, size));
  const auto check = [](std::span<const std::byte> image) {
    try {
      // What is accepted has only one spelling.
      if (!std::ranges::equal(write_image(read_image(image)), image)) std::abort();
    } catch (const skipper::Error& error) {
      if (error.cause() != skipper::Cause::invalid_argument) std::abort();
    }
  };
  check(input);

  // A fuzzer cannot guess checksums, so the input also lies over part of a sound image, and cuts it.
  if (size < 2) return 0;
  const CachedKernel kernels[] = {{std::string(key_bytes, 'a'), "some code"}, {std::string(key_bytes, 'b'), ""}};
  std::vector<std::byte> image = write_image(kernels);
  image.resize(std::max<std::size_t>(data[0], data[1] + size - 2));
  std::ranges::copy(input.subspan(2), image.begin() + data[1]);
  check(image);
  return 0;
}
