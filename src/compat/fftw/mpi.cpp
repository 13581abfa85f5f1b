// FFTW's MPI interface, for C and for Fortran 2003. It needs no header of MPI's, and so can hand a program that has
// another MPI than ours on to FFTW.
#include "compat/boundary.hpp"
#include "compat/fftw/precision.hpp"
#include "compat/fftw/slabs.hpp"
#include "distributed/transport.hpp"

using namespace skipper;
using namespace skipper::fftw;
using std::ptrdiff_t;

/// Holds an MPI_Comm, which is a pointer or an int.
#define HIPFFTW_COMM std::intptr_t
#define HIPFFTW_NAME(name) FFTW(name)
#define HIPFFTW_MPI(name) FFTW(mpi_##name)
#define HIPFFTW_REAL Real
extern "C" {
#include "skipper-fftw/fftw3-mpi-precision.inc"
}

namespace {

using Comm = std::intptr_t;

std::atomic<bool> hands_on = false;

/// Calls own(communicator), or if this library cannot use the program's MPI and FFTW is there to, theirs(). FFTW's
/// functions call one another by name, and so come back here.
template <class Own, class Theirs>
auto with_communicator(Comm comm, const Own& own, const Theirs& theirs) {
  std::optional<Communicator> communicator;
  try {
    if (!hands_on) communicator = Communicator::mpi(&comm);
  } catch (const Error&) {
    if (!find_foreign<FFTW(mpi_init)>(SKIPPER_FFTW_SINGLE ? "fftwf_mpi_init" : "fftw_mpi_init")) throw;
    hands_on = true;
  }
  return communicator ? own(*communicator) : theirs();
}

Handle make(Comm comm, const SlabRequest& request, const auto& theirs) {
  const auto own = [&](const Communicator& communicator) {
    return handle_for(plan_slabs(planner(), request, communicator));
  };
  return guarded([&] { return with_communicator(comm, own, theirs); });
}

/// A program would allocate by a wrong answer, and it has no way to learn of a failure.
ptrdiff_t report_size(Comm comm, const auto& size_for, std::array<ptrdiff_t*, 4> places, const auto& theirs) {
  const auto own = [&](const Communicator& communicator) -> ptrdiff_t {
    const auto [allocation, input, output] = size_for(ranks_of(communicator));
    for (auto place = places.begin(); const int64_t value : {input.count, input.start, output.count, output.start})
      compat::required(*place++, "a local size") = value;
    return allocation;
  };
  return guarded<note_fatal_failure>([&] { return with_communicator(comm, own, theirs); });
}

/// Rank 0 learns what all know, or all learn what it does.
void share_wisdom(Comm comm, bool gathers, const auto& theirs) {
  const auto own = [&](const Communicator& given) {
    const Communicator communicator = distributed::duplicate(given);
    const bool is_first = ranks_of(communicator).own == 0;
    const std::string text = is_first == gathers ? "" : planner().wisdom.text();
    for (const std::string& wisdom : distributed::Transport::of(communicator)->gather(text)) {
      if (is_first == gathers && !wisdom.empty()) FFTW(import_wisdom_from_string)(wisdom.c_str());
    }
  };
  guarded([&] { with_communicator(comm, own, theirs); });
}

Real* reals(Complex* values) { return reinterpret_cast<Real*>(values); }

/// Where that function is a macro, as in MPICH, the two are the same number.
Comm from_fortran(int comm) {
  const auto convert = reinterpret_cast<Comm (*)(int)>(lasting([] { return find_loaded("MPI_Comm_f2c"); }));
  return convert != nullptr ? convert(comm) : comm;
}

}  // namespace

void FFTW(mpi_init)() {
  if (hands_on) guarded([] { THEIRS(mpi_init)(); });
}

void FFTW(mpi_cleanup)() { FFTW(cleanup)(); }

void FFTW(mpi_execute_dft)(Handle plan, Complex* in, Complex* out) { FFTW(execute_r2r)(plan, reals(in), reals(out)); }
void FFTW(mpi_execute_dft_r2c)(Handle plan, Real* in, Complex* out) { FFTW(execute_r2r)(plan, in, reals(out)); }
void FFTW(mpi_execute_dft_c2r)(Handle plan, Complex* in, Real* out) { FFTW(execute_r2r)(plan, reals(in), out); }
void FFTW(mpi_execute_r2r)(Handle plan, Real* in, Real* out) { FFTW(execute_r2r)(plan, in, out); }

void FFTW(mpi_gather_wisdom)(Comm comm) {
  share_wisdom(comm, true, [&] { THEIRS(mpi_gather_wisdom)(comm); });
}
void FFTW(mpi_broadcast_wisdom)(Comm comm) {
  share_wisdom(comm, false, [&] { THEIRS(mpi_broadcast_wisdom)(comm); });
}

