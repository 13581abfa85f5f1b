# Libraries, headers and pkg-config files. No file holds the prefix, so an installation can be moved.
install(TARGETS skipper rocfft hipfft)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE PATTERN skipper-hip EXCLUDE)

set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH to_includes ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})

function(skipper_pkg_config name version description requires cflags libs)
  file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@to_includes@

Name: @name@
Description: @description@
Version: @version@
Requires: @requires@
Cflags: @cflags@
Libs: @libs@
]])
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# -Xlinker, unlike -Wl, is understood by nvcc too.
skipper_pkg_config(skipper ${PROJECT_VERSION} ${PROJECT_DESCRIPTION} "" [[-I${includedir}]]
                   [[-L${libdir} -lskipper -Xlinker -rpath=${libdir}]])
if(SKIPPER_HIP_LAYER)
  install(TARGETS skipper_hip)
  install(DIRECTORY ${layer_headers} TYPE INCLUDE)
  set(hip_cflags [[-I${includedir}/skipper-hip]])
  set(hip_libs -lskipper_hip)
else()
  cmake_path(GET SKIPPER_HIP_INCLUDE_DIR PARENT_PATH rocm)
  set(hip_cflags "-I${SKIPPER_HIP_INCLUDE_DIR} -D__HIP_PLATFORM_AMD__")
  set(hip_libs "-L${rocm}/lib -lamdhip64")
endif()
skipper_pkg_config(rocfft 1.0.41 "rocFFT's interface, served by SkipperFFT" skipper ${hip_cflags}
                   "-L\${libdir} -lrocfft ${hip_libs}")
skipper_pkg_config(hipfft 1.0.27 "hipFFT's interface, served by SkipperFFT" skipper ${hip_cflags}
                   "-L\${libdir} -lhipfft ${hip_libs}")
