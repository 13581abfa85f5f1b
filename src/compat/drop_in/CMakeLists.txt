execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so OUTPUT_VARIABLE cxx_library
                OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH ${cxx_library} cxx_library)
cmake_path(GET cxx_library FILENAME cxx_library)

# A drop-in is a small library with the functions of `served`, which it opens at their first call. It lies in
# skipper/`folder` beside that library, where nothing finds it unasked.
function(skipper_drop_in target served folder name)
  cmake_parse_arguments(PARSE_ARGV 4 given "" "RELEASE;EXTRA" "")
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${target})
  add_custom_command(
    OUTPUT ${made}/functions.inc
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:${served}> -DRELEASE=${given_RELEASE}
            -DEXTRA=${given_EXTRA} -DOUTPUT=${made}/functions.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/list_functions.cmake
    DEPENDS ${served} list_functions.cmake
    VERBATIM)
  # A copy for each, so that each can depend on its own list.
  configure_file(forward.S ${made}/forward.S COPYONLY)
  set_source_files_properties(${made}/forward.S PROPERTIES LANGUAGE C OBJECT_DEPENDS ${made}/functions.inc
                              COMPILE_OPTIONS "-x;assembler-with-cpp")
  add_library(${target} SHARED open.c ${made}/forward.S)
  target_compile_definitions(${target} PRIVATE SKIPPER_LIBRARY="$<TARGET_SONAME_FILE_NAME:${served}>"
                             SKIPPER_CXX_LIBRARY="${cxx_library}")
  # It is loaded into programs that have no sanitizer.
  target_compile_options(${target} PRIVATE -Wall -Wextra -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--no-undefined LINKER:-z,nodelete)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION "${given_RELEASE}"
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/skipper/${folder})
  if(name STREQUAL cufft)
    file(CONFIGURE OUTPUT ${made}/exports.map CONTENT "libcufft.so.${given_RELEASE} { global: *cufft*; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${made}/exports.map)
  endif()
endfunction()

skipper_drop_in(cufft_12 skipper_cufft cufft12 cufft RELEASE 12)
skipper_drop_in(cufft_11 skipper_cufft cufft11 cufft RELEASE 11
                EXTRA "FORWARD __cufftXtSetJITCallback_12_7, cufftXtSetJITCallback")
skipper_drop_in(hipfft_drop_in hipfft preload hipfft RELEASE 0)
skipper_drop_in(rocfft_drop_in rocfft preload rocfft RELEASE 0)
skipper_drop_in(fftw_drop_in hipfftw preload hipfftw RELEASE 0)
target_sources(fftw_drop_in PRIVATE ../fftw/version.c)
