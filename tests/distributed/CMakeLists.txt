add_library(distributed_scenarios STATIC convolution.cpp scenario.cpp)
target_link_libraries(distributed_scenarios PUBLIC skipper skipper_settings GTest::gtest)
# The tests spend their time in the library, and build three times as fast like this.
target_compile_options(distributed_scenarios PUBLIC -O0)

add_executable(distributed_tests devices_test.cpp geometry_test.cpp interfaces_test.cpp)
target_link_libraries(distributed_tests PRIVATE distributed_scenarios skipper_distributed rocfft hipfft GTest::gtest_main)
add_test(NAME distributed COMMAND distributed_tests)
set_tests_properties(distributed PROPERTIES ENVIRONMENT SKIPPER_CPU_DEVICES=3)
add_test(NAME compat_devices COMMAND compat_tests --gtest_filter=Threads.EachStep*:Devices.*)
set_tests_properties(compat_devices PROPERTIES ENVIRONMENT SKIPPER_CPU_DEVICES=3)
skipper_skip_if_none_ran(distributed compat_devices)

if(NOT TARGET skipper_mpi)
  skipper_skipped_tests("this build has no MPI" mpi)
  return()
endif()

function(skipper_mpi_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE skipper_uses_mpi skipper_settings ${ARGN})
  add_dependencies(${name} skipper_mpi)
endfunction()

# Open MPI leaks by design.
function(skipper_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/mpirun.sh ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_tests_properties(${name} PROPERTIES PROCESSORS 2 TIMEOUT 300 ENVIRONMENT
                       "MPIEXEC=${MPIEXEC_EXECUTABLE};SKIPPER_CPU_DEVICES=2;LSAN_OPTIONS=detect_leaks=0")
endfunction()

skipper_mpi_program(mpi_tests mpi_test.cpp distributed_scenarios rocfft hipfft)
foreach(ranks 1 2 3 4 7)
  skipper_mpi_test(mpi_${ranks} ${ranks} mpi_tests --gtest_filter=-Huge.*)
  skipper_skip_if_none_ran(mpi_${ranks})
endforeach()
skipper_mpi_test(mpi_huge 2 mpi_tests --gtest_filter=Huge.*)
set_tests_properties(mpi_huge PROPERTIES RUN_SERIAL ON)
skipper_skip_if_none_ran(mpi_huge)

if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  skipper_mpi_test(mpi_skipper_run 2 skipper_command run --report $<TARGET_FILE:fftw_caller>)
  set_tests_properties(mpi_skipper_run PROPERTIES PASS_REGULAR_EXPRESSION "served 2 transforms.*served 2 transforms"
                       FAIL_REGULAR_EXPRESSION "non-zero")
else()
  skipper_skipped_tests("AddressSanitizer must be a program's first library" mpi_skipper_run)
endif()

# FFTW is linked into this alone, which is never installed.
find_library(FFTW_MPI_LIBRARY fftw3_mpi)
if(FFTW_MPI_LIBRARY)
  skipper_mpi_program(mpi_benchmark benchmark.cpp skipper ${FFTW_MPI_LIBRARY} fftw3)
  skipper_mpi_test(mpi_benchmark_agrees 3 mpi_benchmark 10)
else()
  skipper_skipped_tests("FFTW's MPI library was not found" mpi_benchmark_agrees)
endif()
