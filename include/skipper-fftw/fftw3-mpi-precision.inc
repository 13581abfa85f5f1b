/* What <fftw3-mpi.h> declares once for each precision. HIPFFTW_MPI(init) is fftw_mpi_init or fftwf_mpi_init. */

#define HIPFFTW_COMPLEX HIPFFTW_NAME(complex)
#define HIPFFTW_PLAN HIPFFTW_NAME(plan)

HIPFFT_EXPORT void HIPFFTW_MPI(init)(void);
HIPFFT_EXPORT void HIPFFTW_MPI(cleanup)(void);

/* How many elements to allocate on this rank, and its part of the first axis and, once transposed, of the second.
   Real transforms give the extents of their half spectrum. */
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_many_transposed)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany,
    ptrdiff_t block0, ptrdiff_t block1, HIPFFTW_COMM comm, ptrdiff_t* local_n0, ptrdiff_t* local_0_start,
    ptrdiff_t* local_n1, ptrdiff_t* local_1_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_many)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t block0,
    HIPFFTW_COMM comm, ptrdiff_t* local_n0, ptrdiff_t* local_0_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_transposed)(int rnk, const ptrdiff_t* n, HIPFFTW_COMM comm,
    ptrdiff_t* local_n0, ptrdiff_t* local_0_start, ptrdiff_t* local_n1, ptrdiff_t* local_1_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size)(int rnk, const ptrdiff_t* n, HIPFFTW_COMM comm, ptrdiff_t* local_n0,
    ptrdiff_t* local_0_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_2d)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_COMM comm, ptrdiff_t* local_n0,
    ptrdiff_t* local_0_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_2d_transposed)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_COMM comm,
    ptrdiff_t* local_n0, ptrdiff_t* local_0_start, ptrdiff_t* local_n1, ptrdiff_t* local_1_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, HIPFFTW_COMM comm,
    ptrdiff_t* local_n0, ptrdiff_t* local_0_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_3d_transposed)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2,
    HIPFFTW_COMM comm, ptrdiff_t* local_n0, ptrdiff_t* local_0_start, ptrdiff_t* local_n1, ptrdiff_t* local_1_start);

/* The input and output of one axis have blocks of their own, which depend on the sign and the flags. */
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_many_1d)(ptrdiff_t n0, ptrdiff_t howmany, HIPFFTW_COMM comm, int sign,
    unsigned flags, ptrdiff_t* local_ni, ptrdiff_t* local_i_start, ptrdiff_t* local_no, ptrdiff_t* local_o_start);
HIPFFT_EXPORT ptrdiff_t HIPFFTW_MPI(local_size_1d)(ptrdiff_t n0, HIPFFTW_COMM comm, int sign, unsigned flags,
    ptrdiff_t* local_ni, ptrdiff_t* local_i_start, ptrdiff_t* local_no, ptrdiff_t* local_o_start);

/* Planners are collective. Real rows are padded to hold their half spectrum, even out of place. */
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_many_dft)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t block,
    ptrdiff_t tblock, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft)(int rnk, const ptrdiff_t* n, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out,
    HIPFFTW_COMM comm, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_1d)(ptrdiff_t n0, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out,
    HIPFFTW_COMM comm, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_2d)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_COMPLEX* in,
    HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, HIPFFTW_COMPLEX* in,
    HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_many_dft_r2c)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany,
    ptrdiff_t iblock, ptrdiff_t oblock, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_r2c)(int rnk, const ptrdiff_t* n, HIPFFTW_REAL* in,
    HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_r2c_2d)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_REAL* in,
    HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_r2c_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, HIPFFTW_REAL* in,
    HIPFFTW_COMPLEX* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_many_dft_c2r)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany,
    ptrdiff_t iblock, ptrdiff_t oblock, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_c2r)(int rnk, const ptrdiff_t* n, HIPFFTW_COMPLEX* in,
    HIPFFTW_REAL* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_c2r_2d)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_COMPLEX* in,
    HIPFFTW_REAL* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_dft_c2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, HIPFFTW_COMPLEX* in,
    HIPFFTW_REAL* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_many_r2r)(int rnk, const ptrdiff_t* n, ptrdiff_t howmany, ptrdiff_t iblock,
    ptrdiff_t oblock, HIPFFTW_REAL* in, HIPFFTW_REAL* out, HIPFFTW_COMM comm, const hipfftw_r2r_kind* kind,
    unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_r2r)(int rnk, const ptrdiff_t* n, HIPFFTW_REAL* in, HIPFFTW_REAL* out,
    HIPFFTW_COMM comm, const hipfftw_r2r_kind* kind, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_r2r_2d)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_REAL* in, HIPFFTW_REAL* out,
    HIPFFTW_COMM comm, hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_r2r_3d)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t n2, HIPFFTW_REAL* in,
    HIPFFTW_REAL* out, HIPFFTW_COMM comm, hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1, hipfftw_r2r_kind kind2,
    unsigned flags);

/* A matrix whose elements are `howmany` reals. With a flag, that side's slab lies transposed in memory. */
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_many_transpose)(ptrdiff_t n0, ptrdiff_t n1, ptrdiff_t howmany,
    ptrdiff_t block0, ptrdiff_t block1, HIPFFTW_REAL* in, HIPFFTW_REAL* out, HIPFFTW_COMM comm, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_MPI(plan_transpose)(ptrdiff_t n0, ptrdiff_t n1, HIPFFTW_REAL* in, HIPFFTW_REAL* out,
    HIPFFTW_COMM comm, unsigned flags);

/* To rank 0, and from it. */
HIPFFT_EXPORT void HIPFFTW_MPI(gather_wisdom)(HIPFFTW_COMM comm);
HIPFFT_EXPORT void HIPFFTW_MPI(broadcast_wisdom)(HIPFFTW_COMM comm);

/* Collective, on new arrays. */
HIPFFT_EXPORT void HIPFFTW_MPI(execute_dft)(HIPFFTW_PLAN plan, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out);
HIPFFT_EXPORT void HIPFFTW_MPI(execute_dft_r2c)(HIPFFTW_PLAN plan, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out);
HIPFFT_EXPORT void HIPFFTW_MPI(execute_dft_c2r)(HIPFFTW_PLAN plan, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out);
HIPFFT_EXPORT void HIPFFTW_MPI(execute_r2r)(HIPFFTW_PLAN plan, HIPFFTW_REAL* in, HIPFFTW_REAL* out);

#undef HIPFFTW_PLAN
#undef HIPFFTW_COMPLEX
#undef HIPFFTW_REAL
#undef HIPFFTW_MPI
#undef HIPFFTW_NAME
