# A test that ran nothing shows as skipped. list_skips.py finds the reasons, and the skips inside tests that pass.

# For tests that run a whole GoogleTest program. CTest takes a match for a skip whatever the exit status, so the
# pattern must reach the end of the output: "0 tests" have passed when all fail, too.
function(skipper_skip_if_none_ran)
  set_property(TEST ${ARGN} APPEND PROPERTY SKIP_REGULAR_EXPRESSION
               "PASSED  . 0 tests\\.\n(.  SKIPPED [^\n]*\n)*$")
endfunction()

# Takes the place of tests that this build cannot have.
function(skipper_skipped_tests reason)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${name}: Skipped\n${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION ": Skipped")
  endforeach()
endfunction()
