# These use what the build has made. `make test-packages` checks the routes that build the library again.
if(SKIPPER_HIP_LAYER AND SKIPPER_TOOLS)
  foreach(route moved tarball deb amd)
    add_test(NAME package_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${route} ${PROJECT_BINARY_DIR})
    # Each writes install_manifest.txt.
    set_tests_properties(package_${route} PROPERTIES RESOURCE_LOCK install ENVIRONMENT
                         NVCC=$<$<BOOL:${SKIPPER_NVCC}>:${SKIPPER_NVCC}>)
  endforeach()
else()
  skipper_skipped_tests("SKIPPER_HIP_LAYER or SKIPPER_TOOLS is off" package_moved package_tarball package_deb package_amd)
endif()
