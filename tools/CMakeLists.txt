find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(CLI11 2.1 REQUIRED)

# The checker and the benchmark, which the programs and the tests share.
add_library(skipper_tools STATIC
  base/callback_text.cpp base/checked_plan.cpp base/fftw.cpp base/operands.cpp base/output.cpp
  base/privacy.cpp base/system.cpp
  input/case.cpp input/columns.cpp input/random.cpp input/rows.cpp input/shape_list.cpp input/spelling.cpp
  input/table.cpp input/token.cpp
  verify/reference.cpp verify/rig.cpp verify/samples.cpp verify/verify.cpp
  bench/bench.cpp bench/cpu_peers.cpp bench/first_results.cpp bench/native.cpp bench/plan_times.cpp
  bench/projection.cpp bench/report.cpp bench/rocfft_peer.cpp bench/xt.cpp
  command/arguments.cpp command/commands.cpp command/doctor.cpp command/doctor_report.cpp command/explain_ranks.cpp
  command/precompile.cpp command/run.cpp command/run_report.cpp command/tune.cpp)
target_include_directories(skipper_tools PUBLIC .)
target_link_libraries(skipper_tools PUBLIC skipper skipper_model PRIVATE CLI11::CLI11 OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# These need no speed, and optimising CLI11 and regular expressions would double the time to build the tools.
set_source_files_properties(base/privacy.cpp command/arguments.cpp command/doctor_report.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS SKIPPER_VERSION="${PROJECT_VERSION}")
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

function(skipper_program target name)
  string(REPLACE - _ source ${name})
  add_executable(${target} command/${source}.cpp)
  target_link_libraries(${target} PRIVATE skipper_tools)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN/${lib_from_bin})
  if(SKIPPER_TOOLS)
    install(TARGETS ${target})
  endif()
endfunction()

# Opened at run time.
add_dependencies(skipper_tools hipfft)

skipper_program(skipper_command skipper)
add_dependencies(skipper_command cufft_11 cufft_12 hipfft_drop_in rocfft_drop_in fftw_drop_in)
skipper_program(rocfft-bench rocfft-bench)
skipper_program(hipfft-bench hipfft-bench)
if(SKIPPER_TOOLS)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/bench DESTINATION ${CMAKE_INSTALL_DATADIR}/skipper FILES_MATCHING PATTERN *-shapes.*)
endif()
