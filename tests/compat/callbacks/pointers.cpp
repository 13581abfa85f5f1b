// Function-pointer callbacks, as a program would write them. Both c++ and nvcc compile this folder into modules, which
// have no plan in them.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <string>

/// A complex type of the program's own, aligned only as its parts are.
template <class Real>
struct Own {
  Real x, y;
};

template <class T>
__device__ T load_same(T* buffer, size_t offset, void* /*data*/, void* /*shared*/) {
  return buffer[offset];
}

template <class T>
__device__ void store_same(T* buffer, size_t offset, T element, void* /*data*/, void* /*shared*/) {
  buffer[offset] = element;
}

__constant__ float factors[3];

template <class Real>
__device__ Real times(Real value, float factor) {
  return static_cast<Real>(static_cast<double>(value) * factor);
}

template <class Real>
__device__ Own<Real> times(Own<Real> value, float factor) {
  return {times(value.x, factor), times(value.y, factor)};
}

/// These two multiply by a factor that depends on the offset, and count their calls, as a Trial expects.
template <class T>
__device__ T load_scaled(void* buffer, size_t offset, void* calls, void* shared) {
  static_cast<unsigned char*>(calls)[offset] += shared ? 2 : 1;
  return times(static_cast<T*>(buffer)[offset], factors[offset % 3]);
}

template <class T>
__device__ void store_scaled(void* buffer, size_t offset, T element, void* calls, void* shared) {
  static_cast<unsigned char*>(calls)[offset] += shared ? 2 : 1;
  static_cast<T*>(buffer)[offset] = times(element, factors[offset % 3]);
}

__device__ float widen_real(void* buffer, size_t offset, void* /*data*/, void* /*shared*/) {
  return static_cast<short*>(buffer)[offset];
}

__device__ float2 widen_complex(const short2* buffer, unsigned long long offset, void* /*data*/, void* /*shared*/) {
  return make_float2(buffer[offset].x, buffer[offset].y);
}

__device__ void store_doubled(void* buffer, size_t offset, float2 element, void* /*data*/, void* /*shared*/) {
  static_cast<float2*>(buffer)[offset] = element * 2;
}

// Each name, with the pointer that it fetches.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
// clang-format off
#define FOR_FULL_PRECISIONS(X, function)                 \
  X(function##_real_f32, function<float>)                \
  X(function##_complex_f32, function<Own<float>>)        \
  X(function##_real_f64, function<double>)               \
  X(function##_complex_f64, function<Own<double>>)
#define FOR_CALLBACKS(X)                                 \
  FOR_FULL_PRECISIONS(X, load_same)                      \
  FOR_FULL_PRECISIONS(X, store_same)                     \
  FOR_FULL_PRECISIONS(X, load_scaled)                    \
  FOR_FULL_PRECISIONS(X, store_scaled)                   \
  X(load_scaled_complex_f16, load_scaled<Own<__half>>)   \
  X(store_scaled_complex_f16, store_scaled<Own<__half>>) \
  X(store_scaled_real_f16, store_scaled<__half>)         \
  X(load_short_real, widen_real)                         \
  X(load_short_complex, widen_complex)                   \
  X(store_twice, store_doubled)
// clang-format on

#define DEFINE_POINTER(name, function) __device__ auto name = function;
FOR_CALLBACKS(DEFINE_POINTER)
// NOLINTEND(bugprone-macro-parentheses)

/// Null if there is no such callback, or it cannot be fetched.
extern "C" SKIPPER_EXPORT void* fetch(const char* wanted) {
  const float values[] = {-1, 0.5, 0.5};
  if (hipMemcpyToSymbol(HIP_SYMBOL(factors), values, sizeof values) != hipSuccess) return nullptr;
  void* pointer = nullptr;
#define FETCH_POINTER(name, function) \
  if (std::string(wanted) == #name) hipMemcpyFromSymbol(&pointer, HIP_SYMBOL(name), sizeof pointer);
  FOR_CALLBACKS(FETCH_POINTER)
  return pointer;
}
