# With real HIP headers at hand, programs use those, and our stand-in for them is built for the tests alone.
find_path(SKIPPER_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include
          DOC "The headers of a real HIP runtime")
string(COMPARE EQUAL "${SKIPPER_HIP_INCLUDE_DIR}" "SKIPPER_HIP_INCLUDE_DIR-NOTFOUND" without_rocm)
option(SKIPPER_HIP_LAYER "Install the hip/ headers and library that stand in for ROCm's" ${without_rocm})
set(layer_headers ${PROJECT_SOURCE_DIR}/include/skipper-hip)

target_sources(skipper PRIVATE logs.cpp tally.cpp)
skipper_room(translation translation.cpp)
target_link_libraries(skipper_translation PRIVATE skipper)
skipper_room(residence loaded.cpp residence.cpp)
target_link_libraries(skipper_residence PRIVATE skipper PUBLIC ${CMAKE_DL_LIBS})

# A C interface: a shared library that exports the names which begin with `prefix`.
function(skipper_c_library name prefix)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE skipper_translation PUBLIC skipper)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "${symbol_version} { global: ${prefix}*; local: *; };\n")
  target_link_options(${name} PRIVATE LINKER:--no-undefined LINKER:--version-script=${exports})
  set_target_properties(${name} PROPERTIES VERSION 0.1 SOVERSION 0 INSTALL_RPATH $ORIGIN)
endfunction()

skipper_c_library(rocfft rocfft_ rocfft/description.cpp rocfft/execution.cpp rocfft/fields.cpp rocfft/library.cpp
                  rocfft/plan.cpp)
add_library(skipper_hipfft_code OBJECT hipfft/callbacks.cpp hipfft/descriptors.cpp hipfft/execution.cpp hipfft/handle.cpp
            hipfft/planning.cpp hipfft/request.cpp hipfft/spread.cpp)
target_link_libraries(skipper_hipfft_code PUBLIC skipper_settings)
skipper_c_library(hipfft hipfft hipfft/identity.cpp)
# Programs reach it through the drop-ins, which have NVIDIA's names and symbol versions.
add_library(skipper_cufft_code OBJECT cufft/execution.cpp cufft/handle.cpp cufft/planning.cpp cufft/work_area.cpp)
target_link_libraries(skipper_cufft_code PUBLIC skipper_hipfft_code)
skipper_c_library(skipper_cufft cufft cufft/identity.cpp)
target_link_libraries(hipfft PRIVATE skipper_hipfft_code)
target_link_libraries(skipper_cufft PRIVATE skipper_cufft_code skipper_hipfft_code)
# With a version of their own, its functions and AMD's are never taken for each other.
block(SCOPE_FOR VARIABLES)
  set(symbol_version SKIPPER_HIP)
  skipper_c_library(skipper_hip hip hip/devices.cpp hip/errors.cpp hip/memory.cpp hip/streams.cpp)
endblock()
target_link_libraries(skipper_hip PRIVATE skipper_residence)
target_include_directories(skipper_hip PUBLIC $<BUILD_INTERFACE:${layer_headers}>)
if(SKIPPER_HIP_LAYER)
  target_include_directories(skipper_hipfft_code PUBLIC ${layer_headers})
else()
  target_include_directories(skipper_hipfft_code SYSTEM PUBLIC ${SKIPPER_HIP_INCLUDE_DIR})
  target_compile_definitions(skipper_hipfft_code PUBLIC __HIP_PLATFORM_AMD__)
  set_target_properties(skipper_hip PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

add_subdirectory(fftw)
add_subdirectory(drop_in)
