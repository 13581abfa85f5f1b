add_executable(fronts-emulated fronts_emulated.cpp)
target_link_libraries(fronts-emulated PRIVATE skipper_tools skipper_emulator)

# A program that knows nothing of ours, and so has no sanitizer either.
add_executable(fftw_caller fftw_caller.c)
target_link_libraries(fftw_caller PRIVATE fftw3)
target_compile_options(fftw_caller PRIVATE -fno-sanitize=all)
target_link_options(fftw_caller PRIVATE -fno-sanitize=all)

add_executable(tools_tests command_test.cpp doctor_test.cpp files_test.cpp input_test.cpp kernel_kind_test.cpp precompile_test.cpp
  run_test.cpp shell.cpp)
target_link_libraries(tools_tests PRIVATE skipper_test_support)
add_dependencies(tools_tests skipper_command skipper-emulated fronts-emulated rocfft-bench hipfft-bench
  fftw_caller fakes old_driver)
gtest_discover_tests(tools_tests DISCOVERY_MODE PRE_TEST)

# Where an installed tree has them, so that the tests find them from their own path.
foreach(list convolution-shapes.txt cpu-shapes.tsv feature-shapes.txt field-shapes.tsv gpu-shapes.tsv)
  configure_file(${PROJECT_SOURCE_DIR}/bench/${list} ${PROJECT_BINARY_DIR}/share/skipper/bench/${list} COPYONLY)
endforeach()
