/* What every header of SkipperFFT's stand-in for the HIP runtime needs. */
#ifndef SKIPPER_HIP_COMMON_H
#define SKIPPER_HIP_COMMON_H

#if defined(__HIP__) && !defined(__CUDACC__)
#error "These headers stand in for ROCm's, and hide them. Leave skipper-hip off the include path of AMD's compiler."
#endif

#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)

/* For programs that ask: types and numbers are AMD's on every device. These headers never test the macros. */
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__) && !defined(__HIP_PLATFORM_NVCC__)
#define __HIP_PLATFORM_AMD__ 1
#endif

/* Without nvcc, device functions and variables are ordinary ones, which the CPU back end can use. */
#if !defined(__CUDACC__) && !defined(__device__)
#define __host__
#define __device__
#define __global__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
#endif

#endif
