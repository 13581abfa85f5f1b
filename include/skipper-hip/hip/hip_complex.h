#ifndef SKIPPER_HIP_COMPLEX_H
#define SKIPPER_HIP_COMPLEX_H

#include <math.h>

#include "hip_vector_types.h"

typedef float2 hipFloatComplex;
typedef float2 hipComplex;
typedef double2 hipDoubleComplex;

#define SKIPPER_HIP_FUNCTION __host__ __device__ static inline

/* hipCadd, hipCaddf and the rest. */
#define SKIPPER_HIP_COMPLEX(C, R, f)                                                                             \
  SKIPPER_HIP_FUNCTION C make_##C(R re, R im) { return make_##R##2(re, im); }                                    \
  SKIPPER_HIP_FUNCTION R hipCreal##f(C a) { return a.x; }                                                        \
  SKIPPER_HIP_FUNCTION R hipCimag##f(C a) { return a.y; }                                                        \
  SKIPPER_HIP_FUNCTION R hipCsqabs##f(C a) { return a.x * a.x + a.y * a.y; }                                     \
  SKIPPER_HIP_FUNCTION R hipCabs##f(C a) { return hypot##f(a.x, a.y); }                                          \
  SKIPPER_HIP_FUNCTION C hipConj##f(C a) { return make_##C(a.x, -a.y); }                                         \
  SKIPPER_HIP_FUNCTION C hipCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                         \
  SKIPPER_HIP_FUNCTION C hipCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                         \
  SKIPPER_HIP_FUNCTION C hipCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  SKIPPER_HIP_FUNCTION C hipCdiv##f(C a, C b) {                                                                  \
    return hipCmul##f(a, make_##C(b.x / hipCsqabs##f(b), -b.y / hipCsqabs##f(b)));                               \
  }

SKIPPER_HIP_COMPLEX(hipFloatComplex, float, f)
SKIPPER_HIP_COMPLEX(hipDoubleComplex, double, )

SKIPPER_HIP_FUNCTION hipComplex make_hipComplex(float re, float im) { return make_float2(re, im); }

#endif
