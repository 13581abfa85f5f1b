add_library(skipper SHARED aliasing.cpp backend.cpp checks.cpp deferred.cpp design.cpp explain.cpp idle.cpp kernels.cpp
  last_error.cpp plan.cpp prepare.cpp staging.cpp tables.cpp tuner.cpp tuning_file.cpp)
target_link_libraries(skipper PRIVATE skipper_plan skipper_cpu skipper_gpu skipper_driver)
add_dependencies(skipper skipper_compile)
# It is never unloaded, since graphs call back into it when they are destroyed, and its threads may be at work.
target_link_options(skipper PRIVATE LINKER:--no-undefined LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(skipper INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(skipper PROPERTIES VERSION 1.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION 1)

# Staging compiles skipper/detail/walk.hpp at run time too.
set(walk_header ${PROJECT_SOURCE_DIR}/include/skipper/detail/walk.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${walk_header})
file(READ ${walk_header} walk_text)
file(CONFIGURE OUTPUT walk_text.inc CONTENT "R\"text(@walk_text@)text\"\n" @ONLY)
set_source_files_properties(staging.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
