# What other projects see: the targets, under the same names from FetchContent and from find_package, and the installed
# files. No file holds the prefix, so an installation can be moved.
set(rocfft_version 1.0.41)
set(hipfft_version 1.0.27)
set(hip_version 7.0.0)
cmake_path(GET SKIPPER_HIP_INCLUDE_DIR PARENT_PATH rocm)

# libskipper and libhipfftw each have two kinds of user, and neither kind must get the other's settings.
add_library(skipper_cxx INTERFACE)
target_link_libraries(skipper_cxx INTERFACE skipper)
target_compile_features(skipper_cxx INTERFACE cxx_std_20)

add_library(skipper_fftw INTERFACE)
target_link_libraries(skipper_fftw INTERFACE hipfftw)
target_include_directories(skipper_fftw INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/skipper-fftw>
                           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include/skipper-fftw>)

add_library(skipper_hipfftw INTERFACE)
target_link_libraries(skipper_hipfftw INTERFACE hipfftw)

# Installs `target` as <namespace>::<name> of a CMake package. What follows is its include folder, if it has one.
function(skipper_publish package namespace name target)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT ${package} INCLUDES DESTINATION ${ARGN})
  if(NOT TARGET ${namespace}::${name})
    add_library(${namespace}::${name} ALIAS ${target})
  endif()
endfunction()

# <namespace>::<name> is the package's main target, and `needs` is code that finds the packages which it builds on.
# What follows is the name of its own folder of headers, if it has one.
function(skipper_package package namespace name version needs)
  list(TRANSFORM ARGN PREPEND / OUTPUT_VARIABLE subfolder)
  set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/${package})
  configure_package_config_file(config.cmake.in ${package}-config.cmake INSTALL_DESTINATION ${folder}
                                PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
  write_basic_package_version_file(${package}-config-version.cmake VERSION ${version} COMPATIBILITY AnyNewerVersion)
  install(EXPORT ${package} NAMESPACE ${namespace}:: FILE ${package}-targets.cmake DESTINATION ${folder})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}-config.cmake
                ${CMAKE_CURRENT_BINARY_DIR}/${package}-config-version.cmake DESTINATION ${folder})
endfunction()

include(CMakePackageConfigHelpers)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE PATTERN skipper-hip EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/skipper-fftw TYPE INCLUDE)
install(TARGETS skipper_compile DESTINATION ${CMAKE_INSTALL_LIBDIR}/skipper)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

skipper_publish(skipper skipper library skipper ${CMAKE_INSTALL_INCLUDEDIR})
skipper_publish(skipper skipper skipper skipper_cxx)
skipper_publish(skipper skipper fftw skipper_fftw ${CMAKE_INSTALL_INCLUDEDIR}/skipper-fftw)
skipper_publish(skipper skipper fftw_library hipfftw)
install(TARGETS skipper_cufft LIBRARY NAMELINK_SKIP)
install(TARGETS hipfft_drop_in rocfft_drop_in fftw_drop_in LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/skipper/preload
        NAMELINK_SKIP)
foreach(release 11 12)
  set_target_properties(cufft_${release} PROPERTIES EXPORT_NAME cufft${release})
  install(TARGETS cufft_${release} EXPORT skipper LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/skipper/cufft${release})
  add_library(skipper::cufft${release} ALIAS cufft_${release})
endforeach()
skipper_package(skipper skipper skipper ${PROJECT_VERSION} "")

install(FILES nvcc.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/skipper)

set(needs_skipper [[
include(CMakeFindDependencyMacro)
find_dependency(skipper CONFIG PATHS "${CMAKE_CURRENT_LIST_DIR}/../skipper" NO_DEFAULT_PATH)
]])
string(CONCAT needs "${needs_skipper}"
       [[find_dependency(hip CONFIG HINTS "${CMAKE_CURRENT_LIST_DIR}/../hip" ENV ROCM_PATH PATHS /opt/rocm)]])

skipper_publish(rocfft roc rocfft rocfft)
skipper_package(rocfft roc rocfft ${rocfft_version} "${needs}")

skipper_publish(hipfft hip hipfft hipfft)
skipper_publish(hipfft hip hipfftw skipper_hipfftw)
skipper_package(hipfft hip hipfft ${hipfft_version} "${needs}")

if(SKIPPER_HIP_LAYER)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/skipper-hip TYPE INCLUDE)
  skipper_publish(hip hip host skipper_hip ${CMAKE_INSTALL_INCLUDEDIR}/skipper-hip)
  add_library(skipper_hip_device INTERFACE)
  target_link_libraries(skipper_hip_device INTERFACE skipper_hip)
  skipper_publish(hip hip device skipper_hip_device)
  file(READ prefer-rocm.cmake prefer_rocm)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prefer-rocm.cmake)
  skipper_package(hip hip host ${hip_version} "${prefer_rocm}${needs_skipper}" skipper-hip)
elseif(NOT PROJECT_IS_TOP_LEVEL AND NOT TARGET hip::host)
  find_package(hip CONFIG REQUIRED GLOBAL HINTS ${rocm})
endif()
# Our own tests use the stand-in, even beside a real HIP runtime.
foreach(target rocfft hipfft skipper_hipfftw)
  target_link_libraries(${target} INTERFACE $<INSTALL_INTERFACE:hip::host>
                        $<BUILD_INTERFACE:$<IF:$<TARGET_EXISTS:hip::host>,hip::host,skipper_hip>>)
endforeach()

include(pkg-config.cmake)
include(fftw-names.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cpack.cmake)
endif()
