# Writes FFTW's Fortran include files in OUTPUT/skipper-fftw, from the C headers in INCLUDE, and the C++ functions that
# take Fortran's communicators in OUTPUT/mpi_f03.inc. Run with cmake -P.
cmake_minimum_required(VERSION 3.25)

# Sets `fixed` and `free` to a header's integer constants, in the two forms of Fortran's source.
function(read_constants header)
  file(READ ${INCLUDE}/${header} text)
  string(REGEX MATCHALL "(#define FFTW_[A-Z0-9_]+ \\(?[-+]?[0-9][0-9a-fA-FxU]*\\)?\n|FFTW_[A-Z0-9]+ = [0-9]+)" found "${text}")
  foreach(constant IN LISTS found)
    string(REGEX MATCH "(FFTW_[A-Z0-9_]+)[ =(]+([-+0-9a-fA-Fx]+)" _ "${constant}")
    math(EXPR value "${CMAKE_MATCH_2}")
    set(kind C_INT)
    if(CMAKE_MATCH_1 STREQUAL FFTW_MPI_DEFAULT_BLOCK)
      set(kind C_INTPTR_T)
    endif()
    string(APPEND fixed "      INTEGER ${CMAKE_MATCH_1}\n      PARAMETER (${CMAKE_MATCH_1}=${value})\n")
    string(APPEND free "  integer(${kind}), parameter :: ${CMAKE_MATCH_1} = ${value}\n")
  endforeach()
  return(PROPAGATE fixed free)
endfunction()

# Sets `result` to the Fortran type of a C type that is passed by value.
function(fortran_type c_type)
  set(result "type(C_PTR)")
  if(c_type MATCHES "^(int|unsigned)$")
    set(result "integer(C_INT)")
  elseif(c_type MATCHES "^(HIPFFTW_COMM|hipfftw_r2r_kind)$")
    set(result "integer(C_INT32_T)")
  elseif(c_type STREQUAL ptrdiff_t)
    set(result "integer(C_INTPTR_T)")
  elseif(c_type STREQUAL size_t)
    set(result "integer(C_SIZE_T)")
  elseif(c_type STREQUAL double)
    set(result "real(C_DOUBLE)")
  elseif(c_type STREQUAL char)
    set(result "character(C_CHAR)")
  elseif(c_type STREQUAL HIPFFTW_REAL)
    set(result "real(@REAL@)")
  elseif(c_type STREQUAL HIPFFTW_COMPLEX)
    set(result "complex(@REAL@_COMPLEX)")
  elseif(c_type MATCHES "^hipfftw_(iodim.*)")
    set(result "type(@PREFIX@_${CMAKE_MATCH_1})")
  elseif(c_type MATCHES "_func$")
    set(result "type(C_FUNPTR)")
  endif()
  return(PROPAGATE result)
endfunction()

# Sets `result` to the declaration of a dummy argument.
function(declare c_type name)
  string(REGEX REPLACE "^const |\\*$" "" element "${c_type}")
  fortran_type(${element})
  if(c_type MATCHES "^const")
    string(APPEND result ", dimension(*), intent(in)")
  elseif(element MATCHES "^HIPFFTW_(REAL|COMPLEX)$")
    string(APPEND result ", dimension(*)")
  elseif(c_type MATCHES "^(ptrdiff_t|double)\\*")
    string(APPEND result ", intent(out)")
  else()
    string(APPEND result ", value")
  endif()
  set(result "      ${result} :: ${name}\n" PARENT_SCOPE)
endfunction()

