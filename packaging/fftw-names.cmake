# lib/skipper/fftw: a prefix with FFTW's own names, for builds that are pointed at it. Its libraries are links to the
# drop-in. That keeps its own soname, so a program that was linked to it can never get FFTW in silence.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/fftw)
file(REMOVE_RECURSE ${prefix})
file(MAKE_DIRECTORY ${prefix}/lib)
file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR}/skipper/fftw ${CMAKE_INSTALL_FULL_INCLUDEDIR}/skipper-fftw)
file(CREATE_LINK ${includes} ${prefix}/include SYMBOLIC)
set(drop_in ../../preload/libhipfftw.so.0)
file(CREATE_LINK ${drop_in} ${prefix}/lib/libhipfftw.so.0 SYMBOLIC)

set(variants _omp _threads)
if(TARGET skipper_mpi)
  list(APPEND variants _mpi)
endif()
foreach(suffix "" f)
  set(names ${variants})
  list(TRANSFORM names PREPEND fftw3${suffix})
  list(PREPEND names fftw3${suffix})
  foreach(name IN LISTS names)
    file(CREATE_LINK ${drop_in} ${prefix}/lib/lib${name}.so SYMBOLIC)
    file(CREATE_LINK ${drop_in} ${prefix}/lib/lib${name}.so.3 SYMBOLIC)
  endforeach()

  file(CONFIGURE OUTPUT ${prefix}/lib/pkgconfig/fftw3${suffix}.pc @ONLY CONTENT [[
prefix=${pcfiledir}/../..
libdir=${prefix}/lib
includedir=${prefix}/include

Name: FFTW
Description: FFTW's interface, served by SkipperFFT
Version: 3.3.10
Cflags: -I${includedir}
Libs: -L${libdir} -lfftw3@suffix@ -Wl,-rpath,${libdir}
]])

  set(package ${prefix}/lib/cmake/fftw3${suffix}/FFTW3${suffix})
  write_basic_package_version_file(${package}ConfigVersion.cmake VERSION 3.3.10 COMPATIBILITY SameMajorVersion)
  file(CONFIGURE OUTPUT ${package}Config.cmake @ONLY CONTENT [[
# The package FFTW3@suffix@, as SkipperFFT provides it.
get_filename_component(FFTW3@suffix@_LIBRARY_DIRS "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
get_filename_component(FFTW3@suffix@_INCLUDE_DIRS "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
set(FFTW3@suffix@_LIBRARIES FFTW3::fftw3@suffix@)
foreach(name @names@)
  if(NOT TARGET FFTW3::${name})
    add_library(FFTW3::${name} SHARED IMPORTED)
    set_target_properties(FFTW3::${name} PROPERTIES IMPORTED_LOCATION "${FFTW3@suffix@_LIBRARY_DIRS}/lib${name}.so"
                          IMPORTED_SONAME libhipfftw.so.0 INTERFACE_INCLUDE_DIRECTORIES "${FFTW3@suffix@_INCLUDE_DIRS}")
  endif()
endforeach()
]])
endforeach()
install(DIRECTORY ${prefix} DESTINATION ${CMAKE_INSTALL_LIBDIR}/skipper)
