include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Plesio)
install(DIRECTORY include/plesio TYPE INCLUDE)
install(EXPORT PlesioTargets NAMESPACE Plesio:: DESTINATION ${package_dir})
configure_package_config_file(cmake/PlesioConfig.cmake.in PlesioConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(PlesioConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/PlesioConfig.cmake
              ${PROJECT_BINARY_DIR}/PlesioConfigVersion.cmake
              cmake/hdf5.cmake cmake/kokkos.cmake
        DESTINATION ${package_dir})
