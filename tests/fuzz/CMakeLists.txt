# The parsers alone, without the library around them. The fuzz preset instruments all that it builds.
set(input ${PROJECT_SOURCE_DIR}/tools/input)
add_library(fuzzed_parsers OBJECT EXCLUDE_FROM_ALL
  harness.cpp ${input}/case.cpp ${input}/columns.cpp ${input}/rows.cpp ${input}/shape_list.cpp ${input}/spelling.cpp
  ${input}/table.cpp ${input}/token.cpp)
target_include_directories(fuzzed_parsers PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(fuzzed_parsers PUBLIC skipper_model)

add_custom_target(fuzzers)
foreach(parser problem_text token shape_list)
  add_executable(${parser}_fuzzer EXCLUDE_FROM_ALL ${parser}.cpp)
  target_link_libraries(${parser}_fuzzer PRIVATE fuzzed_parsers)
  target_link_options(${parser}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${parser}_fuzzer)
endforeach()

add_executable(cache_image_fuzzer EXCLUDE_FROM_ALL cache_image.cpp ${PROJECT_SOURCE_DIR}/src/gpu/compiler/image.cpp)
target_include_directories(cache_image_fuzzer SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(cache_image_fuzzer PRIVATE skipper_settings ${XXHASH_LIBRARY})
target_link_options(cache_image_fuzzer PRIVATE -fsanitize=fuzzer)
add_dependencies(fuzzers cache_image_fuzzer)
