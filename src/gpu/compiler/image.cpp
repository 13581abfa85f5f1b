#include "gpu/compiler/image.hpp"

#include <xxhash.h>

#include <bit>
#include <cstring>

#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view signature = "SKIPPERK";
constexpr std::uint64_t version = 1;

}  // namespace

std::uint64_t checksum(std::string_view key, std::string_view code) {
  return XXH3_64bits_withSeed(code.data(), code.size(), XXH3_64bits(key.data(), key.size()));
}

std::vector<std::byte> write_image(std::span<const CachedKernel> kernels) {
  std::string image(signature);
  const auto put = [&](std::uint64_t number) { image.append(reinterpret_cast<const char*>(&number), sizeof number); };
  put(version);
  put(kernels.size());
  for (const auto& [key, code] : kernels) {
    image += key;
    put(checksum(key, code));
    put(code.size());
    image += code;
  }
  const auto bytes = std::as_bytes(std::span(image));
  return {bytes.begin(), bytes.end()};
}

std::vector<CachedKernel> read_image(std::span<const std::byte> image) {
  std::string_view rest(reinterpret_cast<const char*>(image.data()), image.size());
  const auto take = [&](std::uint64_t bytes) {
    if (bytes > rest.size()) fail(Cause::invalid_argument, "the kernel cache image is cut short");
    const std::string_view taken = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    return taken;
  };
  const auto take_number = [&] {
    std::uint64_t number = 0;
    std::memcpy(&number, take(sizeof number).data(), sizeof number);
    return number;
  };

  if (!rest.starts_with(signature)) fail(Cause::invalid_argument, "this is not an image of SkipperFFT's kernel cache");
  take(signature.size());
  if (const std::uint64_t found = take_number(); found != version) {
    fail(Cause::invalid_argument, "the kernel cache image has version {}, not {}", found, version);
  }
  std::vector<CachedKernel> kernels;
  for (std::uint64_t count = take_number(); count > 0; --count) {
    const std::string_view key = take(key_bytes);
    const std::uint64_t expected = take_number();
    const std::string_view code = take(take_number());
    if (checksum(key, code) != expected) fail(Cause::invalid_argument, "the kernel cache image is damaged");
    kernels.push_back({std::string(key), std::string(code)});
  }
  if (!rest.empty()) fail(Cause::invalid_argument, "the kernel cache image has {} bytes too many", rest.size());
  return kernels;
}

}  // namespace skipper::gpu
