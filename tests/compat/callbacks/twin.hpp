// All of a source file with one callback. Without relocatable code, nvcc gives two such files' callbacks one value.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

namespace {

template <int value>
__device__ __half load_constant(void* /*buffer*/, size_t /*offset*/, void* /*data*/, void* /*shared*/) {
  return __float2half(value);
}

template <class Pointer>
void* fetched(const Pointer& symbol) {
  void* pointer = nullptr;
  hipMemcpyFromSymbol(&pointer, HIP_SYMBOL(symbol), sizeof pointer);
  return pointer;
}

}  // namespace
