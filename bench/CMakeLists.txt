add_executable(refit-costs refit_costs.cpp)
target_link_libraries(refit-costs PRIVATE skipper_tools skipper_gpu)
add_test(NAME refit_costs COMMAND refit-costs check ${PROJECT_SOURCE_DIR}/src/gpu/plan/costs.hpp ${CMAKE_CURRENT_SOURCE_DIR}/timings/h100.tsv)
set_tests_properties(refit_costs PROPERTIES PASS_REGULAR_EXPRESSION "RMS error over 460 timings +1?[0-9]\\.[0-9]%")

find_package(CUDAToolkit QUIET)
if(NOT SKIPPER_NVCC OR NOT TARGET CUDA::cufft)
  message(STATUS "cufft-arrangements is left out: it needs nvcc and cuFFT")
  return()
endif()

set(include ${PROJECT_SOURCE_DIR}/include)
add_custom_command(
  OUTPUT cufft_arrangements.o
  COMMAND ${SKIPPER_NVCC} -std=c++20 -O2 -Xcompiler -fPIC -I${include} -c
          ${CMAKE_CURRENT_SOURCE_DIR}/cufft_arrangements.cu -o cufft_arrangements.o
  DEPENDS cufft_arrangements.cu ${include}/skipper/plan.hpp ${include}/skipper/problem.hpp
  VERBATIM)
add_executable(cufft-arrangements cufft_arrangements.o)
set_target_properties(cufft-arrangements PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(cufft-arrangements PRIVATE skipper CUDA::cufft CUDA::cudart_static)
