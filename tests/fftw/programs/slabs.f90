! The MPI interface of Fortran 2003: a wave becomes one bin of a transposed spectrum.
program slabs
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  include 'fftw3-mpi.f03'
  integer(C_INTPTR_T), parameter :: fast = 6, slow = 10
  integer(C_INTPTR_T) :: room, rows, first_row, columns, first_column, i, j
  complex(C_DOUBLE_COMPLEX), pointer :: wave(:, :), bins(:, :)
  type(C_PTR) :: plan, memory
  integer :: error

  call MPI_Init(error)
  call fftw_mpi_init()
  room = fftw_mpi_local_size_2d_transposed(slow, fast, MPI_COMM_WORLD, rows, first_row, columns, first_column)
  memory = fftw_alloc_complex(room)
  call c_f_pointer(memory, wave, [fast, rows])
  call c_f_pointer(memory, bins, [slow, columns])
  plan = fftw_mpi_plan_dft_2d(slow, fast, wave, bins, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_MPI_TRANSPOSED_OUT)
  do concurrent(i=1:fast, j=1:rows)
    wave(i, j) = exp((0, 8) * atan(1d0) * (4d0 * (i - 1) / fast + 7d0 * (j - 1 + first_row) / slow))
  end do
  call fftw_mpi_execute_dft(plan, wave, bins)
  if (first_column <= 4 .and. 4 < first_column + columns) bins(8, 5 - first_column) = bins(8, 5 - first_column) - 60
  if (any(abs(bins) > 1d-12)) stop 1
  call fftw_destroy_plan(plan)
  call fftw_free(memory)
  call MPI_Finalize(error)
end program