ptrdiff_t FFTW(mpi_local_size_many_transposed)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t block0,
                                               ptrdiff_t block1, Comm comm, ptrdiff_t* local_n0,
                                               ptrdiff_t* local_0_start, ptrdiff_t* local_n1,
                                               ptrdiff_t* local_1_start) {
  const auto size_for = [&](Ranks ranks) {
    const std::vector<int64_t> lengths = checked_lengths(rnk, n, howmany);
    if (block0 < 0 || block1 < 0) fail(Cause::invalid_size, "a block is negative");
    if (rnk == 0) return LocalSize{howmany, {0, 1}, {0, 1}};
    return rnk == 1 ? local_size_1d(n[0], howmany, block0, ranks, true, 0)
                    : local_size(lengths, howmany, block0, block1, ranks);
  };
  return report_size(comm, size_for, {local_n0, local_0_start, local_n1, local_1_start}, [&] {
    return THEIRS(mpi_local_size_many_transposed)(rnk, n, howmany, block0, block1, comm, local_n0, local_0_start,
                                                  local_n1, local_1_start);
  });
}

ptrdiff_t FFTW(mpi_local_size_many_1d)(ptrdiff_t n0, ptrdiff_t howmany, Comm comm, int sign, unsigned flags,
                                       ptrdiff_t* local_ni, ptrdiff_t* local_i_start, ptrdiff_t* local_no,
                                       ptrdiff_t* local_o_start) {
  const auto size_for = [&](Ranks ranks) {
    return local_size_1d(checked_lengths(1, &n0, howmany)[0], howmany, 0, ranks, sign == FFTW_FORWARD, flags);
  };
  return report_size(comm, size_for, {local_ni, local_i_start, local_no, local_o_start}, [&] {
    return THEIRS(mpi_local_size_many_1d)(n0, howmany, comm, sign, flags, local_ni, local_i_start, local_no,
                                          local_o_start);
  });
}

Handle FFTW(mpi_plan_many_dft)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t block, ptrdiff_t tblock,
                               Complex* in, Complex* out, Comm comm, int sign, unsigned flags) {
  return make(comm, {Kind::c2c, rnk, n, howmany, block, tblock, in, out, flags, sign},
              [&] { return THEIRS(mpi_plan_many_dft)(rnk, n, howmany, block, tblock, in, out, comm, sign, flags); });
}

Handle FFTW(mpi_plan_many_dft_r2c)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,
                                   Real* in, Complex* out, Comm comm, unsigned flags) {
  return make(comm, {Kind::r2c, rnk, n, howmany, iblock, oblock, in, out, flags},
              [&] { return THEIRS(mpi_plan_many_dft_r2c)(rnk, n, howmany, iblock, oblock, in, out, comm, flags); });
}

Handle FFTW(mpi_plan_many_dft_c2r)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,
                                   Complex* in, Real* out, Comm comm, unsigned flags) {
  return make(comm, {Kind::c2r, rnk, n, howmany, iblock, oblock, in, out, flags},
              [&] { return THEIRS(mpi_plan_many_dft_c2r)(rnk, n, howmany, iblock, oblock, in, out, comm, flags); });
}

Handle FFTW(mpi_plan_many_r2r)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock, ptrdiff_t oblock,
                               Real* in, Real* out, Comm comm, const hipfftw_r2r_kind* kind, unsigned flags) {
  return make(comm, {Kind::r2r, rnk, n, howmany, iblock, oblock, in, out, flags, FFTW_FORWARD, kind},
              [&] { return THEIRS(mpi_plan_many_r2r)(rnk, n, howmany, iblock, oblock, in, out, comm, kind, flags); });
}

Handle FFTW(mpi_plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany, ptrdiff_t block0, ptrdiff_t block1,
                                     Real* in, Real* out, Comm comm, unsigned flags) {
  const ptrdiff_t n[] = {n0, n1};
  return make(comm, {Kind::r2r, 2, n, howmany, block0, block1, in, out, flags, FFTW_FORWARD, nullptr, true},
              [&] { return THEIRS(mpi_plan_many_transpose)(n0, n1, howmany, block0, block1, in, out, comm, flags); });
}

ptrdiff_t FFTW(mpi_local_size_many)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t block0, Comm comm,
                                    ptrdiff_t* local_n0, ptrdiff_t* local_0_start) {
  ptrdiff_t unused = 0;
  return FFTW(mpi_local_size_many_transposed)(rnk, n, howmany, block0, PTRDIFF_MAX, comm, local_n0, local_0_start,
                                              &unused, &unused);
}

ptrdiff_t FFTW(mpi_local_size_transposed)(int rnk, const ptrdiff_t* n, Comm comm, ptrdiff_t* local_n0,
                                          ptrdiff_t* local_0_start, ptrdiff_t* local_n1, ptrdiff_t* local_1_start) {
  return FFTW(mpi_local_size_many_transposed)(rnk, n, 1, 0, 0, comm, local_n0, local_0_start, local_n1, local_1_start);
}

