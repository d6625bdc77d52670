# Provides Kokkos::kokkos: the parent project's, or an installed one.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos)
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Plesio needs Kokkos. On Debian and Ubuntu install libtrilinos-kokkos-dev, "
                        "or set Kokkos_ROOT to an installation of it.")
  endif()
endif()

# The Kokkos inside Debian's Trilinos names an include folder that does not exist.
if(Kokkos_INCLUDE_DIRS MATCHES "trilinos")
  get_filename_component(plesio_kokkos_headers "${Kokkos_INCLUDE_DIRS}" ABSOLUTE)
  set_property(TARGET Kokkos::kokkos PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${plesio_kokkos_headers})
endif()

if(Kokkos_DEVICES MATCHES "HIP|SYCL" AND Kokkos_VERSION VERSION_LESS 4.5)
  message(FATAL_ERROR "For HIP and SYCL, Plesio needs Kokkos 4.5 or later, but this is ${Kokkos_VERSION}")
endif()

if(NOT DEFINED Kokkos_ENABLE_CUDA)
  set(Kokkos_ENABLE_CUDA OFF)
endif()
