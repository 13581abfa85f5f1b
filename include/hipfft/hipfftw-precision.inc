/* What <hipfft/hipfftw.h> declares once for each precision. HIPFFTW_NAME(execute) is fftw_execute or fftwf_execute. */

#if defined(HIPFFTW_C99_COMPLEX)
typedef HIPFFTW_C99_COMPLEX HIPFFTW_NAME(complex);
#elif !defined(__cplusplus) && !defined(FFTW_NO_Complex) && defined(_Complex_I) && defined(complex) && defined(I)
typedef HIPFFTW_REAL _Complex HIPFFTW_NAME(complex);
#else
typedef HIPFFTW_REAL HIPFFTW_NAME(complex)[2];
#endif
typedef struct HIPFFTW_NAME(plan_s) * HIPFFTW_NAME(plan);
typedef hipfftw_iodim HIPFFTW_NAME(iodim);
typedef hipfftw_iodim64 HIPFFTW_NAME(iodim64);
typedef hipfftw_r2r_kind HIPFFTW_NAME(r2r_kind);
typedef hipfftw_write_char_func HIPFFTW_NAME(write_char_func);
typedef hipfftw_read_char_func HIPFFTW_NAME(read_char_func);

#define HIPFFTW_COMPLEX HIPFFTW_NAME(complex)
#define HIPFFTW_PLAN HIPFFTW_NAME(plan)

/* Packed row-major arrays. A planner returns null on failure, and skipper_last_error() then names the cause. */
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_1d)(int n, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out, int sign,
                                                     unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_2d)(int n0, int n1, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out,
                                                     int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_3d)(int n0, int n1, int n2, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out,
                                                     int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft)(int rank, const int* n, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out,
                                                  int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_r2c_1d)(int n, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_r2c_2d)(int n0, int n1, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out,
                                                         unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_r2c_3d)(int n0, int n1, int n2, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out,
                                                         unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_r2c)(int rank, const int* n, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out,
                                                      unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_c2r_1d)(int n, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_c2r_2d)(int n0, int n1, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out,
                                                         unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_c2r_3d)(int n0, int n1, int n2, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out,
                                                         unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_dft_c2r)(int rank, const int* n, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out,
                                                      unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_r2r_1d)(int n, HIPFFTW_REAL* in, HIPFFTW_REAL* out, hipfftw_r2r_kind kind,
                                                     unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_r2r_2d)(int n0, int n1, HIPFFTW_REAL* in, HIPFFTW_REAL* out,
                                                     hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_r2r_3d)(int n0, int n1, int n2, HIPFFTW_REAL* in, HIPFFTW_REAL* out,
                                                     hipfftw_r2r_kind kind0, hipfftw_r2r_kind kind1,
                                                     hipfftw_r2r_kind kind2, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_r2r)(int rank, const int* n, HIPFFTW_REAL* in, HIPFFTW_REAL* out,
                                                  const hipfftw_r2r_kind* kind, unsigned flags);

/* Batches of arrays that lie within larger ones. A null embed means the packed extents. */
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_many_dft)(int rank, const int* n, int howmany, HIPFFTW_COMPLEX* in,
                                                       const int* inembed, int istride, int idist, HIPFFTW_COMPLEX* out,
                                                       const int* onembed, int ostride, int odist, int sign,
                                                       unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_many_dft_r2c)(int rank, const int* n, int howmany, HIPFFTW_REAL* in,
                                                           const int* inembed, int istride, int idist,
                                                           HIPFFTW_COMPLEX* out, const int* onembed, int ostride,
                                                           int odist, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_many_dft_c2r)(int rank, const int* n, int howmany, HIPFFTW_COMPLEX* in,
                                                           const int* inembed, int istride, int idist,
                                                           HIPFFTW_REAL* out, const int* onembed, int ostride,
                                                           int odist, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_many_r2r)(int rank, const int* n, int howmany, HIPFFTW_REAL* in,
                                                       const int* inembed, int istride, int idist, HIPFFTW_REAL* out,
                                                       const int* onembed, int ostride, int odist,
                                                       const hipfftw_r2r_kind* kind, unsigned flags);

