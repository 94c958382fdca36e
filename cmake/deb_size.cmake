# CPack runs this on a package that it has made. Its Installed-Size counts the binary again for each
# link to it, so a .deb is packed anew with the true one.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(tree ${CPACK_TOPLEVEL_DIRECTORY}/unpacked)
execute_process(COMMAND dpkg-deb --raw-extract ${CPACK_PACKAGE_FILES} ${tree}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND du -sk --apparent-size usr WORKING_DIRECTORY ${tree} OUTPUT_VARIABLE size
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" size "${size}")
file(READ ${tree}/DEBIAN/control control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${size}" control "${control}")
file(WRITE ${tree}/DEBIAN/control "${control}")
file(CHMOD ${tree} ${tree}/DEBIAN PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
     GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip -z6 --build ${tree} ${CPACK_PACKAGE_FILES}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
