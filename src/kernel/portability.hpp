// All that the kernels need of CUDA or HIP. The test emulator has a header of its own in place of this one.
#pragma once

#include "math/complex.hpp"

#if defined(__HIPCC__) || defined(__HIPCC_RTC__)
#define SKIPPER_HIP 1
#define SKIPPER_KERNEL(threads, occupancy) extern "C" __global__ void __launch_bounds__(threads)
#define SKIPPER_ARGUMENTS const
#else
#define SKIPPER_KERNEL(threads, occupancy) extern "C" __global__ void __launch_bounds__(threads, occupancy)
#define SKIPPER_ARGUMENTS const __grid_constant__
#endif

namespace skipper::kernel {

SKIPPER_INLINE unsigned thread_index() { return threadIdx.x; }
/// The same, but new to the compiler, which would otherwise keep one stage's addresses and twiddles in registers for
/// a later one, and spill.
SKIPPER_INLINE unsigned fresh_thread_index(unsigned threads) {
  unsigned index = threadIdx.x;
#ifdef SKIPPER_HIP
  asm volatile("" : "+v"(index));
#else
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
#endif
  __builtin_assume(index < threads);
  return index;
}
SKIPPER_INLINE unsigned thread_count() { return blockDim.x; }
SKIPPER_INLINE unsigned block_index() { return blockIdx.x; }
SKIPPER_INLINE void block_barrier() { __syncthreads(); }
SKIPPER_INLINE unsigned multiply_high(unsigned a, unsigned b) { return __umulhi(a, b); }

/// For a kernel that calls into another code object. AMD's compiler would give it only the registers that it sees used.
SKIPPER_INLINE void reserve_registers_for_calls() {
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  asm volatile("" ::: "v127", "a127", "s101");
#elif defined(__GFX9__)
  asm volatile("" ::: "v127", "s101");
#elif defined(SKIPPER_HIP)
  asm volatile("" ::: "v255", "s101");
#endif
}

/// The block's Launch::shared_bytes.
SKIPPER_INLINE void* shared_memory() {
  extern __shared__ __attribute__((aligned(16))) unsigned char memory[];
  return memory;
}

/// The compiler cannot tell where a pointer leads that it has read from memory, and would test at each access.
template <class Item>
SKIPPER_INLINE Item* in_device_memory(const void* pointer) {
#ifndef SKIPPER_HIP
  __builtin_assume(__isGlobal(pointer));
#endif
  return static_cast<Item*>(const_cast<void*>(pointer));
}

SKIPPER_INLINE float float_with_bits(unsigned bits) { return __uint_as_float(bits); }
SKIPPER_INLINE unsigned bits_of(float value) { return __float_as_uint(value); }

SKIPPER_INLINE float absolute(float value) { return fabsf(value); }
/// Of a number and a NaN, either.
SKIPPER_INLINE float larger(float a, float b) { return fmaxf(a, b); }

/// IEEE binary16.
struct Half {
  unsigned short bits;
};

#ifdef SKIPPER_HIP
SKIPPER_INLINE Complex<Half> halves_of(unsigned word) { return __builtin_bit_cast(Complex<Half>, word); }
SKIPPER_INLINE unsigned word_of(Complex<Half> value) { return __builtin_bit_cast(unsigned, value); }
SKIPPER_INLINE float to_float(Half value) { return __builtin_bit_cast(_Float16, value.bits); }
SKIPPER_INLINE Half to_half(float value) { return {__builtin_bit_cast(unsigned short, static_cast<_Float16>(value))}; }
#else
SKIPPER_INLINE Complex<Half> halves_of(unsigned word) {
  Complex<Half> value;
  asm("mov.b32 {%0, %1}, %2;" : "=h"(value.re.bits), "=h"(value.im.bits) : "r"(word));
  return value;
}
SKIPPER_INLINE unsigned word_of(Complex<Half> value) {
  unsigned word;
  asm("mov.b32 %0, {%1, %2};" : "=r"(word) : "h"(value.re.bits), "h"(value.im.bits));
  return word;
}
SKIPPER_INLINE float to_float(Half value) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(value.bits));
  return result;
}
SKIPPER_INLINE Half to_half(float value) {
  Half result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
  return result;
}
#endif

// A value in device memory in one access, which the compiler would sometimes split. A `non_temporal` one leaves the
// cache first. A value that does not exist loads as 0.
#ifdef SKIPPER_HIP
template <class Value>
SKIPPER_INLINE Value load_whole(const Value* place, bool exists, bool /*non_temporal*/) {
  return exists ? *place : Value{};
}
template <class Value>
SKIPPER_INLINE void store_whole(Value* place, Value value, bool /*non_temporal*/) {
  *place = value;
}
#else
SKIPPER_INLINE unsigned to_vector(Complex<Half> value) { return word_of(value); }
SKIPPER_INLINE float2 to_vector(Complex<float> value) { return {value.re, value.im}; }
SKIPPER_INLINE double2 to_vector(Complex<double> value) { return {value.re, value.im}; }
SKIPPER_INLINE Complex<float> from_vector(float2 word) { return {word.x, word.y}; }
SKIPPER_INLINE Complex<double> from_vector(double2 word) { return {word.x, word.y}; }

