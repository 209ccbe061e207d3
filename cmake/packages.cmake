# `cpack` makes a Debian package and a tarball of the SDK. pyproject.toml describes the wheel.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME foothill)
set(CPACK_PACKAGE_CONTACT Foothill)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Ascend's operator stack on an ordinary CPU")
set(CPACK_PACKAGE_DESCRIPTION
    "The AscendCL runtime, aclnn operators and Ascend C, for building and testing
programs without an NPU. The SDK is in /opt/foothill.")
set(CPACK_PACKAGE_FILE_NAME foothill-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian/links.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, binutils, python3 (>= 3.11), python3-numpy")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/cmake/debian/prerm)

# CPack reads this once for each generator.
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/package_prefix.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} CONTENT [[
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/foothill)
endif()
]])
include(CPack)
