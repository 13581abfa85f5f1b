add_executable(accuracy_tests accuracy_test.cpp checker_test.cpp deferred_test.cpp huge_test.cpp inverse_test.cpp
               options_test.cpp packed_test.cpp reference_test.cpp repeat_test.cpp takeover_test.cpp)
target_link_libraries(accuracy_tests PRIVATE skipper_test_support skipper_emulator skipper_gpu)
gtest_discover_tests(accuracy_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
