# Each checks its own result, on whichever back end SKIPPER_BACKEND selects.
foreach(example lattice poisson_walls spectrogram)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE skipper skipper_hip skipper_settings)
  add_test(NAME example_${example} COMMAND ${example})
endforeach()

if(TARGET skipper_mpi)
  skipper_mpi_program(poisson_mpi poisson_mpi.cpp skipper skipper_hip)
  skipper_mpi_test(example_poisson_mpi 4 poisson_mpi)
else()
  skipper_skipped_tests("this build has no MPI" example_poisson_mpi)
endif()
