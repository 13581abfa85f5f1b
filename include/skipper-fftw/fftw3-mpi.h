/* FFTW 3's MPI interface, served by SkipperFFT's distributed plans. It takes host arrays. */
#ifndef FFTW3_MPI_H
#define FFTW3_MPI_H

#include <mpi.h>

#include "fftw3.h"

/* The least block that leaves none of the axis over. */
#define FFTW_MPI_DEFAULT_BLOCK (0)

/* Of one axis: that side is in an order of its own, which saves an exchange. */
#define FFTW_MPI_SCRAMBLED_IN 0x8000000U
#define FFTW_MPI_SCRAMBLED_OUT 0x10000000U
/* Of several axes: that side has its first two swapped, which saves an exchange. */
#define FFTW_MPI_TRANSPOSED_IN 0x20000000U
#define FFTW_MPI_TRANSPOSED_OUT 0x40000000U

/* A length, and its blocks in the input and the output. */
typedef struct {
  ptrdiff_t n, ib, ob;
} fftw_mpi_ddim, fftwf_mpi_ddim, fftwl_mpi_ddim;

#ifdef __cplusplus
extern "C" {
#endif

#define HIPFFTW_COMM MPI_Comm

#define HIPFFTW_NAME(name) fftw_##name
#define HIPFFTW_MPI(name) fftw_mpi_##name
#define HIPFFTW_REAL double
#include "fftw3-mpi-precision.inc"

#define HIPFFTW_NAME(name) fftwf_##name
#define HIPFFTW_MPI(name) fftwf_mpi_##name
#define HIPFFTW_REAL float
#include "fftw3-mpi-precision.inc"

/* Only declared. A program that calls it links FFTW's own libfftw3l_mpi. */
#define HIPFFTW_NAME(name) fftwl_##name
#define HIPFFTW_MPI(name) fftwl_mpi_##name
#define HIPFFTW_REAL long double
#include "fftw3-mpi-precision.inc"

#undef HIPFFTW_COMM

#ifdef __cplusplus
}
#endif

#endif
