# Each room is a static library, so that tests can reach inside; libskipper is all of them together.
function(skipper_room name)
  add_library(skipper_${name} STATIC ${ARGN})
  target_link_libraries(skipper_${name} PUBLIC skipper_settings)
endfunction()

add_subdirectory(infra)
add_subdirectory(model)
add_subdirectory(plan)
add_subdirectory(cpu)
add_subdirectory(gpu)
add_subdirectory(api)
add_subdirectory(distributed)
add_subdirectory(compat)
