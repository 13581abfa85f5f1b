// The kernel cache as one run of bytes, for programs that carry it between processes. Numbers are little-endian.
//
//   "SKIPPERK", version (8 bytes), entry count (8)
//   for each entry: key (32), checksum (8), length of the code (8), code
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace skipper::gpu {

constexpr std::size_t key_bytes = 32;

struct CachedKernel {
  std::string key;
  std::string code;

  bool operator==(const CachedKernel&) const = default;
};

std::uint64_t checksum(std::string_view key, std::string_view code);

std::vector<std::byte> write_image(std::span<const CachedKernel> kernels);

/// Throws Cause::invalid_argument unless every byte is in order.
std::vector<CachedKernel> read_image(std::span<const std::byte> image);

}  // namespace skipper::gpu
