# An overlay port, which installs the checkout that it stands in.
get_filename_component(source "${CURRENT_PORT_DIR}/../.." ABSOLUTE)
set(VCPKG_BUILD_TYPE release)  # there are only headers

vcpkg_cmake_configure(SOURCE_PATH "${source}")
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH share/cmake/linreg)
# vcpkg wants a .pc file under lib/ if it has flags for the linker, as OpenMP's are.
file(COPY "${CURRENT_PACKAGES_DIR}/share/pkgconfig" DESTINATION "${CURRENT_PACKAGES_DIR}/lib")
file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/cmake" "${CURRENT_PACKAGES_DIR}/share/doc"
  "${CURRENT_PACKAGES_DIR}/share/pkgconfig")
vcpkg_install_copyright(FILE_LIST "${source}/LICENSE")
