add_executable(cpu_tests pass_test.cpp)
target_link_libraries(cpu_tests PRIVATE skipper_cpu GTest::gtest_main)
add_test(NAME cpu COMMAND cpu_tests)
