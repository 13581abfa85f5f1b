find_package(OpenMP REQUIRED COMPONENTS CXX)

skipper_room(cpu plan/chunks.cpp plan/cost.cpp plan/direct.cpp plan/sweeps.cpp butterfly.cpp copy.cpp dft.cpp executor.cpp
             matrices.cpp processor.cpp rader_rows.cpp row_access.cpp row_dft.cpp rows.cpp runtime.cpp scalars.cpp
             scratch.cpp spectrum.cpp tables.cpp threads.cpp tile_access.cpp tile_dft.cpp tiled_rows.cpp tiles.cpp)
target_link_libraries(skipper_cpu PUBLIC skipper_infra skipper_plan PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

# Builds the kernels in both precisions for one instruction set, given the compiler's flags for it.
function(skipper_instruction_set name)
  set_property(TARGET skipper_cpu APPEND PROPERTY INSTRUCTION_SETS ${name})
  foreach(real float double)
    set(target skipper_cpu_${name}_${real})
    add_library(${target} OBJECT simd/kernels.cpp)
    target_link_libraries(${target} PRIVATE skipper_settings)
    target_compile_definitions(${target} PRIVATE SKIPPER_ISA=${name}_${real} SKIPPER_ISA_NAME="${name}" SKIPPER_REAL=${real})
    target_compile_options(${target} PRIVATE ${ARGN} -ffp-contract=fast -fno-tree-vectorize $<$<CONFIG:Release>:-O2>)
    # With its other checks, each takes GCC ten times as long. What a kernel reads and writes is still checked.
    if(CMAKE_CXX_FLAGS MATCHES -fsanitize=address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
      target_compile_options(${target} PRIVATE -fno-sanitize=undefined -fno-sanitize-address-use-after-scope --param=asan-stack=0)
    endif()
    target_sources(skipper_cpu PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  skipper_instruction_set(sse2)
  skipper_instruction_set(avx2 -mavx2 -mfma -mf16c)
  skipper_instruction_set(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma -mf16c)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  skipper_instruction_set(neon)
else()
  message(FATAL_ERROR "SkipperFFT runs on x86-64 and AArch64, and this is ${CMAKE_SYSTEM_PROCESSOR}")
endif()
