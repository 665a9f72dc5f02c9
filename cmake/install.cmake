# Installs the library with its headers, pkg-config file and CMake package.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/etch)
install(TARGETS etch etch_static EXPORT etchTargets)
install(DIRECTORY include/etch TYPE INCLUDE)
install(EXPORT etchTargets NAMESPACE etch:: DESTINATION ${package_folder})
write_basic_package_version_file(etchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/etchConfig.cmake ${PROJECT_BINARY_DIR}/etchConfigVersion.cmake
  DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/etch.pc.in etch.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/etch.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC OPTIONAL)
install(DIRECTORY docs TYPE DOC)

if(ETCH_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
