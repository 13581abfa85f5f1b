find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(cpu_tests pass_test.cpp plan_test.cpp runtime_test.cpp)
target_link_libraries(cpu_tests PRIVATE skipper skipper_cpu OpenMP::OpenMP_CXX GTest::gtest_main)

get_target_property(instruction_sets skipper_cpu INSTRUCTION_SETS)
foreach(name ${instruction_sets})
  add_test(NAME cpu_${name} COMMAND cpu_tests)
  set_tests_properties(cpu_${name} PROPERTIES ENVIRONMENT "SKIPPER_CPU_ISA=${name};OMP_WAIT_POLICY=passive" SKIP_RETURN_CODE 77)
  skipper_skip_if_none_ran(cpu_${name})

  set(lengths c2c,r2c,c2r f64,f32,f16 1..300 batch=5)
  set(lone c2c,r2c,c2r,r2r f64,f32 1..130)
  set(random --random 1500 --elements 16384 --seed 6)
  set(kernels --list ${CMAKE_CURRENT_SOURCE_DIR}/kernels.txt)
  set(streams --list ${CMAKE_CURRENT_SOURCE_DIR}/streams.txt)
  foreach(cases lengths lone random kernels streams)
    add_test(NAME cpu_${name}_accuracy_${cases} COMMAND skipper_command verify --backend cpu --quiet ${${cases}})
    set_tests_properties(cpu_${name}_accuracy_${cases} PROPERTIES ENVIRONMENT "SKIPPER_CPU_ISA=${name};OMP_WAIT_POLICY=passive"
                         SKIP_REGULAR_EXPRESSION "but this processor's choices are"
                         FAIL_REGULAR_EXPRESSION "failed, [1-9][0-9]* skipped")
  endforeach()
endforeach()

add_test(NAME cpu_refuses_an_absent_instruction_set COMMAND cpu_tests)
set_tests_properties(cpu_refuses_an_absent_instruction_set PROPERTIES ENVIRONMENT SKIPPER_CPU_ISA=mmx
                     PASS_REGULAR_EXPRESSION "SKIPPER_CPU_ISA is 'mmx', but this processor's choices are auto, ")
