#ifndef SKIPPER_HIP_VECTOR_TYPES_H
#define SKIPPER_HIP_VECTOR_TYPES_H

#include "hip_common.h"

#ifndef __CUDACC__ /* nvcc has its own, with the same layout. */
#ifdef __cplusplus
#define SKIPPER_HIP_CONSTRUCTORS(name, T)               \
  name() = default;                                     \
  constexpr explicit name(T both) : x(both), y(both) {} \
  constexpr name(T first, T second) : x(first), y(second) {}
#else
#define SKIPPER_HIP_CONSTRUCTORS(name, T)
#endif

#define SKIPPER_HIP_PAIR(name, T)                               \
  typedef struct __attribute__((aligned(2 * sizeof(T)))) name { \
    T x, y;                                                     \
    SKIPPER_HIP_CONSTRUCTORS(name, T)                           \
  } name;                                                       \
  static inline name make_##name(T x, T y) {                    \
    const name pair = {x, y};                                   \
    return pair;                                                \
  }

SKIPPER_HIP_PAIR(char2, signed char)
SKIPPER_HIP_PAIR(short2, short)
SKIPPER_HIP_PAIR(int2, int)
SKIPPER_HIP_PAIR(float2, float)
SKIPPER_HIP_PAIR(double2, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
#endif
} dim3;
#endif

#ifdef __cplusplus
extern "C++" {
/* Arithmetic part by part, as on AMD. These are templates, so that a program's own operators come first. */
namespace skipper_hip {
template <class V>
struct Pair {};
template <>
struct Pair<float2> {
  using Type = float2;
  using Part = float;
};
template <>
struct Pair<double2> {
  using Type = double2;
  using Part = double;
};
}  // namespace skipper_hip

#define SKIPPER_HIP_OPERATOR(op)                                                  \
  template <class V, class = typename skipper_hip::Pair<V>::Type>                 \
  __host__ __device__ V operator op(V a, V b) {                                   \
    return {a.x op b.x, a.y op b.y};                                              \
  }                                                                               \
  template <class V>                                                              \
  __host__ __device__ V operator op(V a, typename skipper_hip::Pair<V>::Part b) { \
    return {a.x op b, a.y op b};                                                  \
  }                                                                               \
  template <class V>                                                              \
  __host__ __device__ V operator op(typename skipper_hip::Pair<V>::Part a, V b) { \
    return {a op b.x, a op b.y};                                                  \
  }                                                                               \
  template <class V, class Other, class = typename skipper_hip::Pair<V>::Type>    \
  __host__ __device__ V& operator op##=(V & a, Other b) {                         \
    return a = a op b;                                                            \
  }

SKIPPER_HIP_OPERATOR(+)
SKIPPER_HIP_OPERATOR(-)
SKIPPER_HIP_OPERATOR(*)
SKIPPER_HIP_OPERATOR(/)

template <class V, class = typename skipper_hip::Pair<V>::Type>
__host__ __device__ V operator-(V a) {
  return {-a.x, -a.y};
}

template <class V, class = typename skipper_hip::Pair<V>::Type>
__host__ __device__ bool operator==(V a, V b) {
  return a.x == b.x && a.y == b.y;
}

template <class V, class = typename skipper_hip::Pair<V>::Type>
__host__ __device__ bool operator!=(V a, V b) {
  return !(a == b);
}
}
#endif

#endif
