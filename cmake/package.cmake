# CPack's tarball, and its .deb where there is dpkg. scripts/package makes both.
set(CPACK_GENERATOR TGZ)
find_program(DPKG dpkg)
if(DPKG)
  list(APPEND CPACK_GENERATOR DEB)
endif()

string(TOLOWER ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_SYSTEM_NAME)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "who holds the GPUs and NPUs of a Kubernetes cluster")
set(CPACK_PACKAGE_DESCRIPTION "\
xpuview shows who holds each card, how busy it is, and what is really free.
It is a command-line tool and kubectl plugin, a server with a web console and
a ledger of jobs, and a node agent.")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_IGNORE_FILES /build/ /\\.git /node_modules/)
# Installing from the top folder would overwrite install_manifest.txt, which uninstalling goes by.
set(CPACK_INSTALL_CMAKE_PROJECTS ${CMAKE_CURRENT_BINARY_DIR} ${PROJECT_NAME} ALL /)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb_layout.cmake)
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb_size.cmake)

set(CPACK_DEBIAN_PACKAGE_MAINTAINER "xpuview, built locally"
    CACHE STRING "Who answers for the .deb, as NAME <ADDRESS>")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE none)  # Until deb_size.cmake packs it again.
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, tzdata")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(CMAKE_SYSROOT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS
      ${CMAKE_SYSROOT}/lib/${CMAKE_LIBRARY_ARCHITECTURE}
      ${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
endif()
include(CPack)
