# Provides Plesio::zstd, if it can be found. Not every system has zstd's own package for CMake.
find_path(PLESIO_ZSTD_INCLUDE_DIR zstd.h)
find_library(PLESIO_ZSTD_LIBRARY zstd)
if(PLESIO_ZSTD_INCLUDE_DIR AND PLESIO_ZSTD_LIBRARY AND NOT TARGET Plesio::zstd)
  add_library(Plesio::zstd UNKNOWN IMPORTED)
  set_target_properties(Plesio::zstd PROPERTIES
    IMPORTED_LOCATION ${PLESIO_ZSTD_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${PLESIO_ZSTD_INCLUDE_DIR})
endif()
