find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

# nanobind compiles its own sources too.
block()
  set(SKIPPER_WERROR OFF)
  find_package(nanobind CONFIG REQUIRED)
  nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS core.cpp distributed.cpp mirror.cpp xla.cpp)
endblock()
target_link_libraries(_core PRIVATE skipper skipper_settings OpenMP::OpenMP_CXX)
target_compile_definitions(_core PRIVATE SKIPPER_VERSION="${PROJECT_VERSION}")
add_dependencies(_core cufft_11 cufft_12)
set(package ${CMAKE_CURRENT_BINARY_DIR}/skipperfft)
set_target_properties(_core PROPERTIES SKIPPER_WERROR ${SKIPPER_WERROR} LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH $ORIGIN)

if(SKBUILD)
  # A wheel holds no links, and its library must not be taken for an installed one.
  set_property(TARGET skipper skipper_cufft PROPERTY VERSION)
  set_property(TARGET skipper skipper_cufft PROPERTY SOVERSION)
  set_property(TARGET skipper PROPERTY OUTPUT_NAME skipperfft)
  install(TARGETS _core skipper skipper_cufft LIBRARY DESTINATION skipperfft COMPONENT python)
  foreach(release 11 12)
    install(TARGETS cufft_${release} LIBRARY DESTINATION skipperfft/skipper/cufft${release} COMPONENT python NAMELINK_SKIP)
  endforeach()
  install(TARGETS skipper_compile DESTINATION skipperfft/skipper COMPONENT python)
else()
  # The build folder can then be put on PYTHONPATH.
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} skipperfft/*.py)
  foreach(module IN LISTS modules)
    configure_file(${module} ${module} COPYONLY)
  endforeach()
endif()
