c     The legacy interface, on a 4 x 3 array whose first index is fastest.
      program legacy
      implicit none
      include 'fftw3.f'
      integer*8 plan
      double complex wave(4, 3), bins(4, 3), half(3, 3)
      double precision reals(4, 3), back(4, 3), pi
      complex small(4)
      integer i, j, n(2), embed(2), kinds(2), ok, ones(1), fours(1)
      character*4096 text
      integer at
      common /wisdom/ at, text
      external put, get
      data n /4, 3/, embed /3, 3/, ones /1/, fours /4/
      pi = 4 * atan(1d0)
      do j = 1, 3
        do i = 1, 4
          wave(i, j) = exp((0, 2) * pi * ((i-1) / 4d0 + (j-1) / 1.5d0))
          reals(i, j) = dble(wave(i, j))
        end do
      end do
      call dfftw_init_threads(ok)
      if (ok .eq. 0) stop 1
      call dfftw_plan_with_nthreads(2)

      call dfftw_plan_dft_2d(plan, 4, 3, wave, bins, FFTW_FORWARD,
     &                       FFTW_ESTIMATE)
      call dfftw_execute_dft(plan, wave, bins)
      call dfftw_destroy_plan(plan)
      if (abs(bins(2, 3) - 12) + abs(bins(3, 2)) .gt. 1d-13) stop 2

      call dfftw_plan_many_dft_r2c(plan, 2, n, 1, reals, n, 1, 0,
     &                             half, embed, 1, 0, FFTW_ESTIMATE)
      call dfftw_execute(plan)
      call dfftw_destroy_plan(plan)
      if (abs(half(2, 3) - 6) .gt. 1d-13) stop 3

      call dfftw_plan_dft_c2r(plan, 2, n, half, back, FFTW_ESTIMATE)
      call dfftw_execute_dft_c2r(plan, half, back)
      call dfftw_destroy_plan(plan)
      if (maxval(abs(back - 12 * reals)) .gt. 1d-13) stop 4

c     A constant: 2n times itself in a DCT-II, and n times in a DHT.
      reals = 1
      kinds(1) = FFTW_REDFT10
      kinds(2) = FFTW_DHT
      call dfftw_plan_r2r(plan, 2, n, reals, back, kinds, FFTW_ESTIMATE)
      call dfftw_execute_r2r(plan, reals, back)
      call dfftw_destroy_plan(plan)
      if (abs(back(1, 1) - 24) + abs(back(1, 2)) .gt. 1d-13) stop 5

      small = (/ (1, 0), (2, 0), (3, 0), (4, 0) /)
      call sfftw_plan_guru_dft(plan, 1, fours, ones, ones, 0, ones,
     &       ones, ones, small, small, FFTW_BACKWARD, FFTW_ESTIMATE)
      call sfftw_execute(plan)
      call sfftw_destroy_plan(plan)
      if (abs(small(2) - (-2, -2)) .gt. 1e-6) stop 6

      at = 0
      call dfftw_export_wisdom(put, ok)
      call dfftw_forget_wisdom()
      at = 0
      call dfftw_import_wisdom(ok, get, i)
      if (ok .eq. 0) stop 7
      call dfftw_cleanup_threads()
      end

      subroutine put(c, unused)
      character c
      character*4096 text
      integer at, unused
      common /wisdom/ at, text
      at = at + 1
      text(at:at) = c
      end

      subroutine get(c, unused)
      character*4096 text
      integer c, at, unused
      common /wisdom/ at, text
      at = at + 1
      c = ichar(text(at:at))
      end
