# The fake drivers lie in a folder that no search reaches.
set(folder ${PROJECT_BINARY_DIR}/fakes)
add_library(skipper_fake_driver OBJECT compiler.cpp driver.cpp memory.cpp modules.cpp streams.cpp)
target_link_libraries(skipper_fake_driver PUBLIC skipper_emulator)
target_compile_options(skipper_fake_driver PUBLIC -Og)
file(CONFIGURE OUTPUT fake.map CONTENT "{ global: cu*; nvrtc*; hip*; hsa_*; amd_comgr_*; fake_gpu; local: *; };\n")

add_custom_target(fakes ALL DEPENDS fake_cudart fake_rocfft)

# The FFTW interface looks for a loaded driver by its soname.
function(skipper_fake vendor soname)
  add_library(fake_${vendor} MODULE ${vendor}.cpp)
  target_link_libraries(fake_${vendor} PRIVATE skipper_fake_driver)
  # Its functions call each other, never those of a real driver.
  target_link_options(fake_${vendor} PRIVATE LINKER:-Bsymbolic LINKER:-soname,${soname} LINKER:--no-undefined
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/fake.map)
  set_target_properties(fake_${vendor} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_dependencies(fakes fake_${vendor})
endfunction()

skipper_fake(hip libamdhip64.so.6)
target_include_directories(fake_hip PRIVATE ${PROJECT_SOURCE_DIR}/include/skipper-hip)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK libfake_hip.so ${folder}/libamd_comgr.so.3 SYMBOLIC)

# CUDA's runtime is only looked for by name.
file(CONFIGURE OUTPUT empty.c CONTENT "")
add_library(fake_cudart MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
target_link_options(fake_cudart PRIVATE LINKER:-soname,libcudart.so.12)
add_library(fake_rocfft MODULE rocfft.c)
target_link_libraries(fake_rocfft PRIVATE rocfft)
target_link_options(fake_rocfft PRIVATE LINKER:--no-as-needed LINKER:-rpath,${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set_target_properties(fake_cudart fake_rocfft PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

if(SKIPPER_CUDA_COMPILER)
  cmake_path(GET SKIPPER_CUDA_COMPILER PARENT_PATH cuda_libraries)
  find_path(CUDA_HEADERS nvrtc.h HINTS ${cuda_libraries}/../include)
endif()
if(CUDA_HEADERS)
  skipper_fake(cuda libcuda.so.1)
  target_include_directories(fake_cuda SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

foreach(vendor_card "cuda;CUDA;sm_90" "hip;HIP;gfx942")
  list(POP_FRONT vendor_card vendor name card)
  if(SKIPPER_${name}_COMPILER AND card IN_LIST SKIPPER_${name}_ARCHITECTURES)
    set(fake_${vendor}_has_general_kernels ON PARENT_SCOPE)
  endif()
endforeach()

# Sets `variable` to the environment in which a program's GPUs are a vendor's fake ones, and their kernels run.
function(skipper_fake_environment variable vendor)
  string(TOUPPER ${vendor} name)
  set(fake $<TARGET_FILE:fake_${vendor}>)
  set(${variable} FAKE_GPU_RUNS=1 SKIPPER_BACKEND=${vendor} SKIPPER_${name}_DRIVER=${fake} SKIPPER_${name}_COMPILER=${fake}
      ROCFFT_RTC_CACHE_PATH=:memory: PARENT_SCOPE)
endfunction()

# skipper_fake_test(NAME VENDOR PROGRAM FILTER [VARIABLE=VALUE...])
function(skipper_fake_test name vendor program filter)
  if(NOT TARGET fake_${vendor})
    skipper_skipped_tests("the fake driver needs the CUDA toolkit's headers to build" ${name})
    return()
  endif()
  add_test(NAME ${name} COMMAND ${program} --gtest_filter=${filter})
  skipper_fake_environment(environment ${vendor})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment};${ARGN}")
  skipper_skip_if_none_ran(${name})
endfunction()

find_package(Python3 COMPONENTS Interpreter)
set(SKIPPER_TEST_HIP_HEADERS ${SKIPPER_HIP_INCLUDE_DIR} CACHE PATH "AMD's headers, to check our copies of their facts")
foreach(vendor_headers "cuda;${CUDA_HEADERS}" "hip;${SKIPPER_TEST_HIP_HEADERS}")
  list(POP_FRONT vendor_headers vendor)
  if(Python3_FOUND AND vendor_headers)
    add_test(NAME headers_${vendor} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_headers.py ${vendor} ${vendor_headers})
    set_tests_properties(headers_${vendor} PROPERTIES SKIP_REGULAR_EXPRESSION ": Skipped")
  else()
    skipper_skipped_tests("there is no Python, or the vendor's own headers were not found" headers_${vendor})
  endif()
endforeach()
