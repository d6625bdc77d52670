# Provides Kokkos::kokkoskernels, for the examples and tests of <plesio/sparse.hpp>, if there is one
# for the Kokkos in use.
if(NOT TARGET Kokkos::kokkoskernels)
  if(Kokkos_INCLUDE_DIRS MATCHES "trilinos")
    # Debian's Trilinos has no such target, and its package file would set variables of its own.
    find_library(PLESIO_TRILINOS_KERNELS trilinos_kokkoskernels)
    if(PLESIO_TRILINOS_KERNELS)
      add_library(Kokkos::kokkoskernels INTERFACE IMPORTED)
      target_link_libraries(Kokkos::kokkoskernels INTERFACE ${PLESIO_TRILINOS_KERNELS} Kokkos::kokkos)
    endif()
  else()
    # The system's folders could only offer one that was built for the system's Kokkos.
    find_package(KokkosKernels QUIET NO_SYSTEM_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH)
  endif()
endif()
