/* FFTW's spelling of <hipfft/hipfftw.h>. It has a folder to itself, so that it shadows FFTW only where asked to. */
#ifndef FFTW3_H
#define FFTW3_H

#include "../hipfft/hipfftw.h"

#define FFTW_EXTERN extern
#define FFTW_CDECL
#define FFTW_CONCAT(prefix, name) prefix##name
#define FFTW_MANGLE_DOUBLE(name) FFTW_CONCAT(fftw_, name)
#define FFTW_MANGLE_FLOAT(name) FFTW_CONCAT(fftwf_, name)
#define FFTW_MANGLE_LONG_DOUBLE(name) FFTW_CONCAT(fftwl_, name)
#define FFTW_MANGLE_QUAD(name) FFTW_CONCAT(fftwq_, name)

#ifdef __cplusplus
extern "C" {
#endif

/* These two are only declared. A program that calls them links FFTW's own libfftw3l or libfftw3q. */
#define HIPFFTW_NAME(name) fftwl_##name
#define HIPFFTW_REAL long double
#include "../hipfft/hipfftw-precision.inc"

#if defined(__x86_64__) && defined(__SIZEOF_FLOAT128__) && !defined(__CUDACC__) && !defined(__HIP__)
#if !defined(__cplusplus) && !defined(FFTW_NO_Complex) && defined(_Complex_I) && defined(complex) && defined(I)
#define HIPFFTW_C99_COMPLEX _Complex float __attribute__((mode(TC)))
#endif
#define HIPFFTW_NAME(name) fftwq_##name
#define HIPFFTW_REAL __float128
#include "../hipfft/hipfftw-precision.inc"
#undef HIPFFTW_C99_COMPLEX
#endif

#ifdef __cplusplus
}
#endif

#endif
