// A visit to every element of one side of a transform, through a function-pointer callback. Not a public interface.
// The same text runs on the CPU, in the caller's own files under nvcc, and in kernels compiled at run time.
#ifndef SKIPPER_DETAIL_WALK_HPP
#define SKIPPER_DETAIL_WALK_HPP

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(__HIPCC_RTC__)
#define SKIPPER_WALK __device__ inline
#else
#define SKIPPER_WALK inline
#endif

namespace skipper {
namespace detail {

/// Programs are compiled with this layout: a change needs a new name.
struct Walk {
  static constexpr int max_rank = 32;

  void* function;
  void* data;
  /// The caller's pointer, and its stand-in: an element has the same offset from both.
  void* buffer;
  void* staged;
  long long count;
  long long first_offset;
  /// At least one dimension, fastest first.
  long long lengths[max_rank];
  long long strides[max_rank];
  int rank;
  int element_bytes;
  bool real;
  bool store;
};

SKIPPER_WALK long long offset_at(const Walk& walk, long long index) {
  long long offset = walk.first_offset;
  for (int d = 0; d < walk.rank - 1; ++d) {
    offset += index % walk.lengths[d] * walk.strides[d];
    index /= walk.lengths[d];
  }
  return offset + index * walk.strides[walk.rank - 1];
}

template <class T, class Buffer, class Offset, class Data, class Shared>
SKIPPER_WALK void visit(T (*load)(Buffer*, Offset, Data*, Shared*), const Walk& walk, long long offset) {
  static_cast<T*>(walk.staged)[offset] =
      load(static_cast<Buffer*>(walk.buffer), static_cast<Offset>(offset), static_cast<Data*>(walk.data), nullptr);
}

template <class T, class Buffer, class Offset, class Data, class Shared>
SKIPPER_WALK void visit(void (*store)(Buffer*, Offset, T, Data*, Shared*), const Walk& walk, long long offset) {
  store(static_cast<Buffer*>(walk.buffer), static_cast<Offset>(offset), static_cast<T*>(walk.staged)[offset],
        static_cast<Data*>(walk.data), nullptr);
}

template <class T>
using Load = T (*)(void*, decltype(sizeof 0), void*, void*);
template <class T>
using Store = void (*)(void*, decltype(sizeof 0), T, void*, void*);

template <class Real>
struct alignas(2 * sizeof(Real)) Pair {
  Real x;
  Real y;
};

/// For a function whose own type is unknown: it is taken to have the documented one for this precision.
template <class Real>
SKIPPER_WALK void visit_as(const Walk& walk, long long offset) {
  if (walk.real) {
    walk.store ? visit(reinterpret_cast<Store<Real>>(walk.function), walk, offset)
               : visit(reinterpret_cast<Load<Real>>(walk.function), walk, offset);
  } else {
    walk.store ? visit(reinterpret_cast<Store<Pair<Real>>>(walk.function), walk, offset)
               : visit(reinterpret_cast<Load<Pair<Real>>>(walk.function), walk, offset);
  }
}

}  // namespace detail
}  // namespace skipper

#endif
