add_executable(accuracy_tests accuracy_test.cpp checker_test.cpp deferred_test.cpp huge_test.cpp inverse_test.cpp
               options_test.cpp packed_test.cpp reference_test.cpp repeat_test.cpp takeover_test.cpp)
target_link_libraries(accuracy_tests PRIVATE skipper_test_support skipper_emulator skipper_driver skipper_gpu)
gtest_discover_tests(accuracy_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# Through the drivers' own code. The emulator's tests compile the same kernels, and share them.
foreach(vendor cuda hip)
  if(fake_${vendor}_has_general_kernels)
    skipper_fake_test(accuracy_on_fake_${vendor} ${vendor} accuracy_tests GpuAccuracy.OneOfEach*:GpuAccuracy.ShortLengths*)
  else()
    skipper_skipped_tests("this build has no general kernels for that vendor" accuracy_on_fake_${vendor})
  endif()
endforeach()
