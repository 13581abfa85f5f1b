add_executable(compat_tests harness.cpp callback_test.cpp field_test.cpp graph_test.cpp hip_test.cpp hipfft_test.cpp
               huge_test.cpp layout_test.cpp process_test.cpp rocfft_test.cpp stream_test.cpp)
target_link_libraries(compat_tests PRIVATE rocfft hipfft skipper_hip skipper_tools skipper_emulator GTest::gtest)
# The tests only call the libraries, and optimising them would triple the time to build them.
target_compile_options(compat_tests PRIVATE -O0)

# The loader does not expand $ORIGIN for a set-uid program, so this one names each library by its full path.
add_executable(set_uid_program set_uid_program.cpp)
target_link_libraries(set_uid_program PRIVATE hipfft skipper skipper_hip)
target_link_options(set_uid_program PRIVATE LINKER:--no-as-needed LINKER:-rpath,${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(compat_tests set_uid_program)

# The callbacks, as modules that the tests open: built by c++, and by nvcc with and without relocatable device code.
set(callbacks callbacks/pointers.cpp callbacks/first_twin.cpp callbacks/second_twin.cpp)
add_library(callbacks_host MODULE ${callbacks})
target_link_libraries(callbacks_host PRIVATE skipper_hip)
add_dependencies(compat_tests callbacks_host)

find_program(SKIPPER_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(SKIPPER_NVCC)
  set(include ${PROJECT_SOURCE_DIR}/include)
  file(GLOB headers ${include}/skipper-hip/hip/* ${include}/skipper/detail/* callbacks/*.hpp)
  function(skipper_nvcc_module name)
    set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libcallbacks_${name}.so)
    add_custom_command(
      OUTPUT ${module}
      COMMAND ${SKIPPER_NVCC} -x cu ${callbacks} ${ARGN} -shared -Xcompiler -fPIC -I${include} -I${include}/skipper-hip -o ${module}
      DEPENDS ${callbacks} ${headers}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      VERBATIM)
    target_sources(compat_tests PRIVATE ${module})
    set_source_files_properties(${module} PROPERTIES HEADER_FILE_ONLY ON)
  endfunction()
  skipper_nvcc_module(nvcc)
  skipper_nvcc_module(nvcc_rdc -rdc=true)

  set(linked linked.fatbin)
  add_custom_command(
    OUTPUT ${linked}
    COMMAND ${SKIPPER_NVCC} -dc -fatbin -gencode arch=compute_75,code=lto_75 ${CMAKE_CURRENT_SOURCE_DIR}/callbacks/linked.cu -o ${linked}
    DEPENDS callbacks/linked.cu
    VERBATIM)
endif()
skipper_embed(compat_tests linked_callbacks ${CMAKE_CURRENT_BINARY_DIR} ${linked})

add_test(NAME compat COMMAND compat_tests --gtest_filter=-Huge.*)
add_test(NAME compat_huge COMMAND compat_tests --gtest_filter=Huge.*)
set_tests_properties(compat_huge PROPERTIES RUN_SERIAL ON)
add_test(NAME compat_emulated_nvidia
         COMMAND compat_tests --emulate=sm_90 --gtest_filter=Graphs.*:Registry.*:Reserved.*:Compilations.*:Hip.*)
add_test(NAME compat_emulated_amd COMMAND compat_tests --emulate=gfx942 --gtest_filter=Callbacks/*host)
skipper_skip_if_none_ran(compat compat_huge compat_emulated_nvidia compat_emulated_amd)
foreach(vendor cuda hip)
  set(filter Hip.*:Graphs.*:Devices.*:Threads.EachStep*)
  if(vendor STREQUAL hip AND fake_hip_has_general_kernels)
    set(filter -Huge.*:Reserved.*)
  endif()
  skipper_fake_test(compat_on_fake_${vendor} ${vendor} compat_tests ${filter})
endforeach()

if(SKIPPER_HIP_LAYER)
  add_test(NAME compat_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(compat_install PROPERTIES ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND};CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};FLAGS=${CMAKE_CXX_FLAGS};NVCC=$<$<BOOL:${SKIPPER_NVCC}>:${SKIPPER_NVCC}>")
else()
  skipper_skipped_tests("SKIPPER_HIP_LAYER is off" compat_install)
endif()
