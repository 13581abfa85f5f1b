add_executable(plan_tests check_test.cpp lowering_test.cpp planner_test.cpp roots_test.cpp)
target_link_libraries(plan_tests PRIVATE skipper_test_support skipper_plan skipper_gpu)
target_compile_options(plan_tests PRIVATE -O0)
gtest_discover_tests(plan_tests DISCOVERY_MODE PRE_TEST)

foreach(architecture sm_90 gfx942 avx2)
  if(architecture STREQUAL avx2 AND NOT TARGET skipper_cpu_avx2_float)
    skipper_skipped_tests("this build has no kernels for AVX2" snapshot_avx2)
  else()
    add_test(NAME snapshot_${architecture}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/snapshot.sh check $<TARGET_FILE:skipper_command> ${architecture})
  endif()
endforeach()