# Sets `interfaces` to those of a header's functions, with @PREFIX@ and @REAL@ for the precision, and `wrappers`.
function(read_functions header infix)
  file(READ ${INCLUDE}/${header} text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  string(REGEX MATCHALL "HIPFFT_EXPORT [A-Za-z_*]+ HIPFFTW_[A-Z]+\\([a-z0-9_]+\\)\\([^)]*\\)" functions "${text}")
  foreach(function IN LISTS functions)
    string(REGEX MATCH "HIPFFT_EXPORT ([^ ]+) [A-Z_]+\\(([a-z0-9_]+)\\)\\(([^)]*)\\)" _ "${function}")
    set(returned ${CMAKE_MATCH_1})
    set(name ${infix}${CMAKE_MATCH_2})
    set(signature ${CMAKE_MATCH_3})
    # FFTW's name for it, which a caller may use as a keyword.
    string(REGEX REPLACE " plan(,|$)" " p\\1" parameters "${signature}")
    string(REGEX REPLACE "^void$" "" parameters "${parameters}")
    string(REPLACE ", " ";" parameters "${parameters}")
    set(names "")
    set(declarations "")
    foreach(parameter IN LISTS parameters)
      string(REGEX MATCH "(.+) ([a-z0-9_]+)$" _ "${parameter}")
      list(APPEND names ${CMAKE_MATCH_2})
      declare("${CMAKE_MATCH_1}" ${CMAKE_MATCH_2})
      string(APPEND declarations "${result}")
    endforeach()
    list(JOIN names ", " names)

    set(suffix "")
    if(signature MATCHES HIPFFTW_COMM)
      set(suffix _f03)
      string(REPLACE HIPFFTW_COMM int signature "${signature}")
      string(REPLACE comm "from_fortran(comm)" arguments "${names}")
      string(APPEND wrappers "HIPFFT_EXPORT ${returned} FFTW(${name}_f03)(${signature}) { return FFTW(${name})(${arguments}); }\n")
    endif()
    fortran_type(${returned})
    set(form function)
    if(returned STREQUAL void)
      set(form subroutine)
    else()
      string(APPEND declarations "      ${result} :: @PREFIX@_${name}\n")
    endif()
    string(APPEND interfaces "    ${form} @PREFIX@_${name}( &\n        ${names}) &\n"
           "        bind(C, name='@PREFIX@_${name}${suffix}')\n      import\n${declarations}    end ${form}\n")
  endforeach()
  return(PROPAGATE interfaces wrappers)
endfunction()

# Writes `start`, and then `template` for each precision that follows.
function(write_file name start template)
  set(text "! SkipperFFT's ${name}, which its build writes from the C headers.\n${start}")
  set(fftw C_DOUBLE)
  set(fftwf C_FLOAT)
  set(fftwl C_LONG_DOUBLE)
  foreach(PREFIX IN LISTS ARGN)
    set(REAL ${${PREFIX}})
    string(CONFIGURE "${template}" part @ONLY)
    string(APPEND text "${part}")
  endforeach()
  file(WRITE ${OUTPUT}/skipper-fftw/${name} "${text}")
endfunction()

block()
  read_constants(hipfft/hipfftw.h)
  read_functions(hipfft/hipfftw-precision.inc "")
  set(template "
  type, bind(C) :: @PREFIX@_iodim
    integer(C_INT) :: n, is, os
  end type
  type, bind(C) :: @PREFIX@_iodim64
    integer(C_INTPTR_T) :: n, is, os
  end type

  interface\n${interfaces}  end interface\n")
  write_file(fftw3.f "${fixed}" "")
  write_file(fftw3.f03 "  integer, parameter :: C_FFTW_R2R_KIND = C_INT32_T\n${free}" "${template}" fftw fftwf)
  write_file(fftw3l.f03 "" "${template}" fftwl)
endblock()

read_constants(skipper-fftw/fftw3-mpi.h)
read_functions(skipper-fftw/fftw3-mpi-precision.inc mpi_)
set(template "
  type, bind(C) :: @PREFIX@_mpi_ddim
    integer(C_INTPTR_T) :: n, ib, ob
  end type

  interface\n${interfaces}  end interface\n")
write_file(fftw3-mpi.f03 "  include 'fftw3.f03'\n${free}" "${template}" fftw fftwf)
write_file(fftw3l-mpi.f03 "  include 'fftw3l.f03'\n" "${template}" fftwl)
string(REPLACE HIPFFTW_PLAN Handle wrappers "${wrappers}")
string(REPLACE HIPFFTW_COMPLEX Complex wrappers "${wrappers}")
string(REPLACE HIPFFTW_REAL Real wrappers "${wrappers}")
file(WRITE ${OUTPUT}/mpi_f03.inc "${wrappers}")
