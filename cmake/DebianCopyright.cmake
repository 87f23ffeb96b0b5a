# Run by CPack before it packs. Debian wants the licence under the package's own name.
if(CPACK_GENERATOR STREQUAL "DEB")
  configure_file(${CPACK_RESOURCE_FILE_LICENSE}
    ${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/${CPACK_DEBIAN_PACKAGE_NAME}/copyright COPYONLY)
endif()
