find_path(SKIPPER_CUFFT_HEADERS cufftXt.h HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
          PATH_SUFFIXES include)
add_test(NAME cufft_interface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${PROJECT_BINARY_DIR}
                                      "$<$<BOOL:${SKIPPER_CUFFT_HEADERS}>:${SKIPPER_CUFFT_HEADERS}>")
set_tests_properties(cufft_interface PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})

add_executable(cufft_tests descriptors_test.cpp)
target_include_directories(cufft_tests PRIVATE ..)
target_link_libraries(cufft_tests PRIVATE skipper_cufft_code skipper_hipfft_code skipper_translation
                      distributed_scenarios rocfft GTest::gtest_main)
add_test(NAME cufft_devices COMMAND cufft_tests)
set_tests_properties(cufft_devices PROPERTIES ENVIRONMENT SKIPPER_CPU_DEVICES=3)
skipper_skip_if_none_ran(cufft_devices)

if(SKIPPER_CUFFT_HEADERS)
  set(toolkit_libraries ${SKIPPER_CUFFT_HEADERS}/../lib64 ${SKIPPER_CUFFT_HEADERS}/../lib)
  find_library(SKIPPER_CUDART cudart HINTS ${toolkit_libraries})
endif()

find_package(Python3 COMPONENTS Interpreter)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  skipper_skipped_tests("AddressSanitizer must be a program's first library" cufft_statuses cufft_linkage)
elseif(NOT Python3_FOUND OR NOT SKIPPER_CUDA_COMPILER OR NOT TARGET fake_cuda)
  skipper_skipped_tests("they need Python, NVRTC and the CUDA toolkit's headers" cufft_statuses cufft_linkage)
else()
  set(python Python3::Interpreter -B)
  add_test(NAME cufft_statuses COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/statuses.py $<TARGET_FILE:cufft_12>)
  add_test(NAME cufft_linkage COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/linkage.py $<TARGET_FILE:cufft_12>
                                      ${SKIPPER_CUDA_COMPILER})
  set_tests_properties(cufft_statuses cufft_linkage PROPERTIES ENVIRONMENT
    "SKIPPER_CUDA_DRIVER=$<TARGET_FILE:fake_cuda>;ROCFFT_RTC_CACHE_PATH=:memory:")
endif()

if(NOT SKIPPER_CUDART)
  skipper_skipped_tests("the toolkit's cuFFT was not found" cufft_program_11 cufft_program_12)
  return()
endif()
foreach(release 11 12)
  add_executable(cufft_program_${release} program.cpp)
  target_include_directories(cufft_program_${release} SYSTEM PRIVATE ${SKIPPER_CUFFT_HEADERS})
  target_link_libraries(cufft_program_${release} PRIVATE cufft_${release} ${SKIPPER_CUDART})
  target_compile_features(cufft_program_${release} PRIVATE cxx_std_20)
  add_test(NAME cufft_program_${release} COMMAND cufft_program_${release})
endforeach()
