// A callback replaces the plan's own read of each input element, or write of each output element. It runs exactly
// once per element, in no fixed order and on many threads, and the plan reaches that buffer through it alone.
// (In r2r, a load may run twice for an element.)
// `buffer` is the pointer given to Plan::execute; `offset` counts elements from it, with strides and offset applied.
#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace skipper {

/// Device source text, compiled into the kernels. With T as float, double, float2 or double2 (f16 uses float and
/// float2), and pointers to any types in place of void*, it defines one of
///   T load(const void* buffer, size_t offset, void* data)
///   void store(void* buffer, size_t offset, T element, void* data)
struct SourceCallback {
  std::string text;
};

/// An extern "C" device function with rocFFT's signature, linked into the kernels: LTO-IR on NVIDIA, SPIR-V on AMD.
struct LinkedCallback {
  std::string symbol;
  std::vector<std::byte> code;
};

/// For plans on the CPU. A double holds every precision exactly; a real side uses the real part alone.
using HostLoad = std::function<std::complex<double>(const void* buffer, std::size_t offset)>;
using HostStore = std::function<void(void* buffer, std::size_t offset, std::complex<double> element)>;

using LoadCallback = std::variant<std::monostate, SourceCallback, LinkedCallback, HostLoad>;
using StoreCallback = std::variant<std::monostate, SourceCallback, LinkedCallback, HostStore>;

}  // namespace skipper
