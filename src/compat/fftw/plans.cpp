// FFTW's functions that make plans.
#include <array>

#include "compat/fftw/precision.hpp"

using namespace skipper;
using namespace skipper::fftw;

namespace {

Handle make(const Request& request) {
  return guarded([&] { return handle_for(planner().plan(request)); });
}

Handle make_split(Request request) {
  request.layout = Layout::planar;
  return make(request);
}

Handle make_r2r(Request request, const hipfftw_r2r_kind* bases) {
  request.bases = bases;
  return make(request);
}

}  // namespace

Handle FFTW(plan_dft)(int rank, const int* n, Complex* in, Complex* out, int sign, unsigned flags) {
  return make({Kind::c2c, Many{rank, n}, in, out, flags, sign});
}

Handle FFTW(plan_dft_1d)(int n, Complex* in, Complex* out, int sign, unsigned flags) {
  return FFTW(plan_dft)(1, &n, in, out, sign, flags);
}

Handle FFTW(plan_dft_2d)(int n0, int n1, Complex* in, Complex* out, int sign, unsigned flags) {
  return FFTW(plan_dft)(2, std::array{n0, n1}.data(), in, out, sign, flags);
}

Handle FFTW(plan_dft_3d)(int n0, int n1, int n2, Complex* in, Complex* out, int sign, unsigned flags) {
  return FFTW(plan_dft)(3, std::array{n0, n1, n2}.data(), in, out, sign, flags);
}

Handle FFTW(plan_many_dft)(int rank, const int* n, int howmany, Complex* in, const int* inembed, int istride, int idist,
                           Complex* out, const int* onembed, int ostride, int odist, int sign, unsigned flags) {
  const Many shape{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}};
  return make({Kind::c2c, shape, in, out, flags, sign});
}

Handle FFTW(plan_guru_dft)(int rank, const hipfftw_iodim* dims, int howmany_rank, const hipfftw_iodim* howmany_dims,
                           Complex* in, Complex* out, int sign, unsigned flags) {
  return make({Kind::c2c, Guru32{rank, dims, howmany_rank, howmany_dims}, in, out, flags, sign});
}

Handle FFTW(plan_guru_split_dft)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                 const hipfftw_iodim* howmany_dims, Real* ri, Real* ii, Real* ro, Real* io,
                                 unsigned flags) {
  return make_split({Kind::c2c, Guru32{rank, dims, howmany_rank, howmany_dims}, {ri, ii}, {ro, io}, flags});
}

Handle FFTW(plan_guru64_dft)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                             const hipfftw_iodim64* howmany_dims, Complex* in, Complex* out, int sign, unsigned flags) {
  return make({Kind::c2c, Guru64{rank, dims, howmany_rank, howmany_dims}, in, out, flags, sign});
}

Handle FFTW(plan_guru64_split_dft)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                   const hipfftw_iodim64* howmany_dims, Real* ri, Real* ii, Real* ro, Real* io,
                                   unsigned flags) {
  return make_split({Kind::c2c, Guru64{rank, dims, howmany_rank, howmany_dims}, {ri, ii}, {ro, io}, flags});
}

Handle FFTW(plan_dft_r2c)(int rank, const int* n, Real* in, Complex* out, unsigned flags) {
  return make({Kind::r2c, Many{rank, n}, in, out, flags});
}

Handle FFTW(plan_dft_r2c_1d)(int n, Real* in, Complex* out, unsigned flags) {
  return FFTW(plan_dft_r2c)(1, &n, in, out, flags);
}

Handle FFTW(plan_dft_r2c_2d)(int n0, int n1, Real* in, Complex* out, unsigned flags) {
  return FFTW(plan_dft_r2c)(2, std::array{n0, n1}.data(), in, out, flags);
}

Handle FFTW(plan_dft_r2c_3d)(int n0, int n1, int n2, Real* in, Complex* out, unsigned flags) {
  return FFTW(plan_dft_r2c)(3, std::array{n0, n1, n2}.data(), in, out, flags);
}

Handle FFTW(plan_many_dft_r2c)(int rank, const int* n, int howmany, Real* in, const int* inembed, int istride,
                               int idist, Complex* out, const int* onembed, int ostride, int odist, unsigned flags) {
  const Many shape{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}};
  return make({Kind::r2c, shape, in, out, flags});
}

Handle FFTW(plan_guru_dft_r2c)(int rank, const hipfftw_iodim* dims, int howmany_rank, const hipfftw_iodim* howmany_dims,
                               Real* in, Complex* out, unsigned flags) {
  return make({Kind::r2c, Guru32{rank, dims, howmany_rank, howmany_dims}, in, out, flags});
}

Handle FFTW(plan_guru_split_dft_r2c)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                     const hipfftw_iodim* howmany_dims, Real* in, Real* ro, Real* io, unsigned flags) {
  return make_split({Kind::r2c, Guru32{rank, dims, howmany_rank, howmany_dims}, in, {ro, io}, flags});
}

Handle FFTW(plan_guru64_dft_r2c)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                 const hipfftw_iodim64* howmany_dims, Real* in, Complex* out, unsigned flags) {
  return make({Kind::r2c, Guru64{rank, dims, howmany_rank, howmany_dims}, in, out, flags});
}