template <class Value>
SKIPPER_INLINE Value load_whole(const Value* place, bool exists, bool non_temporal) {
  if constexpr (sizeof(Value) == 4) {
    // Around a branch, the compiler would part the halves at once, and the next load would have to wait for that.
    unsigned word = 0;
    const int flag = exists;
    if (non_temporal) {
      asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.cs.b32 %0, [%1]; }"
                   : "+r"(word)
                   : "l"(place), "r"(flag));
    } else {
      asm volatile("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p ld.global.b32 %0, [%1]; }"
                   : "+r"(word)
                   : "l"(place), "r"(flag));
    }
    return halves_of(word);
  } else if constexpr (sizeof(Value) > 4) {
    using Word = decltype(to_vector(*place));
    const auto* word = reinterpret_cast<const Word*>(place);
    return from_vector(!exists ? Word{} : non_temporal ? __ldcs(word) : *word);
  } else {
    return exists ? *place : Value{};
  }
}
template <class Value>
SKIPPER_INLINE void store_whole(Value* place, Value value, bool non_temporal) {
  auto* word = reinterpret_cast<decltype(to_vector(value))*>(place);
  non_temporal ? __stcs(word, to_vector(value)) : __stwb(word, to_vector(value));
}
#endif

// Counters in device memory. With `hands_over`, what a block stored before count_up() is seen by one that has waited
// for that count. Without, the count only says that it has done loading, which takes no fence.
SKIPPER_INLINE unsigned draw_ticket(unsigned* counter) { return atomicAdd(counter, 1U); }
#ifdef SKIPPER_HIP
SKIPPER_INLINE void count_up(unsigned* counter, bool /*hands_over*/ = true) {
  __hip_atomic_fetch_add(counter, 1U, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
SKIPPER_INLINE void wait_for_count(unsigned* counter, unsigned count, bool /*hands_over*/ = true) {
  while (__hip_atomic_load(counter, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) < count) {
  }
}
#else
SKIPPER_INLINE void count_up(unsigned* counter, bool hands_over = true) {
  if (hands_over) asm volatile("red.release.gpu.add.u32 [%0], 1;" ::"l"(counter) : "memory");
  if (!hands_over) asm volatile("red.relaxed.gpu.add.u32 [%0], 1;" ::"l"(counter) : "memory");
}
SKIPPER_INLINE void wait_for_count(unsigned* counter, unsigned count, bool hands_over = true) {
  for (unsigned seen = 0; seen < count;) {
    if (hands_over) asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
    if (!hands_over) asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  }
}
#endif

// Clusters. A block's rank in its cluster is block_index() % Launch::cluster_blocks.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
/// Waits until the kernel before has ended: see Launch::dependent_launch. The next one is not let in before this one's
/// blocks exit, because its own would then crowd onto the few SMs that have room.
SKIPPER_INLINE void wait_for_grid_dependency() { asm volatile("griddepcontrol.wait;" ::: "memory"); }

/// Asks the L2 cache for those bytes, without the ends that are not aligned. There are at least 32.
SKIPPER_INLINE void prefetch(const char* first, unsigned bytes) {
  const auto aligned = (reinterpret_cast<unsigned long long>(first) + 15) & ~15ULL;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(aligned), "r"((bytes - 15) & ~15U));
}

/// The two halves of a barrier over all threads of the cluster.
SKIPPER_INLINE void cluster_arrive() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
SKIPPER_INLINE void cluster_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

/// Writes `value` to the place in block `rank` that `place` is in this block's shared memory.
template <class Real>
SKIPPER_INLINE void store_in_block(unsigned rank, Complex<Real>* place, Complex<Real> value) {
  // 32-bit shared addresses: generic pointers would cost two registers each.
  unsigned address = static_cast<unsigned>(__cvta_generic_to_shared(place));
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  if constexpr (sizeof(Real) == 4) {
    asm volatile("st.shared::cluster.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(value.re), "f"(value.im));
  } else {
    asm volatile("st.shared::cluster.v2.f64 [%0], {%1, %2};" ::"r"(address), "d"(value.re), "d"(value.im));
  }
}
#else
SKIPPER_INLINE void wait_for_grid_dependency() {}
SKIPPER_INLINE void prefetch(const char* /*first*/, unsigned /*bytes*/) {}
// Without clusters, a block is its own.
SKIPPER_INLINE void cluster_arrive() {}
SKIPPER_INLINE void cluster_wait() { block_barrier(); }
template <class Real>
SKIPPER_INLINE void store_in_block(unsigned /*rank*/, Complex<Real>* place, Complex<Real> value) {
  *place = value;
}
#endif

}  // namespace skipper::kernel
