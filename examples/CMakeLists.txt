# Each checks its own result, on whichever back end SKIPPER_BACKEND selects.
foreach(example lattice poisson_walls spectrogram)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE skipper skipper_hip skipper_settings)
  add_test(NAME example_${example} COMMAND ${example})
endforeach()