Handle FFTW(plan_guru64_split_dft_r2c)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                       const hipfftw_iodim64* howmany_dims, Real* in, Real* ro, Real* io,
                                       unsigned flags) {
  return make_split({Kind::r2c, Guru64{rank, dims, howmany_rank, howmany_dims}, in, {ro, io}, flags});
}

Handle FFTW(plan_dft_c2r)(int rank, const int* n, Complex* in, Real* out, unsigned flags) {
  return make({Kind::c2r, Many{rank, n}, in, out, flags});
}

Handle FFTW(plan_dft_c2r_1d)(int n, Complex* in, Real* out, unsigned flags) {
  return FFTW(plan_dft_c2r)(1, &n, in, out, flags);
}

Handle FFTW(plan_dft_c2r_2d)(int n0, int n1, Complex* in, Real* out, unsigned flags) {
  return FFTW(plan_dft_c2r)(2, std::array{n0, n1}.data(), in, out, flags);
}

Handle FFTW(plan_dft_c2r_3d)(int n0, int n1, int n2, Complex* in, Real* out, unsigned flags) {
  return FFTW(plan_dft_c2r)(3, std::array{n0, n1, n2}.data(), in, out, flags);
}

Handle FFTW(plan_many_dft_c2r)(int rank, const int* n, int howmany, Complex* in, const int* inembed, int istride,
                               int idist, Real* out, const int* onembed, int ostride, int odist, unsigned flags) {
  const Many shape{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}};
  return make({Kind::c2r, shape, in, out, flags});
}

Handle FFTW(plan_guru_dft_c2r)(int rank, const hipfftw_iodim* dims, int howmany_rank, const hipfftw_iodim* howmany_dims,
                               Complex* in, Real* out, unsigned flags) {
  return make({Kind::c2r, Guru32{rank, dims, howmany_rank, howmany_dims}, in, out, flags});
}

Handle FFTW(plan_guru_split_dft_c2r)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                     const hipfftw_iodim* howmany_dims, Real* ri, Real* ii, Real* out, unsigned flags) {
  return make_split({Kind::c2r, Guru32{rank, dims, howmany_rank, howmany_dims}, {ri, ii}, out, flags});
}

Handle FFTW(plan_guru64_dft_c2r)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                 const hipfftw_iodim64* howmany_dims, Complex* in, Real* out, unsigned flags) {
  return make({Kind::c2r, Guru64{rank, dims, howmany_rank, howmany_dims}, in, out, flags});
}

Handle FFTW(plan_guru64_split_dft_c2r)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                       const hipfftw_iodim64* howmany_dims, Real* ri, Real* ii, Real* out,
                                       unsigned flags) {
  return make_split({Kind::c2r, Guru64{rank, dims, howmany_rank, howmany_dims}, {ri, ii}, out, flags});
}

Handle FFTW(plan_r2r)(int rank, const int* n, Real* in, Real* out, const hipfftw_r2r_kind* kind, unsigned flags) {
  return make_r2r({Kind::r2r, Many{rank, n}, in, out, flags}, kind);
}

Handle FFTW(plan_r2r_1d)(int n, Real* in, Real* out, hipfftw_r2r_kind kind, unsigned flags) {
  return FFTW(plan_r2r)(1, &n, in, out, &kind, flags);
}

Handle FFTW(plan_r2r_2d)(int n0, int n1, Real* in, Real* out, hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1,
                         unsigned flags) {
  return FFTW(plan_r2r)(2, std::array{n0, n1}.data(), in, out, std::array{kind0, kind1}.data(), flags);
}

Handle FFTW(plan_r2r_3d)(int n0, int n1, int n2, Real* in, Real* out, hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1,
                         hipfftw_r2r_kind kind2, unsigned flags) {
  return FFTW(plan_r2r)(3, std::array{n0, n1, n2}.data(), in, out, std::array{kind0, kind1, kind2}.data(), flags);
}

Handle FFTW(plan_many_r2r)(int rank, const int* n, int howmany, Real* in, const int* inembed, int istride, int idist,
                           Real* out, const int* onembed, int ostride, int odist, const hipfftw_r2r_kind* kind,
                           unsigned flags) {
  const Many shape{rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist}};
  return make_r2r({Kind::r2r, shape, in, out, flags}, kind);
}

Handle FFTW(plan_guru_r2r)(int rank, const hipfftw_iodim* dims, int howmany_rank, const hipfftw_iodim* howmany_dims,
                           Real* in, Real* out, const hipfftw_r2r_kind* kind, unsigned flags) {
  return make_r2r({Kind::r2r, Guru32{rank, dims, howmany_rank, howmany_dims}, in, out, flags}, kind);
}

Handle FFTW(plan_guru64_r2r)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                             const hipfftw_iodim64* howmany_dims, Real* in, Real* out, const hipfftw_r2r_kind* kind,
                             unsigned flags) {
  return make_r2r({Kind::r2r, Guru64{rank, dims, howmany_rank, howmany_dims}, in, out, flags}, kind);
}
