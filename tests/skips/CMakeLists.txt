find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  skipper_skipped_tests("Python was not found" skips_are_shown)
  return()
endif()

add_executable(skipping_samples samples.cpp)
target_link_libraries(skipping_samples PRIVATE GTest::gtest_main)
add_test(NAME skips_are_shown COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:skipping_samples>)
set_tests_properties(skips_are_shown PROPERTIES ENVIRONMENT
                     "CMAKE=${CMAKE_COMMAND};CTEST=${CMAKE_CTEST_COMMAND};PYTHON=${Python3_EXECUTABLE}")
