add_library(skipper_test_support STATIC support.cpp)
target_include_directories(skipper_test_support PUBLIC ..)
target_link_libraries(skipper_test_support PUBLIC skipper_tools GTest::gtest_main)

# The skipper command on an emulated GPU, which repeats a failure of the emulator's accuracy tests.
add_executable(skipper-emulated skipper_emulated.cpp)
target_link_libraries(skipper-emulated PRIVATE skipper_test_support skipper_emulator)
