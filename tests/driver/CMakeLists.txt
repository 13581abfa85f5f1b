add_executable(driver_tests device_test.cpp emulator_test.cpp)
target_link_libraries(driver_tests PRIVATE skipper_driver skipper_emulator GTest::gtest_main)
add_test(NAME driver COMMAND driver_tests)
