/* FFTW 3's interface in double (fftw_) and single (fftwf_) precision, served by SkipperFFT.
   Host arrays are transformed on the CPU, and device arrays on their GPU. */
#ifndef HIPFFTW_H_
#define HIPFFTW_H_

#include <stddef.h>
#include <stdio.h>

#include "hipfft-export.h"

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD (+1)

/* Planning never touches the arrays, and an out-of-place transform never writes its input. Of these flags, only
   FFTW_WISDOM_ONLY changes anything, but for FFTW_ESTIMATE, which lets the arrays be null. */
#define FFTW_MEASURE 0x0U
#define FFTW_DESTROY_INPUT 0x1U
#define FFTW_UNALIGNED 0x2U
#define FFTW_CONSERVE_MEMORY 0x4U
#define FFTW_EXHAUSTIVE 0x8U
#define FFTW_PRESERVE_INPUT 0x10U
#define FFTW_PATIENT 0x20U
#define FFTW_ESTIMATE 0x40U
#define FFTW_ESTIMATE_PATIENT 0x80U
#define FFTW_BELIEVE_PCOST 0x100U
#define FFTW_NO_DFT_R2HC 0x200U
#define FFTW_NO_NONTHREADED 0x400U
#define FFTW_NO_BUFFERING 0x800U
#define FFTW_NO_INDIRECT_OP 0x1000U
#define FFTW_ALLOW_LARGE_GENERIC 0x2000U
#define FFTW_NO_RANK_SPLITS 0x4000U
#define FFTW_NO_VRANK_SPLITS 0x8000U
#define FFTW_NO_VRECURSE 0x10000U
#define FFTW_NO_SIMD 0x20000U
#define FFTW_NO_SLOW 0x40000U
#define FFTW_NO_FIXED_RADIX_LARGE_N 0x80000U
#define FFTW_ALLOW_PRUNING 0x100000U
#define FFTW_WISDOM_ONLY 0x200000U

#define FFTW_NO_TIMELIMIT (-1.0)

/* A length, and its strides in the input and the output. */
typedef struct hipfftw_iodim {
  int n, is, os;
} hipfftw_iodim;

typedef struct hipfftw_iodim64 {
  ptrdiff_t n, is, os;
} hipfftw_iodim64;

/* The real transform along one axis. REDFT00, 10, 01 and 11 are DCT I to IV, and the RODFT kinds DST I to IV. */
typedef enum hipfftw_r2r_kind {
  FFTW_R2HC = 0,
  FFTW_HC2R = 1,
  FFTW_DHT = 2,
  FFTW_REDFT00 = 3,
  FFTW_REDFT01 = 4,
  FFTW_REDFT10 = 5,
  FFTW_REDFT11 = 6,
  FFTW_RODFT00 = 7,
  FFTW_RODFT01 = 8,
  FFTW_RODFT10 = 9,
  FFTW_RODFT11 = 10
} hipfftw_r2r_kind;

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*hipfftw_write_char_func)(char character, void* data);
typedef int (*hipfftw_read_char_func)(void* data);
/* Calls `work` on each of `count` jobs that lie `bytes` apart, on any threads, and returns when all are done. */
typedef void (*hipfftw_parallel_loop_func)(void* (*work)(char*), char* jobs, size_t bytes, int count, void* data);

#define HIPFFTW_NAME(name) fftw_##name
#define HIPFFTW_REAL double
#include "hipfftw-precision.inc"

#define HIPFFTW_NAME(name) fftwf_##name
#define HIPFFTW_REAL float
#include "hipfftw-precision.inc"

#ifdef __cplusplus
}
#endif

#endif
