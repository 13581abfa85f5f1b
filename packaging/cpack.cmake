# A tarball, and a .deb. The .deb installs in a folder of its own, as ROCm does, so it displaces no other rocFFT.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME skipperfft)
set(CPACK_PACKAGE_CONTACT "The SkipperFFT authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Libraries and headers for its own C++ interface and those of rocFFT, hipFFT and FFTW,\nand the skipper command.")
set(CPACK_PACKAGE_FILE_NAME skipperfft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/prefix.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} CONTENT [[
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/skipperfft)
endif()
]])
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# skipper verify and skipper bench check against it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libfftw3-long3)
include(CPack)
