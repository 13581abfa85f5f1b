# Adds to `target` a function `std::span<const Embedded> skipper::gpu::<function>()` that returns the files
# <folder>/<name>, for each name that follows.
function(skipper_embed target function folder)
  set(source "#include \"gpu/compiler/embedded.hpp\"\n\n")
  set(entries "")
  set(files "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "skipper_${function}_${name}" symbol)
    string(APPEND source "asm(R\"(.pushsection .rodata\n.balign 16\n${symbol}:\n.incbin \"${folder}/${name}\"\n"
           "${symbol}_end:\n.byte 0\n.popsection)\");\n"
           "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "      {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    list(APPEND files ${folder}/${name})
  endforeach()
  if(entries)
    set(body "  static const Embedded files[] = {\n${entries}  };\n  return files;")
  else()
    set(body "  return {};")
  endif()
  string(APPEND source "\nnamespace skipper::gpu {\nstd::span<const Embedded> ${function}() {\n${body}\n}\n}\n")

  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${output} CONTENT "${source}" @ONLY)
  target_sources(${target} PRIVATE ${output})
  # Link-time optimisation would part the labels from the code that uses them.
  set_source_files_properties(${output} PROPERTIES OBJECT_DEPENDS "${files}" COMPILE_OPTIONS -fno-lto)
endfunction()
