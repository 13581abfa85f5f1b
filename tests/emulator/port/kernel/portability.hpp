// Takes the place of src/kernel/portability.hpp in the emulator.
#pragma once

#include "language.hpp"
#include "math/complex.hpp"

// Compiling takes far longer than running here, and longer still with every loop unrolled.
#undef SKIPPER_UNROLL
#define SKIPPER_UNROLL

#define SKIPPER_JOIN_EXPANDED(a, b) a##b
#define SKIPPER_JOIN(a, b) SKIPPER_JOIN_EXPANDED(a, b)
// Inline, so that of the kernels in a file only the one that is asked for is compiled.
#define SKIPPER_KERNEL(threads, occupancy)                                                                 \
  static const bool SKIPPER_JOIN(bounds_, __COUNTER__) = ::skipper::emulator::note_launch_bounds(threads); \
  extern "C" inline void
#define SKIPPER_ARGUMENTS const

namespace skipper::kernel {

SKIPPER_INLINE unsigned thread_index() { return emulator::running->index; }
SKIPPER_INLINE unsigned fresh_thread_index(unsigned /*threads*/) { return thread_index(); }
SKIPPER_INLINE unsigned thread_count() { return emulator::running->count; }
SKIPPER_INLINE unsigned block_index() { return emulator::running->block; }
SKIPPER_INLINE void* shared_memory() { return emulator::running->shared_memory; }
SKIPPER_INLINE void reserve_registers_for_calls() {}
SKIPPER_INLINE unsigned multiply_high(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }

SKIPPER_INLINE void block_barrier(int line = __builtin_LINE()) {
  emulator::running->stop(emulator::Stop::block_barrier, line);
}

template <class Item>
SKIPPER_INLINE Item* in_device_memory(const void* pointer) {
  return static_cast<Item*>(const_cast<void*>(pointer));
}

SKIPPER_INLINE float float_with_bits(unsigned bits) { return __builtin_bit_cast(float, bits); }
SKIPPER_INLINE unsigned bits_of(float value) { return __builtin_bit_cast(unsigned, value); }

SKIPPER_INLINE float absolute(float value) { return __builtin_fabsf(value); }
SKIPPER_INLINE float larger(float a, float b) { return a > b ? a : b; }

struct Half {
  unsigned short bits;
};
SKIPPER_INLINE unsigned word_of(Complex<Half> value) { return __builtin_bit_cast(unsigned, value); }
SKIPPER_INLINE Complex<Half> halves_of(unsigned word) { return __builtin_bit_cast(Complex<Half>, word); }

#ifdef __aarch64__
using Float16 = __fp16;
#else
using Float16 = _Float16;
#endif
SKIPPER_INLINE float to_float(Half value) { return __builtin_bit_cast(Float16, value.bits); }
SKIPPER_INLINE Half to_half(float value) { return {__builtin_bit_cast(unsigned short, static_cast<Float16>(value))}; }

template <class Value>
SKIPPER_INLINE Value load_whole(const Value* place, bool exists, bool /*non_temporal*/) {
  return exists ? *place : Value{};
}
template <class Value>
SKIPPER_INLINE void store_whole(Value* place, Value value, bool /*non_temporal*/) {
  *place = value;
}

SKIPPER_INLINE unsigned draw_ticket(unsigned* counter) {
  const unsigned ticket = (*counter)++;
  emulator::running->at_counter(emulator::CounterUse::drew_ticket, counter, 0);
  return ticket;
}
SKIPPER_INLINE void count_up(unsigned* counter, bool /*hands_over*/ = true) {
  ++*counter;
  emulator::running->at_counter(emulator::CounterUse::counted_up, counter, 0);
}
SKIPPER_INLINE void wait_for_count(const unsigned* counter, unsigned count, bool /*hands_over*/ = true) {
  emulator::running->at_counter(emulator::CounterUse::waits, counter, count);
}

SKIPPER_INLINE void wait_for_grid_dependency() {}
/// Its first and last byte must exist.
SKIPPER_INLINE void prefetch(const volatile char* first, unsigned bytes) {
  static_cast<void>(first[0] + first[bytes - 1]);
}
SKIPPER_INLINE void cluster_arrive() { emulator::running->stop(emulator::Stop::cluster_arrive, 0); }
SKIPPER_INLINE void cluster_wait() { emulator::running->stop(emulator::Stop::cluster_wait, 0); }

template <class Real>
SKIPPER_INLINE void store_in_block(unsigned rank, Complex<Real>* place, Complex<Real> value) {
  *static_cast<Complex<Real>*>(emulator::running->in_block(rank, place, sizeof value)) = value;
}

}  // namespace skipper::kernel
