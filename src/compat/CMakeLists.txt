# Staging compiles skipper/detail/walk.hpp at run time too.
file(READ ${PROJECT_SOURCE_DIR}/include/skipper/detail/walk.hpp walk_text)
file(CONFIGURE OUTPUT walk_text.inc CONTENT "R\"text(@walk_text@)text\"\n" @ONLY)
set_source_files_properties(../api/staging.cpp DIRECTORY ../api PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} COMPILE_OPTIONS -fopenmp)