/* Any strides and loops. A split transform is forward; to go backward, swap the real and imaginary arrays. */
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_dft)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                       const hipfftw_iodim* howmany_dims, HIPFFTW_COMPLEX* in,
                                                       HIPFFTW_COMPLEX* out, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_dft_r2c)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                           const hipfftw_iodim* howmany_dims, HIPFFTW_REAL* in,
                                                           HIPFFTW_COMPLEX* out, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_dft_c2r)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                           const hipfftw_iodim* howmany_dims, HIPFFTW_COMPLEX* in,
                                                           HIPFFTW_REAL* out, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_r2r)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                       const hipfftw_iodim* howmany_dims, HIPFFTW_REAL* in,
                                                       HIPFFTW_REAL* out, const hipfftw_r2r_kind* kind, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_split_dft)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                             const hipfftw_iodim* howmany_dims, HIPFFTW_REAL* ri,
                                                             HIPFFTW_REAL* ii, HIPFFTW_REAL* ro, HIPFFTW_REAL* io,
                                                             unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_split_dft_r2c)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                                 const hipfftw_iodim* howmany_dims, HIPFFTW_REAL* in,
                                                                 HIPFFTW_REAL* ro, HIPFFTW_REAL* io, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru_split_dft_c2r)(int rank, const hipfftw_iodim* dims, int howmany_rank,
                                                                 const hipfftw_iodim* howmany_dims, HIPFFTW_REAL* ri,
                                                                 HIPFFTW_REAL* ii, HIPFFTW_REAL* out, unsigned flags);

/* The same with 64-bit sizes. */
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_dft)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                                         const hipfftw_iodim64* howmany_dims, HIPFFTW_COMPLEX* in,
                                                         HIPFFTW_COMPLEX* out, int sign, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_dft_r2c)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                                             const hipfftw_iodim64* howmany_dims, HIPFFTW_REAL* in,
                                                             HIPFFTW_COMPLEX* out, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_dft_c2r)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                                             const hipfftw_iodim64* howmany_dims, HIPFFTW_COMPLEX* in,
                                                             HIPFFTW_REAL* out, unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_r2r)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                                         const hipfftw_iodim64* howmany_dims, HIPFFTW_REAL* in,
                                                         HIPFFTW_REAL* out, const hipfftw_r2r_kind* kind,
                                                         unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_split_dft)(int rank, const hipfftw_iodim64* dims, int howmany_rank,
                                                               const hipfftw_iodim64* howmany_dims, HIPFFTW_REAL* ri,
                                                               HIPFFTW_REAL* ii, HIPFFTW_REAL* ro, HIPFFTW_REAL* io,
                                                               unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_split_dft_r2c)(int rank, const hipfftw_iodim64* dims,
                                                                   int howmany_rank,
                                                                   const hipfftw_iodim64* howmany_dims,
                                                                   HIPFFTW_REAL* in, HIPFFTW_REAL* ro, HIPFFTW_REAL* io,
                                                                   unsigned flags);
HIPFFT_EXPORT HIPFFTW_PLAN HIPFFTW_NAME(plan_guru64_split_dft_c2r)(int rank, const hipfftw_iodim64* dims,
                                                                   int howmany_rank,
                                                                   const hipfftw_iodim64* howmany_dims,
                                                                   HIPFFTW_REAL* ri, HIPFFTW_REAL* ii,
                                                                   HIPFFTW_REAL* out, unsigned flags);

/* On a GPU these use the null stream, and wait for it unless both arrays are in device memory. An execution that
   cannot be done prints why, and aborts. */
HIPFFT_EXPORT void HIPFFTW_NAME(execute)(HIPFFTW_PLAN plan);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_dft)(HIPFFTW_PLAN plan, HIPFFTW_COMPLEX* in, HIPFFTW_COMPLEX* out);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_dft_r2c)(HIPFFTW_PLAN plan, HIPFFTW_REAL* in, HIPFFTW_COMPLEX* out);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_dft_c2r)(HIPFFTW_PLAN plan, HIPFFTW_COMPLEX* in, HIPFFTW_REAL* out);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_r2r)(HIPFFTW_PLAN plan, HIPFFTW_REAL* in, HIPFFTW_REAL* out);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_split_dft)(HIPFFTW_PLAN plan, HIPFFTW_REAL* ri, HIPFFTW_REAL* ii,
                                                   HIPFFTW_REAL* ro, HIPFFTW_REAL* io);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_split_dft_r2c)(HIPFFTW_PLAN plan, HIPFFTW_REAL* in, HIPFFTW_REAL* ro,
                                                       HIPFFTW_REAL* io);