ptrdiff_t FFTW(mpi_local_size)(int rnk, const ptrdiff_t* n, Comm comm, ptrdiff_t* local_n0, ptrdiff_t* local_0_start) {
  return FFTW(mpi_local_size_many)(rnk, n, 1, 0, comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, Comm comm, ptrdiff_t* local_n0,
                                  ptrdiff_t* local_0_start) {
  return FFTW(mpi_local_size)(2, std::array{n0, n1}.data(), comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, Comm comm, ptrdiff_t* local_n0,
                                             ptrdiff_t* local_0_start, ptrdiff_t* local_n1, ptrdiff_t* local_1_start) {
  return FFTW(mpi_local_size_transposed)(2, std::array{n0, n1}.data(), comm, local_n0, local_0_start, local_n1,
                                         local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Comm comm, ptrdiff_t* local_n0,
                                  ptrdiff_t* local_0_start) {
  return FFTW(mpi_local_size)(3, std::array{n0, n1, n2}.data(), comm, local_n0, local_0_start);
}

ptrdiff_t FFTW(mpi_local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Comm comm, ptrdiff_t* local_n0,
                                             ptrdiff_t* local_0_start, ptrdiff_t* local_n1, ptrdiff_t* local_1_start) {
  return FFTW(mpi_local_size_transposed)(3, std::array{n0, n1, n2}.data(), comm, local_n0, local_0_start, local_n1,
                                         local_1_start);
}

ptrdiff_t FFTW(mpi_local_size_1d)(ptrdiff_t n0, Comm comm, int sign, unsigned flags, ptrdiff_t* local_ni,
                                  ptrdiff_t* local_i_start, ptrdiff_t* local_no, ptrdiff_t* local_o_start) {
  return FFTW(mpi_local_size_many_1d)(n0, 1, comm, sign, flags, local_ni, local_i_start, local_no, local_o_start);
}

Handle FFTW(mpi_plan_dft)(int rnk, const ptrdiff_t* n, Complex* in, Complex* out, Comm comm, int sign, unsigned flags) {
  return FFTW(mpi_plan_many_dft)(rnk, n, 1, 0, 0, in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_1d)(ptrdiff_t n0, Complex* in, Complex* out, Comm comm, int sign, unsigned flags) {
  return FFTW(mpi_plan_dft)(1, &n0, in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, Complex* in, Complex* out, Comm comm, int sign,
                             unsigned flags) {
  return FFTW(mpi_plan_dft)(2, std::array{n0, n1}.data(), in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Complex* in, Complex* out, Comm comm, int sign,
                             unsigned flags) {
  return FFTW(mpi_plan_dft)(3, std::array{n0, n1, n2}.data(), in, out, comm, sign, flags);
}

Handle FFTW(mpi_plan_dft_r2c)(int rnk, const ptrdiff_t* n, Real* in, Complex* out, Comm comm, unsigned flags) {
  return FFTW(mpi_plan_many_dft_r2c)(rnk, n, 1, 0, 0, in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_r2c_2d)(ptrdiff_t n0, ptrdiff_t n1, Real* in, Complex* out, Comm comm, unsigned flags) {
  return FFTW(mpi_plan_dft_r2c)(2, std::array{n0, n1}.data(), in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_r2c_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Real* in, Complex* out, Comm comm,
                                 unsigned flags) {
  return FFTW(mpi_plan_dft_r2c)(3, std::array{n0, n1, n2}.data(), in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_c2r)(int rnk, const ptrdiff_t* n, Complex* in, Real* out, Comm comm, unsigned flags) {
  return FFTW(mpi_plan_many_dft_c2r)(rnk, n, 1, 0, 0, in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_c2r_2d)(ptrdiff_t n0, ptrdiff_t n1, Complex* in, Real* out, Comm comm, unsigned flags) {
  return FFTW(mpi_plan_dft_c2r)(2, std::array{n0, n1}.data(), in, out, comm, flags);
}

Handle FFTW(mpi_plan_dft_c2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Complex* in, Real* out, Comm comm,
                                 unsigned flags) {
  return FFTW(mpi_plan_dft_c2r)(3, std::array{n0, n1, n2}.data(), in, out, comm, flags);
}

Handle FFTW(mpi_plan_r2r)(int rnk, const ptrdiff_t* n, Real* in, Real* out, Comm comm, const hipfftw_r2r_kind* kind,
                          unsigned flags) {
  return FFTW(mpi_plan_many_r2r)(rnk, n, 1, 0, 0, in, out, comm, kind, flags);
}

Handle FFTW(mpi_plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, Real* in, Real* out, Comm comm, hipfftw_r2r_kind kind0,
                             hipfftw_r2r_kind kind1, unsigned flags) {
  return FFTW(mpi_plan_r2r)(2, std::array{n0, n1}.data(), in, out, comm, std::array{kind0, kind1}.data(), flags);
}

Handle FFTW(mpi_plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, Real* in, Real* out, Comm comm,
                             hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1, hipfftw_r2r_kind kind2, unsigned flags) {
  return FFTW(mpi_plan_r2r)(3, std::array{n0, n1, n2}.data(), in, out, comm, std::array{kind0, kind1, kind2}.data(),
                            flags);
}

Handle FFTW(mpi_plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, Real* in, Real* out, Comm comm, unsigned flags) {
  return FFTW(mpi_plan_many_transpose)(n0, n1, 1, 0, 0, in, out, comm, flags);
}

// For each function that takes a communicator, the one that takes Fortran's. fortran_interfaces.cmake writes them.
extern "C" {
#include "mpi_f03.inc"
}
