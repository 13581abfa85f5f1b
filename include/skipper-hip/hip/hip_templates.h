// The C++ overloads of hip_runtime_api.h, which includes this file.
#ifndef SKIPPER_HIP_TEMPLATES_H
#define SKIPPER_HIP_TEMPLATES_H

template <class T>
hipError_t hipMalloc(T** pointer, size_t bytes) {
  return hipMalloc((void**)pointer, bytes);
}

template <class T>
hipError_t hipMallocManaged(T** pointer, size_t bytes, unsigned flags = hipMemAttachGlobal) {
  return hipMallocManaged((void**)pointer, bytes, flags);
}

template <class T>
hipError_t hipHostMalloc(T** pointer, size_t bytes, unsigned flags = hipHostMallocDefault) {
  return hipHostMalloc((void**)pointer, bytes, flags);
}

template <class T>
hipError_t hipMallocAsync(T** pointer, size_t bytes, hipStream_t stream) {
  return hipMallocAsync((void**)pointer, bytes, stream);
}

#ifndef __CUDACC__

template <class T>
hipError_t hipMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  if (offset > sizeof(T) || bytes > sizeof(T) - offset) return hipMemcpyFromSymbol(to, (const void*)nullptr, bytes);
  return hipMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}

template <class T>
hipError_t hipMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
  if (offset > sizeof(T) || bytes > sizeof(T) - offset) return hipMemcpyToSymbol((const void*)nullptr, from, bytes);
  return hipMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}

#else

#include <skipper/detail/device_callback.hpp>

namespace skipper_hip {

/// CUDA has the same number for every error here that it has too.
inline hipError_t from_cuda(cudaError_t error) {
#define SKIPPER_HIP_SAME(name, number, text) \
  if (static_cast<int>(error) == (number)) return name;
  SKIPPER_HIP_ERRORS(SKIPPER_HIP_SAME)
  return hipErrorUnknown;
}

/// The program's own launches leave their errors with the CUDA runtime that nvcc links into it.
inline hipError_t last_error() {
  const hipError_t ours = hipGetLastError();
  const hipError_t launches = from_cuda(cudaGetLastError());
  return ours != hipSuccess ? ours : launches;
}

}  // namespace skipper_hip

#define hipGetLastError() skipper_hip::last_error()

/// Also makes the callbacks among the fetched values known to the library. Static, as each file has its own.
template <class T>
static hipError_t hipMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  using Fetched = skipper::detail::Fetched<typename std::remove_cv<typename std::remove_all_extents<T>::type>::type>;
  cudaError_t error = cudaMemcpyFromSymbol(to, symbol, bytes, offset, static_cast<cudaMemcpyKind>(kind));
  for (size_t at = 0; Fetched::is_callback && error == cudaSuccess && at + sizeof(void*) <= bytes;
       at += sizeof(void*)) {
    void* function = nullptr;
    error = cudaMemcpy(&function, static_cast<char*>(to) + at, sizeof function, cudaMemcpyDefault);
    Fetched::note(function);
  }
  return skipper_hip::from_cuda(error);
}

template <class T>
hipError_t hipMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return skipper_hip::from_cuda(cudaMemcpyToSymbol(symbol, from, bytes, offset, static_cast<cudaMemcpyKind>(kind)));
}

#endif

#endif
