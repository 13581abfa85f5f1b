include(embed.cmake)
find_package(SQLite3 3.25 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# The run-time compiler and its cache, with the kernels' text. The build itself uses it too.
set(sources ${PROJECT_SOURCE_DIR}/src)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/math/*.hpp ${sources}/kernel/*.hpp
     ${sources}/kernel/general/*.hpp)
add_library(skipper_compiler OBJECT apart.cpp background.cpp cache.cpp code.cpp compiler.cpp database.cpp image.cpp linker.cpp)
target_include_directories(skipper_compiler SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(skipper_compiler PUBLIC skipper_device skipper_infra SQLite::SQLite3 ${XXHASH_LIBRARY})
skipper_embed(skipper_compiler kernel_headers ${sources} ${headers})

# The library looks for it in this place beside itself.
add_executable(skipper_compile apart_main.cpp)
target_link_libraries(skipper_compile PRIVATE skipper_compiler)
set_target_properties(skipper_compile PROPERTIES OUTPUT_NAME compile
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skipper)

# General kernels, for the vendors whose compiler is installed.
find_library(SKIPPER_CUDA_COMPILER NAMES libnvrtc.so.13 libnvrtc.so.12 HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME
             ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib DOC "NVRTC, for the general kernels")
find_library(SKIPPER_HIP_COMPILER NAMES libhiprtc.so.7 libhiprtc.so.6 HINTS ENV ROCM_PATH PATHS /opt/rocm
             PATH_SUFFIXES lib64 lib DOC "hiprtc, for the general kernels")
# Release 13 has dropped sm_70.
set(oldest compute_75)
if(SKIPPER_CUDA_COMPILER MATCHES "\\.so\\.12")
  set(oldest compute_70)
endif()
set(SKIPPER_CUDA_ARCHITECTURES sm_80 sm_90 ${oldest} compute_90 CACHE STRING "NVIDIA targets of the general kernels")
set(SKIPPER_HIP_ARCHITECTURES gfx90a gfx942 gfx1100 CACHE STRING "AMD targets of the general kernels")

set(built "")
set(files "")
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(skipper_build_general EXCLUDE_FROM_ALL build_general.cpp)
  target_link_libraries(skipper_build_general PRIVATE skipper_compiler)
  set_target_properties(skipper_build_general PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # Where a compiler cache is in use, the user's kernel cache serves likewise. Other builds leave it alone.
  set(environment ASAN_OPTIONS=detect_leaks=0)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    list(APPEND environment ROCFFT_RTC_CACHE_PATH=:memory:)
  endif()
  foreach(vendor CUDA HIP)
    if(NOT SKIPPER_${vendor}_COMPILER)
      continue()
    endif()
    foreach(architecture IN LISTS SKIPPER_${vendor}_ARCHITECTURES)
      foreach(kind RANGE 2) # Those of kernel::general_kinds.
        add_custom_command(
          OUTPUT ${architecture}.${kind}
          COMMAND ${CMAKE_COMMAND} -E env SKIPPER_${vendor}_COMPILER=${SKIPPER_${vendor}_COMPILER}
                  ${environment} $<TARGET_FILE:skipper_build_general> ${architecture} ${kind} ${architecture}.${kind}
          DEPENDS skipper_build_general
          COMMENT "Compiling general kernel ${kind} for ${architecture}"
          VERBATIM)
        list(APPEND files ${architecture}.${kind})
      endforeach()
      list(APPEND built ${architecture})
    endforeach()
  endforeach()
endif()
message(STATUS "General GPU kernels: [${built}]")
skipper_room(general_code)
skipper_embed(skipper_general_code general_code ${CMAKE_CURRENT_BINARY_DIR} ${files})