HIPFFT_EXPORT void HIPFFTW_NAME(execute_split_dft_c2r)(HIPFFTW_PLAN plan, HIPFFTW_REAL* ri, HIPFFTW_REAL* ii,
                                                       HIPFFTW_REAL* out);
HIPFFT_EXPORT void HIPFFTW_NAME(destroy_plan)(HIPFFTW_PLAN plan);

/* The passes of a plan, for people to read. Release the string with free(). */
HIPFFT_EXPORT void HIPFFTW_NAME(print_plan)(HIPFFTW_PLAN plan);
HIPFFT_EXPORT void HIPFFTW_NAME(fprint_plan)(HIPFFTW_PLAN plan, FILE* file);
HIPFFT_EXPORT char* HIPFFTW_NAME(sprint_plan)(HIPFFTW_PLAN plan);

/* The nominal count of a radix-2 transform of that size, and its sum. Nothing is timed, so the cost is 0. */
HIPFFT_EXPORT void HIPFFTW_NAME(flops)(HIPFFTW_PLAN plan, double* add, double* mul, double* fma);
HIPFFT_EXPORT double HIPFFTW_NAME(estimate_cost)(HIPFFTW_PLAN plan);
HIPFFT_EXPORT double HIPFFTW_NAME(cost)(HIPFFTW_PLAN plan);
HIPFFT_EXPORT void HIPFFTW_NAME(set_timelimit)(double seconds);

/* Host memory. Arrays need only the alignment of one scalar, so alignment_of is 0 for every valid one. */
HIPFFT_EXPORT void* HIPFFTW_NAME(malloc)(size_t bytes);
HIPFFT_EXPORT HIPFFTW_REAL* HIPFFTW_NAME(alloc_real)(size_t count);
HIPFFT_EXPORT HIPFFTW_COMPLEX* HIPFFTW_NAME(alloc_complex)(size_t count);
HIPFFT_EXPORT void HIPFFTW_NAME(free)(void* memory);
HIPFFT_EXPORT int HIPFFTW_NAME(alignment_of)(HIPFFTW_REAL* array);

/* How many CPU threads the plans made from now on may use: 1 at first. Every function is always thread-safe. */
HIPFFT_EXPORT int HIPFFTW_NAME(init_threads)(void);
HIPFFT_EXPORT void HIPFFTW_NAME(plan_with_nthreads)(int count);
HIPFFT_EXPORT int HIPFFTW_NAME(planner_nthreads)(void);
HIPFFT_EXPORT void HIPFFTW_NAME(threads_set_callback)(hipfftw_parallel_loop_func parallel_loop, void* data);
HIPFFT_EXPORT void HIPFFTW_NAME(make_planner_thread_safe)(void);
HIPFFT_EXPORT void HIPFFTW_NAME(cleanup_threads)(void);

/* Wisdom lists the problems that have been planned. FFTW's own is kept, and exported as it came. */
HIPFFT_EXPORT void HIPFFTW_NAME(export_wisdom)(hipfftw_write_char_func write_char, void* data);
HIPFFT_EXPORT char* HIPFFTW_NAME(export_wisdom_to_string)(void);
HIPFFT_EXPORT void HIPFFTW_NAME(export_wisdom_to_file)(FILE* file);
HIPFFT_EXPORT int HIPFFTW_NAME(export_wisdom_to_filename)(const char* name);
HIPFFT_EXPORT int HIPFFTW_NAME(import_wisdom)(hipfftw_read_char_func read_char, void* data);
HIPFFT_EXPORT int HIPFFTW_NAME(import_wisdom_from_string)(const char* text);
HIPFFT_EXPORT int HIPFFTW_NAME(import_wisdom_from_file)(FILE* file);
HIPFFT_EXPORT int HIPFFTW_NAME(import_wisdom_from_filename)(const char* name);
HIPFFT_EXPORT int HIPFFTW_NAME(import_system_wisdom)(void);
HIPFFT_EXPORT void HIPFFTW_NAME(forget_wisdom)(void);
HIPFFT_EXPORT void HIPFFTW_NAME(cleanup)(void);

HIPFFT_EXPORT extern const char HIPFFTW_NAME(version)[];
HIPFFT_EXPORT extern const char HIPFFTW_NAME(cc)[];
HIPFFT_EXPORT extern const char HIPFFTW_NAME(codelet_optim)[];

#undef HIPFFTW_PLAN
#undef HIPFFTW_COMPLEX
#undef HIPFFTW_REAL
#undef HIPFFTW_NAME
