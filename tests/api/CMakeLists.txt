add_executable(api_tests plan_test.cpp problem_test.cpp)
target_link_libraries(api_tests PRIVATE skipper_test_support skipper_emulator)
target_compile_options(api_tests PRIVATE -O0)
gtest_discover_tests(api_tests DISCOVERY_MODE PRE_TEST)
