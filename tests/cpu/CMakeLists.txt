find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(cpu_tests pass_test.cpp plan_test.cpp runtime_test.cpp)
target_link_libraries(cpu_tests PRIVATE skipper skipper_cpu OpenMP::OpenMP_CXX GTest::gtest_main)

get_target_property(instruction_sets skipper_cpu INSTRUCTION_SETS)
foreach(name ${instruction_sets})
  add_test(NAME cpu_${name} COMMAND cpu_tests)
  set_tests_properties(cpu_${name} PROPERTIES ENVIRONMENT "SKIPPER_CPU_ISA=${name};OMP_WAIT_POLICY=passive" SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME cpu_refuses_an_absent_instruction_set COMMAND cpu_tests)
set_tests_properties(cpu_refuses_an_absent_instruction_set PROPERTIES ENVIRONMENT SKIPPER_CPU_ISA=mmx
                     PASS_REGULAR_EXPRESSION "SKIPPER_CPU_ISA is 'mmx', but this processor's choices are auto, ")
