// FFTW's legacy Fortran interface. Every argument comes by reference, and arrays have their fastest axis first.
#include <algorithm>
#include <vector>

#include "compat/fftw/precision.hpp"

#if SKIPPER_FFTW_SINGLE
#define FORTRAN_NAME(name, suffix) sfftw_##name##suffix
#define FORTRAN_TEXT(name) "sfftw_" #name "_"
#else
#define FORTRAN_NAME(name, suffix) dfftw_##name##suffix
#define FORTRAN_TEXT(name) "dfftw_" #name "_"
#endif

/// Compilers end the name in one underscore, or in two.
#define SUBROUTINE(name, ...)                                                                                   \
  extern "C" HIPFFT_EXPORT void FORTRAN_NAME(name, __)(__VA_ARGS__) __attribute__((alias(FORTRAN_TEXT(name)))); \
  extern "C" HIPFFT_EXPORT void FORTRAN_NAME(name, _)(__VA_ARGS__)

using namespace skipper::fftw;

namespace {

using Int = const int&;
using Ints = const int*;
using Flags = const unsigned&;
using Basis = const hipfftw_r2r_kind&;
using Bases = const hipfftw_r2r_kind*;

/// A list that lasts for the call that it is an argument of.
template <class Item>
struct List : std::vector<Item> {
  operator const Item*() const { return this->data(); }
};

template <class Item>
List<Item> reversed(int rank, const Item* items) {
  List<Item> list;
  list.assign(items, items + std::max(rank, 0));
  std::ranges::reverse(list);
  return list;
}

/// The guru interface keeps its order.
List<hipfftw_iodim> dimensions(int rank, Ints n, Ints is, Ints os) {
  List<hipfftw_iodim> list;
  for (int d = 0; d < rank; ++d) list.push_back({n[d], is[d], os[d]});
  return list;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define MANY_PARAMETERS(In, Out)                                                                                    \
  Int rank, Ints n, Int howmany, In *in, Ints inembed, Int istride, Int idist, Out *out, Ints onembed, Int ostride, \
      Int odist
// NOLINTEND(bugprone-macro-parentheses)
#define MANY                                                                                                   \
  rank, reversed(rank, n), howmany, in, reversed(rank, inembed), istride, idist, out, reversed(rank, onembed), \
      ostride, odist
#define GURU_PARAMETERS Int rank, Ints n, Ints is, Ints os, Int loops, Ints loop_n, Ints loop_is, Ints loop_os
#define GURU rank, dimensions(rank, n, is, os), loops, dimensions(loops, loop_n, loop_is, loop_os)

SUBROUTINE(plan_dft, Handle& plan, Int rank, Ints n, Complex* in, Complex* out, Int sign, Flags flags) {
  plan = FFTW(plan_dft)(rank, reversed(rank, n), in, out, sign, flags);
}
SUBROUTINE(plan_dft_1d, Handle& plan, Int nx, Complex* in, Complex* out, Int sign, Flags flags) {
  plan = FFTW(plan_dft_1d)(nx, in, out, sign, flags);
}
SUBROUTINE(plan_dft_2d, Handle& plan, Int nx, Int ny, Complex* in, Complex* out, Int sign, Flags flags) {
  plan = FFTW(plan_dft_2d)(ny, nx, in, out, sign, flags);
}
SUBROUTINE(plan_dft_3d, Handle& plan, Int nx, Int ny, Int nz, Complex* in, Complex* out, Int sign, Flags flags) {
  plan = FFTW(plan_dft_3d)(nz, ny, nx, in, out, sign, flags);
}
SUBROUTINE(plan_many_dft, Handle& plan, MANY_PARAMETERS(Complex, Complex), Int sign, Flags flags) {
  plan = FFTW(plan_many_dft)(MANY, sign, flags);
}
SUBROUTINE(plan_guru_dft, Handle& plan, GURU_PARAMETERS, Complex* in, Complex* out, Int sign, Flags flags) {
  plan = FFTW(plan_guru_dft)(GURU, in, out, sign, flags);
}
SUBROUTINE(execute_dft, const Handle& plan, Complex* in, Complex* out) { FFTW(execute_dft)(plan, in, out); }
SUBROUTINE(plan_guru_split_dft, Handle& plan, GURU_PARAMETERS, Real* ri, Real* ii, Real* ro, Real* io, Flags flags) {
  plan = FFTW(plan_guru_split_dft)(GURU, ri, ii, ro, io, flags);
}
SUBROUTINE(execute_split_dft, const Handle& plan, Real* ri, Real* ii, Real* ro, Real* io) {
  FFTW(execute_split_dft)(plan, ri, ii, ro, io);
}

SUBROUTINE(plan_dft_r2c, Handle& plan, Int rank, Ints n, Real* in, Complex* out, Flags flags) {
  plan = FFTW(plan_dft_r2c)(rank, reversed(rank, n), in, out, flags);
}
SUBROUTINE(plan_dft_r2c_1d, Handle& plan, Int nx, Real* in, Complex* out, Flags flags) {
  plan = FFTW(plan_dft_r2c_1d)(nx, in, out, flags);
}
SUBROUTINE(plan_dft_r2c_2d, Handle& plan, Int nx, Int ny, Real* in, Complex* out, Flags flags) {
  plan = FFTW(plan_dft_r2c_2d)(ny, nx, in, out, flags);
}
SUBROUTINE(plan_dft_r2c_3d, Handle& plan, Int nx, Int ny, Int nz, Real* in, Complex* out, Flags flags) {
  plan = FFTW(plan_dft_r2c_3d)(nz, ny, nx, in, out, flags);
}
SUBROUTINE(plan_many_dft_r2c, Handle& plan, MANY_PARAMETERS(Real, Complex), Flags flags) {
  plan = FFTW(plan_many_dft_r2c)(MANY, flags);
}
SUBROUTINE(plan_guru_dft_r2c, Handle& plan, GURU_PARAMETERS, Real* in, Complex* out, Flags flags) {
  plan = FFTW(plan_guru_dft_r2c)(GURU, in, out, flags);
}
SUBROUTINE(execute_dft_r2c, const Handle& plan, Real* in, Complex* out) { FFTW(execute_dft_r2c)(plan, in, out); }
SUBROUTINE(plan_guru_split_dft_r2c, Handle& plan, GURU_PARAMETERS, Real* in, Real* ro, Real* io, Flags flags) {
  plan = FFTW(plan_guru_split_dft_r2c)(GURU, in, ro, io, flags);
}
SUBROUTINE(execute_split_dft_r2c, const Handle& plan, Real* in, Real* ro, Real* io) {
  FFTW(execute_split_dft_r2c)(plan, in, ro, io);
}

SUBROUTINE(plan_dft_c2r, Handle& plan, Int rank, Ints n, Complex* in, Real* out, Flags flags) {
  plan = FFTW(plan_dft_c2r)(rank, reversed(rank, n), in, out, flags);
}
SUBROUTINE(plan_dft_c2r_1d, Handle& plan, Int nx, Complex* in, Real* out, Flags flags) {
  plan = FFTW(plan_dft_c2r_1d)(nx, in, out, flags);
}
SUBROUTINE(plan_dft_c2r_2d, Handle& plan, Int nx, Int ny, Complex* in, Real* out, Flags flags) {
  plan = FFTW(plan_dft_c2r_2d)(ny, nx, in, out, flags);
}
SUBROUTINE(plan_dft_c2r_3d, Handle& plan, Int nx, Int ny, Int nz, Complex* in, Real* out, Flags flags) {
  plan = FFTW(plan_dft_c2r_3d)(nz, ny, nx, in, out, flags);
}
SUBROUTINE(plan_many_dft_c2r, Handle& plan, MANY_PARAMETERS(Complex, Real), Flags flags) {
  plan = FFTW(plan_many_dft_c2r)(MANY, flags);
}
SUBROUTINE(plan_guru_dft_c2r, Handle& plan, GURU_PARAMETERS, Complex* in, Real* out, Flags flags) {
  plan = FFTW(plan_guru_dft_c2r)(GURU, in, out, flags);
}
SUBROUTINE(execute_dft_c2r, const Handle& plan, Complex* in, Real* out) { FFTW(execute_dft_c2r)(plan, in, out); }
SUBROUTINE(plan_guru_split_dft_c2r, Handle& plan, GURU_PARAMETERS, Real* ri, Real* ii, Real* out, Flags flags) {
  plan = FFTW(plan_guru_split_dft_c2r)(GURU, ri, ii, out, flags);
}
SUBROUTINE(execute_split_dft_c2r, const Handle& plan, Real* ri, Real* ii, Real* out) {
  FFTW(execute_split_dft_c2r)(plan, ri, ii, out);
}

SUBROUTINE(plan_r2r, Handle& plan, Int rank, Ints n, Real* in, Real* out, Bases kind, Flags flags) {
  plan = FFTW(plan_r2r)(rank, reversed(rank, n), in, out, reversed(rank, kind), flags);
}
SUBROUTINE(plan_r2r_1d, Handle& plan, Int nx, Real* in, Real* out, Basis kindx, Flags flags) {
  plan = FFTW(plan_r2r_1d)(nx, in, out, kindx, flags);
}
SUBROUTINE(plan_r2r_2d, Handle& plan, Int nx, Int ny, Real* in, Real* out, Basis kindx, Basis kindy, Flags flags) {
  plan = FFTW(plan_r2r_2d)(ny, nx, in, out, kindy, kindx, flags);
}
SUBROUTINE(plan_r2r_3d, Handle& plan, Int nx, Int ny, Int nz, Real* in, Real* out, Basis kindx, Basis kindy,
           Basis kindz, Flags flags) {
  plan = FFTW(plan_r2r_3d)(nz, ny, nx, in, out, kindz, kindy, kindx, flags);
}
SUBROUTINE(plan_many_r2r, Handle& plan, MANY_PARAMETERS(Real, Real), Bases kind, Flags flags) {
  plan = FFTW(plan_many_r2r)(MANY, reversed(rank, kind), flags);
}
// As FFTW's, it reverses the kinds though not the axes.
SUBROUTINE(plan_guru_r2r, Handle& plan, GURU_PARAMETERS, Real* in, Real* out, Bases kind, Flags flags) {
  plan = FFTW(plan_guru_r2r)(GURU, in, out, reversed(rank, kind), flags);
}
SUBROUTINE(execute_r2r, const Handle& plan, Real* in, Real* out) { FFTW(execute_r2r)(plan, in, out); }

SUBROUTINE(execute, const Handle& plan) { FFTW(execute)(plan); }
SUBROUTINE(destroy_plan, const Handle& plan) { FFTW(destroy_plan)(plan); }
SUBROUTINE(print_plan, const Handle& plan) { FFTW(print_plan)(plan); }
SUBROUTINE(flops, const Handle& plan, double* add, double* mul, double* fma) { FFTW(flops)(plan, add, mul, fma); }
SUBROUTINE(estimate_cost, double& cost, const Handle& plan) { cost = FFTW(estimate_cost)(plan); }
SUBROUTINE(cost, double& cost, const Handle& plan) { cost = FFTW(cost)(plan); }
SUBROUTINE(set_timelimit, const double& seconds) { FFTW(set_timelimit)(seconds); }
SUBROUTINE(cleanup, void) { FFTW(cleanup)(); }

SUBROUTINE(init_threads, int& success) { success = FFTW(init_threads)(); }
SUBROUTINE(plan_with_nthreads, Int count) { FFTW(plan_with_nthreads)(count); }
SUBROUTINE(planner_nthreads, int& count) { count = FFTW(planner_nthreads)(); }
SUBROUTINE(cleanup_threads, void) { FFTW(cleanup_threads)(); }

SUBROUTINE(forget_wisdom, void) { FFTW(forget_wisdom)(); }
SUBROUTINE(import_system_wisdom, int& success) { success = FFTW(import_system_wisdom)(); }

/// Its last argument is the length that Fortran passes with a character.
SUBROUTINE(export_wisdom, void (*write_char)(char*, void*, std::size_t), void* data) {
  guarded([&] {
    for (char character : planner().wisdom.text()) write_char(&character, data, 1);
  });
}

SUBROUTINE(import_wisdom, int& success, void (*read_char)(int*, void*), void* data) {
  success = guarded([&] {
    planner().wisdom.read([&] {
      int character = EOF;
      read_char(&character, data);
      return std::max(character, EOF);
    });
    return 1;
  });
}
