add_executable(driver_tests compiler_test.cpp device_test.cpp emulator_test.cpp)
target_link_libraries(driver_tests PRIVATE skipper_driver skipper_emulator GTest::gtest_main)
add_test(NAME driver COMMAND driver_tests --gtest_filter=-*RealHipRuntime*)
add_test(NAME amd_runtime COMMAND driver_tests --gtest_filter=*RealHipRuntime*)
foreach(vendor cuda hip)
  skipper_fake_test(driver_on_fake_${vendor} ${vendor} driver_tests Driver/AnyGpu.*/${vendor})
endforeach()

add_executable(closing_program closing_program.cpp)
target_link_libraries(closing_program PRIVATE ${CMAKE_DL_LIBS})
add_executable(driver_fault_tests background_test.cpp cache_test.cpp context_test.cpp cufft_test.cpp faults.cpp
               graph_test.cpp memory_test.cpp plan_test.cpp vendor_test.cpp)
target_include_directories(driver_fault_tests PRIVATE ..)
target_link_libraries(driver_fault_tests PRIVATE skipper skipper_settings GTest::gtest ${CMAKE_DL_LIBS})
add_dependencies(driver_fault_tests closing_program cufft_11 cufft_12 fakes hipfft hipfftw)
add_test(NAME driver_faults COMMAND driver_fault_tests --gtest_filter=-HipFaults.*:*Hip)
add_test(NAME driver_faults_hip COMMAND driver_fault_tests --gtest_filter=-CudaFaults.*:*Cufft*:*Context*)
set_tests_properties(driver_faults_hip PROPERTIES ENVIRONMENT SKIPPER_TEST_FAKE=hip)
skipper_skip_if_none_ran(driver amd_runtime driver_faults driver_faults_hip)

# Each test has a process of its own, since an NVRTC that is loaded serves the next card too.
add_executable(card_tests cards_test.cpp)
target_link_libraries(card_tests PRIVATE skipper_test_support skipper_driver skipper_gpu)
gtest_discover_tests(card_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(SKIPPER_HIP_COMPILER)
  set_tests_properties(driver PROPERTIES ENVIRONMENT SKIPPER_HIP_COMPILER=${SKIPPER_HIP_COMPILER})
  # conda-forge's HIP runtime needs the libstdc++ beside it, which may be newer than the system's.
  cmake_path(GET SKIPPER_HIP_COMPILER PARENT_PATH rocm_libraries)
  set_tests_properties(amd_runtime PROPERTIES ENVIRONMENT_MODIFICATION
                       LD_LIBRARY_PATH=path_list_prepend:${rocm_libraries})
endif()

# They wait on compilers and drivers, not on their own code, which builds faster like this.
foreach(tests card_tests driver_tests driver_fault_tests)
  target_compile_options(${tests} PRIVATE -O0)
endforeach()
