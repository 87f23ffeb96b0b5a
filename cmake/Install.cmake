# Install rules and packages. Every path in them is relative, so a prefix can be moved.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/linreg)

configure_file(cmake/linregConfig.cmake.in linregConfig.cmake @ONLY)
write_basic_package_version_file(linregConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)  # since a minor version may break programs before 1.0

file(RELATIVE_PATH include_from_pkgconfig
  ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(linreg_TARGETS)
  set(openmp_flag ${OpenMP_CXX_FLAGS})
endif()
configure_file(cmake/linreg.pc.in linreg.pc @ONLY)

install(DIRECTORY include/linreg TYPE INCLUDE)
install(TARGETS linreg EXPORT linregTargets)
install(EXPORT linregTargets NAMESPACE linreg:: DESTINATION ${package_dir})
install(FILES cmake/linregDependencies.cmake ${PROJECT_BINARY_DIR}/linregConfig.cmake
  ${PROJECT_BINARY_DIR}/linregConfigVersion.cmake DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/linreg.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY benchmarks/results DESTINATION ${CMAKE_INSTALL_DOCDIR}/benchmarks)  # which the docs link to

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_FILE_NAME linreg-${PROJECT_VERSION})
  set(CPACK_PACKAGE_CONTACT "The linreg maintainers")
  set(CPACK_DEBIAN_PACKAGE_NAME liblinreg-dev)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE all)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev (>= 3.4)")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nlohmann-json3-dev, mpi-default-dev")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/DebianCopyright.cmake)
  include(CPack)
endif()
