find_package(OpenMP REQUIRED COMPONENTS CXX)

set(headers hipfft/hipfftw.h hipfft/hipfftw-precision.inc skipper-fftw/fftw3-mpi.h skipper-fftw/fftw3-mpi-precision.inc)
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/include/)
set(written ${PROJECT_BINARY_DIR}/include)
add_custom_command(
  OUTPUT ${written}/mpi_f03.inc
  COMMAND ${CMAKE_COMMAND} -DINCLUDE=${PROJECT_SOURCE_DIR}/include -DOUTPUT=${written}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/fortran_interfaces.cmake
  DEPENDS fortran_interfaces.cmake ${headers}
  VERBATIM)
add_custom_target(fortran_interfaces DEPENDS ${written}/mpi_f03.inc)

skipper_c_library(hipfftw "?fftw_*; fftw" blocks.cpp files.cpp handle.cpp planner.cpp slabs.cpp transform.cpp
                  version.c wisdom.cpp)
target_link_libraries(hipfftw PRIVATE skipper_residence OpenMP::OpenMP_CXX)
# Its functions call one another, and must not reach an FFTW that the program has loaded too.
target_link_options(hipfftw PRIVATE LINKER:-Bsymbolic-functions)

foreach(single 0 1)
  add_library(hipfftw_${single} OBJECT execution.cpp fortran.cpp mpi.cpp plans.cpp services.cpp)
  add_dependencies(hipfftw_${single} fortran_interfaces)
  target_include_directories(hipfftw_${single} PRIVATE ${written})
  target_link_libraries(hipfftw_${single} PRIVATE skipper_settings)
  target_compile_definitions(hipfftw_${single} PRIVATE SKIPPER_FFTW_SINGLE=${single})
  target_sources(hipfftw PRIVATE $<TARGET_OBJECTS:hipfftw_${single}>)
endforeach()
