! The interface of Fortran 2003.
program modern
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
  type(C_PTR) :: plan, memory
  complex(C_DOUBLE_COMPLEX), pointer :: values(:, :)
  real(C_FLOAT) :: samples(4) = [1, 2, 3, 4], cosines(4)
  type(fftwf_iodim) :: axes(1), loops(0)
  integer(C_FFTW_R2R_KIND) :: kinds(1) = [FFTW_REDFT10]

  memory = fftw_alloc_complex(6_C_SIZE_T)
  call c_f_pointer(memory, values, [3, 2])
  plan = fftw_plan_dft_2d(2, 3, values, values, FFTW_FORWARD, FFTW_MEASURE)
  values(:, 1) = 1
  values(:, 2) = -1
  call fftw_execute_dft(p=plan, in=values, out=values)
  if (abs(values(1, 2) - 6) + abs(values(1, 1)) > 1d-14) stop 1
  call fftw_destroy_plan(plan)
  call fftw_free(memory)

  axes(1) = fftwf_iodim(4, 1, 1)
  plan = fftwf_plan_guru_r2r(1, axes, 0, loops, samples, cosines, kinds, FFTW_ESTIMATE)
  call fftwf_execute_r2r(plan, samples, cosines)
  if (abs(cosines(1) - 20) + abs(cosines(3)) > 1e-5) stop 2
  call fftwf_destroy_plan(plan)
end program
