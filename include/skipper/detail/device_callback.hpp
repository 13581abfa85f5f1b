// Function-pointer callbacks on NVIDIA. Not a public interface.
// A __device__ function pointer can be called only from code that was linked with it, so the kernel that calls it is
// compiled into the caller's own file, and made known to the library when that file fetches the pointer.
#ifndef SKIPPER_DETAIL_DEVICE_CALLBACK_HPP
#define SKIPPER_DETAIL_DEVICE_CALLBACK_HPP

#include <type_traits>

#include "../error.h"
#include "walk.hpp"

namespace skipper {
namespace detail {

struct DeviceCallback {
  void* function;
  /// Tells source files apart. Null with relocatable device code, where a pointer means the same in all of them.
  const void* file;
  int element_bytes;
  bool store;
  /// Enqueues the walk. Returns null, or why it could not.
  const char* (*launch)(const Walk& walk, void* stream);
};

SKIPPER_EXPORT void register_callback(const DeviceCallback& callback);

#ifdef __CUDACC__
namespace {  // Every file needs kernels of its own.

template <class Function>
__global__ void __launch_bounds__(256) walk_kernel(const Walk walk) {
  const long long step = static_cast<long long>(gridDim.x) * blockDim.x;
  for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; i < walk.count; i += step) {
    visit(reinterpret_cast<Function>(walk.function), walk, offset_at(walk, i));
  }
}

template <class Function>
const char* launch_walk(const Walk& walk, void* stream) {
  const long long blocks = (walk.count + 255) / 256;
  void* arguments[] = {const_cast<Walk*>(&walk)};
  const cudaError_t error = cudaLaunchKernel(walk_kernel<Function>, dim3(blocks < (1 << 20) ? blocks : 1 << 20),
                                             dim3(256), arguments, 0, static_cast<cudaStream_t>(stream));
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

template <class = void>
const void* this_file() {
#ifdef __CUDACC_RDC__
  return nullptr;
#else
  static char tag;
  return &tag;
#endif
}

template <class Function, class T>
void register_as(void* function, bool store) {
  // Loads the kernel now, so that an execution does not have to.
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, walk_kernel<Function>);
  register_callback({function, this_file(), static_cast<int>(sizeof(T)), store, launch_walk<Function>});
}

/// Registers a value that was fetched from a symbol of type Symbol, if that can be a callback.
template <class Symbol, class = void>
struct Fetched {
  static constexpr bool is_callback = false;
  static void note(void*) {}
};

/// Holds only where visit() accepts the function: a pointer of the same shape may serve the program in other ways.
template <class T, class Offset>
using IfElement = typename std::enable_if<std::is_trivially_copyable<T>::value && std::is_copy_assignable<T>::value &&
                                          std::is_integral<Offset>::value && sizeof(Offset) == 8>::type;

template <class T, class Buffer, class Offset, class Data, class Shared>
struct Fetched<T (*)(Buffer*, Offset, Data*, Shared*), IfElement<T, Offset>> {
  static constexpr bool is_callback = true;
  static void note(void* function) { register_as<T (*)(Buffer*, Offset, Data*, Shared*), T>(function, false); }
};

template <class T, class Buffer, class Offset, class Data, class Shared>
struct Fetched<void (*)(Buffer*, Offset, T, Data*, Shared*), IfElement<T, Offset>> {
  static constexpr bool is_callback = true;
  static void note(void* function) { register_as<void (*)(Buffer*, Offset, T, Data*, Shared*), T>(function, true); }
};

}  // namespace
#endif

}  // namespace detail
}  // namespace skipper

#endif
