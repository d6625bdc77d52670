# Provides HDF5::HDF5, if HDF5_FOUND, and ZLIB::ZLIB, if ZLIB_FOUND. CMake's search for HDF5 compiles
# a C program.
enable_language(C)

# From HDF5 2 on, Debian's h5cc calls the library hdf5_serial, a name at which that search gives up.
if(NOT DEFINED HDF5_ROOT AND NOT DEFINED ENV{HDF5_ROOT} AND NOT DEFINED HDF5_C_LIBRARY)
  find_library(plesio_debian_hdf5 hdf5_serial NO_CACHE)
  if(plesio_debian_hdf5)
    set(HDF5_C_LIBRARY ${plesio_debian_hdf5})
  endif()
endif()

find_package(HDF5 1.10.5 QUIET COMPONENTS C)
find_package(ZLIB QUIET)
