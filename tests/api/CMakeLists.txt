add_executable(api_tests aliasing_test.cpp backend_test.cpp elements_test.cpp fork_test.cpp idle_test.cpp
               memory_test.cpp overlap_test.cpp plan_test.cpp problem_test.cpp rounding_test.cpp)
target_link_libraries(api_tests PRIVATE skipper_test_support skipper_emulator ${CMAKE_DL_LIBS})
target_compile_options(api_tests PRIVATE -O0)

# Under the name of ROCm 5's runtime, in a folder that no search reaches.
add_library(old_driver SHARED old_driver.cpp)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 5
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/old)

# It is not linked to the library, which it opens only after it has forked.
find_package(OpenMP REQUIRED COMPONENTS CXX)
add_executable(late_child late_child.cpp)
target_link_libraries(late_child PRIVATE skipper_settings OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
add_dependencies(api_tests old_driver late_child hipfftw)

gtest_discover_tests(api_tests DISCOVERY_MODE PRE_TEST)
