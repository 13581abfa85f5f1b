#ifndef SKIPPER_HIP_FP16_H
#define SKIPPER_HIP_FP16_H

#include "hip_vector_types.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
/* nvcc cannot compile _Float16, which programs for AMD use. The host compiler's own uses of it must come first. */
#if defined(__x86_64__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#include <immintrin.h>
#endif
#define _Float16 __half
typedef __half2 _Float16_2;
#else
#ifdef __aarch64__
typedef __fp16 __half;
#else
__extension__ typedef _Float16 __half;
#endif
SKIPPER_HIP_PAIR(half2, __half)
typedef half2 __half2;
typedef half2 _Float16_2;
#ifdef __cplusplus
typedef __half half;
#endif

static inline __half __float2half(float value) { return (__half)value; }
static inline float __half2float(__half value) { return (float)value; }
#endif

#endif
