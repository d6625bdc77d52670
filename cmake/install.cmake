include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Plesio)
set(left_out "")
install(EXPORT PlesioTargets NAMESPACE Plesio:: DESTINATION ${package_dir})
foreach(component io mpi potentials)
  if(TARGET plesio_${component})
    install(EXPORT Plesio_${component}_Targets NAMESPACE Plesio:: DESTINATION ${package_dir})
  else()
    list(APPEND left_out PATTERN ${component} EXCLUDE)
  endif()
endforeach()
install(DIRECTORY include/plesio TYPE INCLUDE ${left_out})
install(FILES CHANGELOG.md CONTRIBUTING.md LICENSE README.md
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/plesio)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/plesio)
# The manual links to these.
install(DIRECTORY examples/c examples/data examples/dem examples/md examples/sparse examples/sph
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/plesio/examples)

configure_package_config_file(cmake/PlesioConfig.cmake.in PlesioConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(PlesioConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/PlesioConfig.cmake
              ${PROJECT_BINARY_DIR}/PlesioConfigVersion.cmake
              cmake/hdf5.cmake cmake/kokkos.cmake cmake/zstd.cmake
        DESTINATION ${package_dir})
