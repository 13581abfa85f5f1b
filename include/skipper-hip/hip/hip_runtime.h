/* hip_runtime_api.h, kernel launches, and the standard headers that HIP programs take for granted. */
#ifndef SKIPPER_HIP_RUNTIME_H
#define SKIPPER_HIP_RUNTIME_H

#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <utility>
#endif

#include "hip_runtime_api.h"
#include "library_types.h"

#define HIP_KERNEL_NAME(...) __VA_ARGS__

#ifdef __CUDACC__
/* The inner macro takes a name that HIP_KERNEL_NAME has turned into text with commas. */
/* clang-format off */
#define SKIPPER_HIP_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
  kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
/* clang-format on */
#define hipLaunchKernelGGL(kernel, ...) SKIPPER_HIP_LAUNCH((kernel), __VA_ARGS__)
#else
/* So that a header's kernels compile where none is launched. Called as a function, a kernel is one thread. */
#ifdef __cplusplus
constexpr dim3 threadIdx(0, 0, 0), blockIdx(0, 0, 0), blockDim, gridDim;
#else
__attribute__((unused)) static const dim3 threadIdx = {0, 0, 0}, blockIdx = {0, 0, 0}, blockDim = {1, 1, 1},
                                          gridDim = {1, 1, 1};
#endif
#define hipLaunchKernelGGL(...) _Pragma("GCC error \"a file that launches kernels must be compiled by nvcc\"")
#endif

#endif
