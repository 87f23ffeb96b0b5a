# Run by CPack before it packs. Debian wants the licence under the package's own name.
if(CPACK_GENERATOR STREQUAL "DEB")
  file(INSTALL ${CPACK_RESOURCE_FILE_LICENSE} RENAME copyright
    DESTINATION ${CPACK_TEMPORARY_DIRECTORY}/usr/share/doc/${CPACK_DEBIAN_PACKAGE_NAME})
endif()
